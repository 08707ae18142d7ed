package farm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

// echo returns a runner whose result is its name, the job, and the answer to the job's data.
func echo(name string, converters ...string) runner {
	return runner{converters, func(ctx context.Context, job cook.Job, files cook.Files) ([]byte, error) {
		answer, err := files(ctx, job.Data)
		return append([]byte(name+" "+job.Converter+" "+job.File+" "), answer...), err
	}}
}

func mirror(_ context.Context, request []byte) ([]byte, error) { return request, nil }

// stuck returns a runner of "c" that tells of the start and the end of each job, and never finishes one.
func stuck() (r runner, events <-chan string) {
	told := make(chan string, 100)
	return runner{[]string{"c"}, func(ctx context.Context, _ cook.Job, _ cook.Files) ([]byte, error) {
		told <- "started"
		<-ctx.Done()
		told <- "stopped"
		return nil, ctx.Err()
	}}, told
}

func drains(t *testing.T, c *Client) {
	t.Helper()
	require.Eventually(t, func() bool { return state(t, c, queueConfig()).Msgs == 0 }, patient, 10*time.Millisecond)
}

func TestJobsGoToWorkersThatHaveTheirConverter(t *testing.T) {
	t.Parallel()
	url := serve(t, ServerOptions{}).URL()
	employ(t, dial(t, url, Options{}), 1, echo("old", "png-1", "obj-1"))
	employ(t, dial(t, url, Options{}), 3, echo("new", "png-2"))
	c := dial(t, url, Options{})
	var builds sync.WaitGroup
	for converter, worker := range map[string]string{"png-1": "old", "obj-1": "old", "png-2": "new"} {
		for i := range 20 {
			builds.Go(func() { // each job is there twice, and neither is dropped as a duplicate
				got, err := c.Convert(t.Context(), cook.Job{Converter: converter, File: "a b/é", Data: fmt.Append(nil, i/2, "\x00")}, mirror)
				assert.NoError(t, err)
				assert.Equal(t, fmt.Sprint(worker, " ", converter, " a b/é ", i/2, "\x00"), string(got))
			})
		}
	}
	builds.Wait()
	for _, converter := range []string{"png-3", "*", "", "a b"} {
		_, err := c.Convert(t.Context(), cook.Job{Converter: converter}, mirror)
		require.ErrorIs(t, err, cook.ErrNoWorker)
	}
	drains(t, c)
}

func TestJobsFilesAndResultsMayBeLarge(t *testing.T) {
	t.Parallel()
	url, data, file := serve(t, ServerOptions{}).URL(), noise(1, 3<<20), noise(2, 30<<20)
	employ(t, dial(t, url, Options{}), 1, echo("w", "c"))
	got, err := dial(t, url, Options{}).Convert(t.Context(), cook.Job{Converter: "c", File: "f", Data: data},
		func(_ context.Context, request []byte) ([]byte, error) { return slices.Concat(request, file), nil })
	require.NoError(t, err)
	require.Equal(t, digest(slices.Concat([]byte("w c f "), data, file)), digest(got))
}

func TestFailuresReachTheBuild(t *testing.T) {
	t.Parallel()
	url := serve(t, ServerOptions{}).URL()
	employ(t, dial(t, url, Options{}), 1, echo("w", "reads"))
	employ(t, dial(t, url, Options{}), 1, runner{[]string{"fails"}, func(context.Context, cook.Job, cook.Files) ([]byte, error) {
		return nil, errors.New("bad\x1b[2J job")
	}})
	c := dial(t, url, Options{})
	_, err := c.Convert(t.Context(), cook.Job{Converter: "fails", File: "a.png"}, mirror)
	require.ErrorContains(t, err, `a.png: a worker could not run the job: "bad\x1b[2J job"`)
	require.ErrorIs(t, err, cook.ErrNoWorker)
	_, err = c.Convert(t.Context(), cook.Job{Converter: "reads"}, func(context.Context, []byte) ([]byte, error) { return nil, assert.AnError })
	require.ErrorIs(t, err, assert.AnError)
	drains(t, c)
}

