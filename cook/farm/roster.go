package farm

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/quarry/quarry/cook"
)

// A roster holds when a worker last answered for each converter.
type roster struct{ seen sync.Map }

func (r *roster) note(converter string) { r.seen.Store(converter, time.Now()) }

// silence returns for how long none has answered, which is very long if none ever has.
func (r *roster) silence(converter string) time.Duration {
	value, _ := r.seen.Load(converter)
	when, _ := value.(time.Time)
	return time.Since(when)
}

// findWorker checks that some worker has a converter. If none was there lately it says so
// at once; otherwise it waits for one to restart or reconnect.
func (c *Client) findWorker(ctx context.Context, converter string) error {
	if c.roster.silence(converter) < c.beat() {
		return nil
	}
	err := c.retry(ctx, c.patience, func(ctx context.Context) error {
		_, err := c.conn.RequestWithContext(ctx, workersSubject+converter, nil)
		if errors.Is(err, nats.ErrNoResponders) && c.settled() && c.roster.silence(converter) > c.patience {
			return errGone
		}
		return err
	})
	switch {
	case err == nil:
		c.roster.note(converter)
	case errors.Is(err, errGone), errors.Is(err, ErrUnreachable) && c.serverAnswers(ctx):
		return fmt.Errorf("%s: %w", converter, cook.ErrNoWorker)
	}
	return err
}

// serverAnswers tells a silent server from silent workers.
func (c *Client) serverAnswers(ctx context.Context) bool {
	return c.conn.IsConnected() && c.attempt(ctx, time.Now().Add(c.beat()), c.conn.FlushWithContext) == nil
}
