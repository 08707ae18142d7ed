package farm

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

func refused(t *testing.T, url string, c Credentials, message string) {
	t.Helper()
	_, err := Dial(t.Context(), url, Options{Credentials: c, Patience: patient})
	require.ErrorContains(t, err, message)
	require.NotErrorIs(t, err, ErrUnreachable)
	require.NotContains(t, err.Error(), "sesame")
}

func TestOnlyLoopbackIsOpen(t *testing.T) { // it checks the options, and never listens
	for address, open := range map[string]bool{
		"": true, "127.0.0.1:1": true, "127.8.8.8:1": true, "[::1]:1": true, "localhost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.example:1": false,
	} {
		_, err := ServerOptions{Dir: "d", Address: address}.natsOptions()
		if open {
			require.NoError(t, err, address)
		} else {
			require.ErrorIs(t, err, ErrOpen, address)
		}
		_, err = ServerOptions{Dir: "d", Address: address, Credentials: Credentials{Token: "t"}}.natsOptions()
		require.NoError(t, err, address)
	}
	own := certificate(t)
	own.CAFile = ""
	for _, tooLittle := range []Credentials{own, {User: "u"}, {Password: "p"}, {CAFile: own.CertFile}, {File: "f"}} {
		_, err := ServerOptions{Dir: "d", Address: "192.0.2.1:1", Credentials: tooLittle}.natsOptions()
		require.Error(t, err)
	}
}

func TestAServerNeedsItsOwnPortAndFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := serve(t, ServerOptions{Dir: dir})
	_, err := Serve(t.Context(), ServerOptions{Dir: dir, Address: "127.0.0.1:0"})
	require.ErrorContains(t, err, "another farm is using this folder")
	_, err = Serve(t.Context(), ServerOptions{Dir: t.TempDir(), Address: hostOf(s)})
	require.ErrorContains(t, err, "the farm cannot start")
}

func TestWrongCredentialsAreRefused(t *testing.T) {
	t.Parallel()
	quiet := func(err error) { assert.NoError(t, err) }
	s := serve(t, ServerOptions{Credentials: Credentials{Token: "sesame"}, Warn: quiet})
	dial(t, s.URL(), Options{Credentials: Credentials{Token: "sesame"}})
	require.Equal(t, s.URL(), dial(t, "nats://sesame@"+hostOf(s), Options{}).Address())
	refused(t, s.URL(), Credentials{}, ErrRefused.Error())
	refused(t, s.URL(), Credentials{Token: "sesame2"}, ErrRefused.Error())
	refused(t, "sesame2@"+hostOf(s), Credentials{}, "farm "+s.URL()+": "+ErrRefused.Error())

	s = serve(t, ServerOptions{Credentials: Credentials{User: "u", Password: "sesame/"}, Warn: quiet})
	dial(t, "nats://u:sesame%2F@"+hostOf(s), Options{})
	refused(t, s.URL(), Credentials{User: "u", Password: "sesame"}, ErrRefused.Error())
	refused(t, s.URL(), Credentials{Password: "sesame"}, "give both")
}

func TestAWorkerStopsWhenItsCredentialsAreWithdrawn(t *testing.T) {
	waits(t)
	s := serve(t, ServerOptions{Credentials: Credentials{Token: "old"}})
	c, ready := dial(t, s.URL(), Options{Credentials: Credentials{Token: "old"}}), make(chan struct{})
	wait := background(func() (any, error) {
		return nil, c.Work(t.Context(), echo("w", "c"), WorkOptions{Ready: func() { close(ready) }})
	})
	<-ready
	s.Close()
	serve(t, ServerOptions{Address: hostOf(s), Credentials: Credentials{Token: "new"}})
	_, err := wait()
	require.ErrorIs(t, err, ErrRefused)
}

func TestABadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{
		"", "nats://", "http://sesame@h", "nats://u:sesame/x@h", "nats://sesame/x@h", "nats://sesame,x@h",
		"nats://u:sesame%@h", "nats://sesame#@h", "nats://sesame?@h", "nats://h:sesame",
	} {
		_, err := new(Credentials).takeFrom(url)
		require.Equal(t, errURL, err, url)
	}
	var c Credentials
	list, err := c.takeFrom("tls://u:p@a:1/, b:2")
	require.NoError(t, err)
	require.Equal(t, "tls://a:1,nats://b:2", list)
	require.Equal(t, Credentials{User: "u", Password: "p"}, c)
}

func writeTemp(t *testing.T, data []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, data, 0o600))
	return name
}

// certificate makes one for 127.0.0.1 that is its own authority.
func certificate(t *testing.T) Credentials {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	cert := writeTemp(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	return Credentials{CertFile: cert, CAFile: cert, KeyFile: writeTemp(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	own, stranger := certificate(t), certificate(t)
	url := serve(t, ServerOptions{Credentials: Credentials{CertFile: own.CertFile, KeyFile: own.KeyFile, Token: "sesame"}}).URL()
	c := dial(t, url, Options{Credentials: Credentials{CAFile: own.CAFile, Token: "sesame"}})
	_, err := c.conn.TLSConnectionState()
	require.NoError(t, err)
	require.NoError(t, c.Put(t.Context(), cook.Key{}, noise(1, 1<<20)))
	holds(t, c, cook.Key{}, noise(1, 1<<20))
	refused(t, url, Credentials{CAFile: stranger.CAFile, Token: "sesame"}, "the certificate of the farm's authority")
	refused(t, url, Credentials{CAFile: own.KeyFile}, "no PEM certificate")
	refused(t, serve(t, ServerOptions{}).URL(), Credentials{CAFile: own.CAFile}, "does not offer TLS")

	url = serve(t, ServerOptions{Credentials: own}).URL()
	dial(t, url, Options{Credentials: own})
	stranger.CAFile = own.CAFile
	refused(t, url, stranger, "client certificate")
	refused(t, url, Credentials{CAFile: own.CAFile}, "client certificate")
}

// foreign starts a NATS server that knows nothing of Quarry.
func foreign(t *testing.T, o *server.Options) *server.Server {
	t.Helper()
	o.Host, o.Port, o.NoSigs, o.StoreDir, o.AuthTimeout = "127.0.0.1", server.RANDOM_PORT, true, t.TempDir(), patient.Seconds()
	s, err := server.NewServer(o)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(patient))
	return s
}

func TestAnyServerWithJetStreamServes(t *testing.T) {
	t.Parallel()
	user, err := nkeys.CreateUser()
	require.NoError(t, err)
	public, _ := user.PublicKey()
	seed, _ := user.Seed()
	url := foreign(t, &server.Options{JetStream: true, JetStreamMaxStore: 64 << 20, MaxPayload: 16 << 10, Nkeys: []*server.NkeyUser{{Nkey: public}}}).ClientURL()
	o := Options{Credentials: Credentials{File: writeTemp(t, seed)}}
	c, value := dial(t, url, o), noise(1, 100<<10)
	require.NoError(t, c.Put(t.Context(), cook.Key{}, value))
	holds(t, c, cook.Key{}, value)
	employ(t, dial(t, url, o), 1, echo("w", "c"))
	got, err := c.Convert(t.Context(), cook.Job{Converter: "c", File: "f", Data: value}, mirror)
	require.NoError(t, err)
	require.Equal(t, fmt.Appendf(nil, "w c f %s", value), got)
	refused(t, url, Credentials{File: writeTemp(t, []byte("sesame"))}, "neither a NATS .creds file nor")

	_, err = Dial(t.Context(), foreign(t, &server.Options{}).ClientURL(), Options{})
	require.ErrorIs(t, err, ErrUnreachable)
	require.ErrorContains(t, err, "JetStream is not enabled")
}

func TestAServerThatNeverSpeaksIsUnreachable(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer mute.Close()
	_, err = Dial(t.Context(), mute.Addr().String(), Options{Patience: 200 * time.Millisecond})
	require.ErrorIs(t, err, ErrUnreachable)
}
