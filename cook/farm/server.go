package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// DefaultAddress is where a server listens unless told otherwise.
const DefaultAddress = "127.0.0.1:4222"

// ErrOpen is the error for a server that other machines could use without credentials.
var ErrOpen = errors.New("a farm that other machines can reach needs credentials")

// ServerOptions adjust a server. Only Dir is required.
type ServerOptions struct {
	// Dir keeps the cache and the queue from one run to the next. It serves one server at a time.
	Dir string
	// Address is HOST:PORT, by default DefaultAddress. Port 0 picks a free one. Any host
	// but a loopback address needs a token, a user or a CAFile.
	Address string
	// CacheLimit is the most bytes that the cache holds, from 1 MiB up. The default is 10 GiB.
	CacheLimit int64
	// Credentials are those that clients must have. With a certificate, they must use TLS.
	Credentials
	// Warn, if set, is given the server's errors, on any goroutine.
	Warn func(error)
}

// A Server is a NATS server with JetStream, inside this process. It is safe for concurrent use.
type Server struct {
	nats *server.Server
	url  string
	lock *flock.Flock
}

// Serve starts a server, and returns once it is ready. The context bounds only the start:
// the server runs until it is closed.
func Serve(ctx context.Context, o ServerOptions) (*Server, error) {
	options, err := o.natsOptions()
	if err != nil {
		return nil, err
	}
	s := &Server{}
	if s.lock, err = lockDir(o.Dir); err != nil {
		return nil, err
	}
	if s.nats, err = server.NewServer(options); err != nil {
		s.lock.Close()
		return nil, err
	}
	if err := s.start(ctx, o); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// URL returns the address that the server listens on, for [Dial].
func (s *Server) URL() string { return s.url }

// Close stops the server, and returns once its files are closed. It may be called again.
func (s *Server) Close() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
	s.lock.Close()
}

// natsOptions checks the options, and translates them.
func (o ServerOptions) natsOptions() (*server.Options, error) {
	address := cmp.Or(o.Address, DefaultAddress)
	host, portText, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(portText, 10, 16)
	if host == "localhost" {
		host = "127.0.0.1" // whatever a resolver would make of it
	}
	ip, _ := netip.ParseAddr(host)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the address to listen on is not HOST:PORT, as %s is", DefaultAddress)
	case !ip.IsLoopback() && o.Token == "" && o.Password == "" && o.CAFile == "":
		return nil, fmt.Errorf("%s: %w", address, ErrOpen)
	case o.Dir == "":
		return nil, errors.New("the farm has no folder for its cache")
	case o.CacheLimit != 0 && o.CacheLimit < minCacheLimit:
		return nil, errors.New("the farm's cache must hold at least 1 MiB")
	case o.File != "":
		return nil, errors.New("a .creds file or an NKey is for a NATS cluster: give this server a token or a password")
	case o.CAFile != "" && o.CertFile == "":
		return nil, errors.New("to check its clients' certificates, the farm needs one of its own")
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	options := &server.Options{
		Host: host, Port: cmp.Or(int(port), server.RANDOM_PORT), NoSigs: true,
		Authorization: o.Token, Username: o.User, Password: o.Password, AuthTimeout: 10, TLSTimeout: 10,
		JetStream: true, StoreDir: o.Dir,
		JetStreamMaxStore: 1 << 60, // the streams have their own limits, which may shrink between runs
	}
	if o.CertFile != "" {
		options.TLSConfig, err = o.tlsConfig()
		options.TLSVerify = o.CAFile != ""
	}
	return options, err
}

func (s *Server) start(ctx context.Context, o ServerOptions) error {
	log := &serverLog{warn: o.Warn, fatal: make(chan error, 1)}
	s.nats.SetLogger(log, false, false)
	s.nats.Start()
	for ready := false; !ready; {
		select {
		case err := <-log.fatal:
			return err
		case <-ctx.Done():
			return ctx.Err()
		default:
			ready = s.nats.ReadyForConnections(10 * time.Millisecond)
		}
	}
	s.url = "nats://" + s.nats.Addr().String()
	if o.CertFile != "" {
		s.url = "tls://" + s.nats.Addr().String()
	}

	c := newClient(DefaultAddress, Options{Patience: time.Minute}) // the address is not dialled
	if err := c.connect(ctx, nats.InProcessServer(s.nats), nats.Token(o.Token), nats.UserInfo(o.User, o.Password)); err != nil {
		return err
	}
	defer c.Close()
	return c.retry(ctx, c.patience, func(ctx context.Context) error {
		if _, err := c.js.CreateOrUpdateStream(ctx, cacheConfig(cmp.Or(o.CacheLimit, defaultCacheLimit))); err != nil {
			return fmt.Errorf("%s: %w", o.Dir, err)
		}
		return c.openStreams(ctx)
	})
}

// lockDir keeps a second server out of a folder, since the two would damage its streams.
// Where the file system has no locks, it goes without.
func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	switch held, err := lock.TryLock(); {
	case errors.Is(err, os.ErrPermission):
		return nil, err
	case !held && err == nil:
		return nil, fmt.Errorf("%s: another farm is using this folder", dir)
	}
	return lock, nil
}