func TestAResultThatFailsItsHashIsRefused(t *testing.T) {
	t.Parallel()
	url := serve(t, ServerOptions{}).URL()
	r, events := stuck()
	worker := dial(t, url, Options{})
	employ(t, worker, 1, r)
	tickets, err := worker.conn.SubscribeSync(queueSubject + "c")
	require.NoError(t, err)
	require.NoError(t, worker.conn.Flush())
	c := dial(t, url, Options{})
	wait := background(func() ([]byte, error) { return c.Convert(t.Context(), cook.Job{Converter: "c"}, mirror) })
	require.Equal(t, "started", <-events)

	ticket, err := tickets.NextMsg(patient)
	require.NoError(t, err)
	result := worker.pack([]byte("right")).head
	result.Subject, result.Data = jobSubject+string(ticket.Data)+"."+resultVerb, []byte("wrong")
	require.NoError(t, worker.conn.PublishMsg(result))
	_, err = wait()
	require.ErrorIs(t, err, errDamaged)
}

func TestAnAbandonedJobIsDropped(t *testing.T) {
	t.Parallel()
	url := serve(t, ServerOptions{}).URL()
	r, events := stuck()
	employ(t, dial(t, url, Options{}), 1, r)
	c := dial(t, url, Options{})
	for _, ticket := range []string{"NOBODYS", "not a ticket.>", ""} {
		_, err := c.publish(t.Context(), &nats.Msg{Subject: queueSubject + "c", Data: []byte(ticket)})
		require.NoError(t, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	wait := background(func() ([]byte, error) { return c.Convert(ctx, cook.Job{Converter: "c"}, mirror) })
	require.Equal(t, "started", <-events)
	cancel()
	_, err := wait()
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, "stopped", <-events)
	drains(t, c)
	require.Empty(t, events)
}

func TestAWorkerThatStopsHandsBackItsJob(t *testing.T) {
	t.Parallel()
	url := serve(t, ServerOptions{}).URL()
	r, events := stuck()
	stop := employ(t, dial(t, url, Options{}), 1, r)
	c := dial(t, url, Options{})
	wait := background(func() ([]byte, error) { return c.Convert(t.Context(), cook.Job{Converter: "c", File: "f"}, mirror) })
	require.Equal(t, "started", <-events)
	employ(t, dial(t, url, Options{}), 1, echo("second", "c"))
	stop()
	got, err := wait()
	require.NoError(t, err)
	require.Equal(t, "second c f ", string(got))
}

func TestAJobMayOutlastItsLease(t *testing.T) {
	waits(t)
	url := serve(t, ServerOptions{}).URL()
	employ(t, dial(t, url, Options{Patience: hasty}), 2*maxAttempts, runner{[]string{"c"}, func(ctx context.Context, _ cook.Job, _ cook.Files) ([]byte, error) {
		sleep(ctx, maxAttempts*hasty+hasty/2) // without renewals, the attempts would run out
		return []byte("slow"), nil
	}})
	got, err := dial(t, url, Options{}).Convert(t.Context(), cook.Job{Converter: "c"}, mirror)
	require.NoError(t, err)
	require.Equal(t, "slow", string(got))
}

func TestABuildStopsWaitingWhenTheLastWorkerLeaves(t *testing.T) {
	waits(t)
	url := serve(t, ServerOptions{}).URL()
	r, events := stuck()
	stop := employ(t, dial(t, url, Options{}), 1, r)
	c := dial(t, url, Options{Patience: hasty})
	wait := background(func() ([]byte, error) { return c.Convert(t.Context(), cook.Job{Converter: "c"}, mirror) })
	require.Equal(t, "started", <-events)
	stop()
	_, err := wait()
	require.ErrorIs(t, err, cook.ErrNoWorker)
}

func TestAJobOutlastsTheLossOfTheStreams(t *testing.T) {
	waits(t)
	s := serve(t, ServerOptions{})
	worker, c := dial(t, s.URL(), Options{}), dial(t, s.URL(), Options{})
	var wiped atomic.Bool
	employ(t, worker, 2, runner{[]string{"c"}, func(ctx context.Context, _ cook.Job, _ cook.Files) ([]byte, error) {
		if wiped.CompareAndSwap(false, true) {
			assert.NoError(t, worker.js.DeleteStream(ctx, cacheConfig(0).Name))
			assert.NoError(t, worker.js.DeleteStream(ctx, queueConfig().Name))
			<-ctx.Done()
		}
		return []byte("again"), nil
	}})
	got, err := c.Convert(t.Context(), cook.Job{Converter: "c"}, mirror)
	require.NoError(t, err)
	require.Equal(t, "again", string(got))
	require.NoError(t, c.Put(t.Context(), cook.Key{}, got))
	holds(t, c, cook.Key{}, got)
}
