package farm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A session lasts until the connection next drops or comes back. A request does not
// outlive its session, since the reply would be lost.
type session struct {
	context.Context
	end   context.CancelFunc
	began time.Time // zero for the first
}

func newSession(began time.Time) *session {
	ctx, end := context.WithCancel(context.Background())
	return &session{ctx, end, began}
}

func (c *Client) renewSession() { c.session.Swap(newSession(time.Now())).end() }

// settled reports whether everyone has had time to reconnect since the last outage.
func (c *Client) settled() bool { return time.Since(c.session.Load().began) > c.patience }

// beat is the time between signs of life.
func (c *Client) beat() time.Duration { return min(c.patience/5, time.Second) }

// attempt runs op with a context that also ends at the deadline, and with the session.
func (c *Client) attempt(ctx context.Context, deadline time.Time, op func(context.Context) error) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	defer context.AfterFunc(c.session.Load(), cancel)()
	return op(ctx)
}

// retry repeats op, which must be safe to repeat, for as long as it fails as it would in
// an outage. After the given time, the error is an ErrUnreachable.
func (c *Client) retry(ctx context.Context, limit time.Duration, op func(context.Context) error) error {
	deadline := time.Now().Add(limit)
	for {
		err := c.attempt(ctx, deadline, op)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case c.life.Err() != nil:
			return context.Cause(c.life)
		case !passing(err):
			return err
		case time.Now().After(deadline):
			if denied := c.denied.Load(); denied != nil {
				return fmt.Errorf("%w: %w", ErrUnreachable, *denied)
			}
			return fmt.Errorf("%w: no answer for %v", ErrUnreachable, limit)
		}
		sleep(ctx, c.beat()/10)
	}
}

// persist is retry for an op that needs the streams, which a server may come back without.
func (c *Client) persist(ctx context.Context, op func(context.Context) error) error {
	return c.retry(ctx, c.patience, func(ctx context.Context) error {
		err := op(ctx)
		if isAny(err, jetstream.ErrStreamNotFound, jetstream.ErrNoStreamResponse, nats.ErrNoResponders) {
			if err := c.openStreams(ctx); err != nil {
				return err
			}
			return op(ctx)
		}
		return err
	})
}

// passing reports whether an error may be gone at the next attempt.
func passing(err error) bool {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		const noLeader = 10008 // JetStream is temporarily unavailable
		return api.ErrorCode == noLeader || api.Code == http.StatusTooManyRequests
	}
	return !isAny(err, ErrUnreachable, errGone, jetstream.ErrMsgNotFound, nats.ErrMaxPayload)
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

// sleep waits, and reports whether the context is still alive.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
