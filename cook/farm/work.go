package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/quarry/quarry/cook"
)

// A Runner runs jobs. It is a *[cook.Worker], or something that wraps one, and its
// methods have those contracts. Converters is called once, and Run from many goroutines.
type Runner interface {
	Converters() []string
	Run(ctx context.Context, job cook.Job, files cook.Files) (result []byte, err error)
}

// WorkOptions adjust [Client.Work]. The zero value is ready for use.
type WorkOptions struct {
	// Jobs is how many run at once. The default is GOMAXPROCS.
	Jobs int
	// Ready, if set, is called on Work's goroutine, once builds can find the worker.
	Ready func()
}

// A shift is one call of Work.
type shift struct {
	*Client
	runner  Runner
	slots   chan struct{} // has an element for each job that is running
	running sync.WaitGroup
}

// Work runs the jobs for which r has the converter, until the context ends; it then
// hands back those that are running, and returns nil. It outlasts any outage, and
// fails only if it cannot start, or if the server no longer accepts its credentials.
func (c *Client) Work(ctx context.Context, r Runner, o WorkOptions) error {
	s := &shift{Client: c, runner: r, slots: make(chan struct{}, cmp.Or(max(o.Jobs, 0), runtime.GOMAXPROCS(0)))}
	defer s.running.Wait()
	working, stop := context.WithCancel(ctx)
	defer stop()

	err := s.start(working)
	if err == nil {
		if o.Ready != nil {
			o.Ready()
		}
		err = s.watch(working)
	}
	if ctx.Err() != nil {
		return nil
	}
	return c.blame(err)
}

func (s *shift) start(ctx context.Context) error {
	for _, converter := range s.runner.Converters() {
		if !isToken(converter) {
			return fmt.Errorf("%q is no name for a converter", converter)
		}
		consumer, err := s.join(ctx, converter)
		if err == nil {
			err = s.listen(ctx, workersSubject+converter, func(m *nats.Msg) { _ = m.Respond(nil) })
		}
		if err != nil {
			return err
		}
		s.running.Go(func() { s.draw(ctx, converter, consumer) })
	}
	return s.retry(ctx, s.patience, s.conn.FlushWithContext)
}

// watch warns of each outage, until the context ends or the connection is closed.
func (s *shift) watch(ctx context.Context) error {
	for was := true; sleep(ctx, s.beat()) && s.life.Err() == nil; {
		is := s.conn.IsConnected()
		if was && !is {
			s.warn(s.blame(errors.New("the connection is lost; trying until it is back")))
		}
		was = is
	}
	return context.Cause(s.life)
}

// join returns the consumer that all workers with a converter share.
func (s *shift) join(ctx context.Context, converter string) (consumer jetstream.Consumer, err error) {
	err = s.persist(ctx, func(ctx context.Context) (err error) {
		consumer, err = s.queue.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: converter, FilterSubject: queueSubject + converter, InactiveThreshold: abandoned,
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: s.patience, MaxDeliver: -1, MaxAckPending: -1,
		})
		return err
	})
	return consumer, err
}

// draw takes one converter's tickets while there is a free slot. It waits without holding
// one, since other converters need them too, so it may have to hand a ticket back.
func (s *shift) draw(ctx context.Context, converter string, consumer jetstream.Consumer) {
	for joined := s.session.Load(); ctx.Err() == nil; {
		select {
		case s.slots <- struct{}{}:
			<-s.slots
		case <-ctx.Done():
			return
		}
		var ticket jetstream.Msg
		err := s.attempt(ctx, time.Now().Add(s.patience), func(ctx context.Context) (err error) {
			ticket, err = consumer.Next(jetstream.FetchContext(ctx))
			return err
		})
		switch idle := isAny(err, nats.ErrTimeout, context.DeadlineExceeded); {
		case err == nil:
			s.take(ctx, converter, ticket)
		case (!idle || joined.Err() != nil) && sleep(ctx, s.beat()/4): // the server may have lost the consumer
			now := s.session.Load()
			if fresh, err := s.join(ctx, converter); err == nil {
				consumer, joined = fresh, now
			}
		}
	}
}

func (s *shift) take(ctx context.Context, converter string, ticket jetstream.Msg) {
	select {
	case s.slots <- struct{}{}:
		s.running.Go(func() {
			defer func() { <-s.slots }()
			s.redeem(ctx, converter, ticket)
		})
	default:
		_ = ticket.Nak() // if it is lost, the ticket's lease runs out
	}
}
