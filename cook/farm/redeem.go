package farm

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/quarry/quarry/cook"
)

// redeem runs a ticket's job, and keeps the ticket from other workers meanwhile. The
// ticket is then spent, unless the worker is stopping: a build that still wants the
// job queues it again.
func (s *shift) redeem(shiftCtx context.Context, converter string, m jetstream.Msg) {
	if ticket := string(m.Data()); isToken(ticket) {
		var beating sync.WaitGroup
		ctx, cancel := context.WithCancel(shiftCtx)
		beating.Go(func() {
			defer cancel()
			for sleep(ctx, s.beat()) {
				_ = m.InProgress() // if it is lost, the job may run twice
				if _, err := s.request(ctx, s.patience, ticket, aliveVerb, s.pack(nil).head); err != nil {
					return
				}
			}
		})
		s.run(ctx, converter, ticket)
		cancel()
		beating.Wait()
	}
	if shiftCtx.Err() != nil {
		_ = m.Nak()
	} else {
		_ = m.Ack() // if it is lost, the next worker finds that nobody wants the job
	}
}

func (s *shift) run(ctx context.Context, converter, ticket string) {
	claimed, err := s.call(ctx, ticket, claimVerb, []byte(rand.Text()))
	var result []byte
	if err == nil {
		file, data, _ := bytes.Cut(claimed, []byte{0})
		job := cook.Job{Converter: converter, File: string(file), Data: data}
		result, err = s.runner.Run(ctx, job, func(ctx context.Context, request []byte) ([]byte, error) {
			return s.call(ctx, ticket, filesVerb, request)
		})
	}
	// A build that does not hear of the outcome queues the job again.
	switch {
	case ctx.Err() != nil, isAny(err, errGone, ErrUnreachable):
	case err != nil:
		_, _ = s.call(ctx, ticket, failVerb, []byte(err.Error()))
	default:
		_, _ = s.call(ctx, ticket, resultVerb, result)
	}
}

// call sends data to a ticket's build, and returns the answer. That may be slow in coming,
// with a large file to read or fetch, so only the end of the context stops the wait.
func (s *shift) call(ctx context.Context, ticket, verb string, data []byte) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	head, err := s.offer(ctx, data)
	if err != nil {
		return nil, err
	}
	for limit := s.patience; ; limit *= 2 {
		reply, err := s.request(ctx, limit, ticket, verb, head)
		if err == nil {
			return s.receive(ctx, reply)
		}
		if !errors.Is(err, ErrUnreachable) || s.life.Err() != nil {
			return nil, err
		}
	}
}

// request sends the first message of a call, and returns that of the answer. Its error
// is errGone if the job is over.
func (s *shift) request(ctx context.Context, limit time.Duration, ticket, verb string, head *nats.Msg) (reply *nats.Msg, err error) {
	head.Subject = jobSubject + ticket + "." + verb
	err = s.retry(ctx, limit, func(ctx context.Context) (err error) {
		reply, err = s.conn.RequestMsgWithContext(ctx, head)
		if errors.Is(err, nats.ErrNoResponders) && s.settled() || err == nil && len(reply.Header) == 0 {
			return errGone
		}
		return err
	})
	return reply, err
}
