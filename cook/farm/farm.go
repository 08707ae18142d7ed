// Package farm shares a cache and converts sources between machines, over NATS
// JetStream. [Dial] returns a [cook.Farm] for a build, [Client.Work] converts for other
// people's builds, and [Serve] starts a server for a team that has none.
// docs/farm.md is the manual, and describes the protocol.
package farm

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/quarry/quarry/cook"
)

var (
	// ErrUnreachable is the error for a farm that is down, or out of reach.
	ErrUnreachable = errors.New("it cannot be reached")
	// ErrRefused is the error for credentials that are wrong or missing.
	ErrRefused = errors.New("it refused the credentials")
)

// Options adjust a connection. The zero value suits a farm on loopback.
type Options struct {
	Credentials // the default is none

	// Patience is how long a silence may last before the server, a worker or a build
	// counts as gone. The default is ten seconds, which covers a restart of the server.
	Patience time.Duration
	// Warn, if set, is told of trouble that is no call's error, such as a cache that
	// takes no more. It may be called from any goroutine.
	Warn func(error)
}

// A Client is a connection to a farm. It reconnects by itself, and is safe for
// concurrent use. None of its errors holds a secret.
type Client struct {
	address  string // without credentials
	patience time.Duration
	warn     func(error)

	conn         *nats.Conn
	js           jetstream.JetStream
	cache, queue jetstream.Stream

	life    context.Context // ends, with the reason, when the connection is closed for good
	session atomic.Pointer[session]
	denied  atomic.Pointer[error] // the server's latest complaint about permissions

	roster             roster
	served             atomic.Pointer[time.Time] // when a worker last spoke of one of our jobs
	tooLarge, notTaken sync.Once                 // each warning about the cache is given once
}

var _ cook.Farm = (*Client)(nil)

// Dial connects to the farm at a URL such as nats://host:4222 or tls://host:4222, or at
// any of several with commas between them. It creates the farm's streams if they are
// missing. An error that is not an [ErrUnreachable] or the context's needs a setting changed.
// The context bounds only the dialling; close the client when it is no longer needed.
func Dial(ctx context.Context, url string, o Options) (*Client, error) {
	address, err := o.takeFrom(url)
	if err != nil {
		return nil, err
	}
	c := newClient(address, o)
	options, err := o.clientOptions()
	if err == nil {
		err = c.connect(ctx, options...)
	}
	if err != nil {
		return nil, c.blame(err)
	}
	if err := c.retry(ctx, c.patience, c.openStreams); err != nil {
		c.Close()
		return nil, c.blame(err)
	}
	return c, nil
}

// Address returns the farm's URL without any credentials.
func (c *Client) Address() string { return c.address }

// Close ends the connection. Calls that are under way fail, as do later ones. It may be called again.
func (c *Client) Close() { c.conn.Close() }

func newClient(address string, o Options) *Client {
	c := &Client{address: address, patience: cmp.Or(max(o.Patience, 0), 10*time.Second), warn: o.Warn}
	if c.warn == nil {
		c.warn = func(error) {}
	}
	c.session.Store(newSession(time.Time{}))
	c.served.Store(new(time.Time))
	return c
}

func (c *Client) connect(ctx context.Context, options ...nats.Option) error {
	life, end := context.WithCancelCause(context.Background())
	c.life = life
	options = append(options,
		nats.Name("quarry"), nats.Timeout(c.patience/2), nats.PingInterval(c.patience),
		nats.FlusherTimeout(c.patience), nats.ReconnectOnFlusherError(),
		nats.MaxReconnects(-1), nats.ReconnectWait(c.beat()/4), nats.ReconnectJitter(c.beat()/4, c.beat()/4),
		nats.ReconnectBufSize(-1), // a send fails at once during an outage, and retry repeats it
		nats.DisconnectErrHandler(func(*nats.Conn, error) { c.renewSession() }),
		nats.ReconnectHandler(func(*nats.Conn) { c.renewSession() }),
		nats.ClosedHandler(func(conn *nats.Conn) {
			end(explain(cmp.Or(conn.LastError(), nats.ErrConnectionClosed)))
			c.renewSession()
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				c.denied.Store(&err)
			}
		}))

	// nats.Connect takes no context, so it is left to finish alone if ctx ends first.
	connected := make(chan error)
	go func() {
		conn, err := nats.Connect(c.address, options...)
		if err != nil && strings.Contains(strings.ToLower(err.Error()), hungUp) {
			conn, err = nats.Connect(c.address, options...) // a server that was only stopping does not do it twice
		}
		c.conn = conn
		select {
		case connected <- err:
		case <-ctx.Done():
			conn.Close()
		}
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-connected:
		if err != nil {
			return explain(err)
		}
	}
	var err error
	c.js, err = jetstream.New(c.conn)
	return err
}

// hungUp is what nats.go says when a server that rejects a client's certificate has closed
// the connection before its alert could be read.
const hungUp = "closed by remote after tls handshake"

// explain says why there is no connection, and what to do about it.
func explain(err error) error {
	text := strings.ToLower(err.Error()) // nats.go passes on the server's words, and TLS alerts, as text
	switch {
	case strings.Contains(text, "authorization violation"), strings.Contains(text, "authentication expired"),
		strings.Contains(text, "authentication revoked"):
		return fmt.Errorf("%w: they are wrong, missing or out of date", ErrRefused)
	case strings.Contains(text, "certificate required"), strings.Contains(text, "bad certificate"),
		strings.Contains(text, "unknown certificate authority"), strings.Contains(text, hungUp):
		return fmt.Errorf("%w: it wants a client certificate from an authority that it trusts", ErrRefused)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w; check the host's name, and give the certificate of the farm's authority", err)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return errors.New("it does not offer TLS")
	case errors.Is(err, nats.ErrNoServers):
		return fmt.Errorf("%w: nothing listens there", ErrUnreachable)
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}

// blame puts the farm's address before an error.
func (c *Client) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("farm %s: %w", c.address, err)
}
