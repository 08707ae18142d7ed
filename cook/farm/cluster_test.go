package farm

import (
	"net"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

// cluster starts three NATS servers that know nothing of Quarry, and want TLS and a password.
func cluster(t *testing.T, own Credentials) (urls []string) {
	t.Helper()
	config, err := own.tlsConfig()
	require.NoError(t, err)
	// Each must be given a route, so the first has one to itself, on a port that was just free.
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	seed := free.Addr().(*net.TCPAddr)
	documented := &server.SubjectPermission{Allow: []string{"quarry1.>", "$JS.API.>", "$JS.ACK.>", "_INBOX.>"}}
	user := &server.User{Username: "u", Password: "sesame", Permissions: &server.Permissions{Publish: documented, Subscribe: documented}}
	var nodes []*server.Server
	for i, port := range []int{seed.Port, server.RANDOM_PORT, server.RANDOM_PORT} {
		s := foreign(t, &server.Options{
			ServerName: strconv.Itoa(i), JetStream: true, Users: []*server.User{user}, TLSConfig: config, TLSTimeout: patient.Seconds(),
			Cluster: server.ClusterOpts{Name: "studio", Host: "127.0.0.1", Port: port},
			Routes:  []*url.URL{{Scheme: "nats", Host: seed.String()}},
		})
		nodes, urls = append(nodes, s), append(urls, s.ClientURL())
	}
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(nodes, func(s *server.Server) bool { return len(s.JetStreamClusterPeers()) == len(nodes) })
	}, patient, 10*time.Millisecond)
	return urls
}

func TestAClusterWithTLSServes(t *testing.T) {
	waits(t)
	own := certificate(t)
	p, urls := newProject(t), cluster(t, Credentials{CertFile: own.CertFile, KeyFile: own.KeyFile})
	o := Options{Credentials: Credentials{User: "u", Password: "sesame", CAFile: own.CAFile}}
	employWorker(t, dial(t, urls[0], o), cook.Options{})
	requireRemote(t, p.build(t, dial(t, urls[1], o))())
	p.isSharedWith(t, dial(t, urls[2], o))
}
