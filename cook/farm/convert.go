package farm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/names"
)

// The queue holds only a ticket for each job. The worker that draws one talks to the
// build directly, with these verbs, so no source is stored and no result can go stale.
const (
	claimVerb  = "claim"  // an ID for this attempt; the answer is the file's name, a zero byte and the job's data
	aliveVerb  = "alive"  // nothing; that there is an answer says that the job is still wanted
	filesVerb  = "files"  // a request for cook.Files; the answer is its answer
	resultVerb = "result" // the result
	failVerb   = "fail"   // why there is no result
)

const (
	// maxAttempts is how many workers may start a job. The build counts them, because
	// JetStream would keep a message queued after its last delivery.
	maxAttempts = 3
	// queuePatience is how many times its patience a build waits while workers are
	// there, but run none of its jobs.
	queuePatience = 6
)

// An order is a job, as the build that waits for it sees it.
type order struct {
	*Client
	job    cook.Job
	files  cook.Files
	ticket string

	finish   context.CancelCauseFunc
	attempts sync.Map // the IDs that have claimed it
	result   chan []byte
}

// A noWorker is a cook.ErrNoWorker with a more exact cause.
type noWorker string

func (e noWorker) Error() string { return string(e) }
func (noWorker) Unwrap() error   { return cook.ErrNoWorker }

// Convert has a worker run a job, and returns the result. If the worker dies, another
// takes over. The error is a [cook.ErrNoWorker] if none has the converter, if all stay busy
// with other builds, if one cannot run the job, or if three have started it and not finished.
func (c *Client) Convert(ctx context.Context, job cook.Job, files cook.Files) ([]byte, error) {
	if !isToken(job.Converter) {
		return nil, c.blame(noWorker(fmt.Sprintf("%q is no name for a converter", job.Converter)))
	}
	if err := c.findWorker(ctx, job.Converter); err != nil {
		return nil, c.blame(err)
	}
	o := &order{Client: c, job: job, files: files, ticket: rand.Text(), result: make(chan []byte, 1)}
	result, err := o.await(ctx)
	return result, c.blame(err)
}

func (o *order) await(ctx context.Context) ([]byte, error) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, o.finish = context.WithCancelCause(ctx)
	defer o.finish(nil)

	calls := make(chan *nats.Msg)
	err := o.listen(ctx, jobSubject+o.ticket+".*", func(m *nats.Msg) {
		select {
		case calls <- m:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return nil, err
	}
	running.Go(func() { o.finish(o.keepQueued(ctx)) })
	for {
		select {
		case call := <-calls:
			o.served.Store(new(time.Now()))
			running.Go(func() { o.answer(ctx, call) })
		case result := <-o.result:
			return result, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// answer replies to a worker's call. A reply that is lost is asked for again.
func (o *order) answer(ctx context.Context, call *nats.Msg) {
	request, err := o.receive(ctx, call)
	if err != nil && !errors.Is(err, errDamaged) {
		return // the worker died while sending, and its ticket goes to another
	}
	var answer []byte
	verb := lastToken(call.Subject)
	switch {
	case err != nil:
	case verb == claimVerb:
		answer, err = o.claim(string(request))
	case verb == filesVerb:
		answer, err = o.files(ctx, request)
	case verb == failVerb:
		err = noWorker(fmt.Sprintf("a worker could not run the job: %q", request[:min(len(request), 500)]))
	}
	var reply *nats.Msg
	if err == nil {
		reply, err = o.offer(ctx, answer)
	}
	if err != nil {
		o.finish(fmt.Errorf("%s: %w", names.Printable(o.job.File), err))
		reply = &nats.Msg{} // not a parcel: the job is over
	}
	_ = call.RespondMsg(reply)
	if err == nil && verb == resultVerb {
		select {
		case o.result <- request:
		default: // another worker was first
		}
	}
}

func (o *order) claim(attempt string) ([]byte, error) {
	o.attempts.Store(attempt, nil)
	count := 0
	for range o.attempts.Range {
		count++
	}
	if count > maxAttempts {
		return nil, noWorker(fmt.Sprintf("%d workers were lost while converting it", maxAttempts))
	}
	return slices.Concat([]byte(o.job.File), []byte{0}, o.job.Data), nil
}

// keepQueued puts the ticket in the queue, and again whenever the queue has lost it,
// until the context ends or there is no hope of a result. A ticket has no message ID,
// since deduplication would drop it the second time. One that is left behind is removed
// by the worker that draws it, or by age.
func (o *order) keepQueued(ctx context.Context) error {
	began, limit := time.Now(), queuePatience*o.patience
	for {
		sequence, err := o.publish(ctx, &nats.Msg{Subject: queueSubject + o.job.Converter, Data: []byte(o.ticket)})
		for err == nil && sleep(ctx, o.beat()) {
			if min(time.Since(began), time.Since(*o.served.Load())) > limit {
				return noWorker(fmt.Sprintf("no worker has been free for %v", limit))
			}
			if err = o.findWorker(ctx, o.job.Converter); err == nil {
				err = o.findTicket(ctx, sequence)
			}
		}
		if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
}

func (o *order) findTicket(ctx context.Context, sequence uint64) error {
	return o.persist(ctx, func(ctx context.Context) error {
		m, err := o.queue.GetMsg(ctx, sequence)
		if err == nil && string(m.Data) != o.ticket { // the stream was made anew
			return jetstream.ErrMsgNotFound
		}
		return err
	})
}
