package farm

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

const (
	// patient is for a side that must not give up, however busy the machine is.
	patient = time.Minute
	// hasty is for a side that is meant to give up, and for the lease of a worker that is killed.
	hasty = 2 * time.Second
)

// waits marks a test that has to sit out a lease, an outage or an election.
func waits(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it waits for seconds")
	}
	t.Parallel()
}

type runner struct {
	converters []string
	run        func(context.Context, cook.Job, cook.Files) ([]byte, error)
}

func (r runner) Converters() []string { return r.converters }

func (r runner) Run(ctx context.Context, job cook.Job, files cook.Files) ([]byte, error) {
	return r.run(ctx, job, files)
}

// employ has a runner work in this process, until the test ends or stop is called.
func employ(t *testing.T, c *Client, jobs int, r runner) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	ready := make(chan struct{})
	var working sync.WaitGroup
	working.Go(func() {
		markReady := sync.OnceFunc(func() { close(ready) })
		defer markReady()
		assert.NoError(t, c.Work(ctx, r, WorkOptions{Jobs: jobs, Ready: markReady}))
	})
	<-ready
	stop = func() { cancel(); working.Wait() }
	t.Cleanup(stop)
	return stop
}

func serve(t *testing.T, o ServerOptions) *Server {
	t.Helper()
	if o.Dir == "" {
		o.Dir = t.TempDir()
	}
	if o.Address == "" {
		o.Address = "127.0.0.1:0"
	}
	s, err := Serve(t.Context(), o)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func hostOf(s *Server) string { _, host, _ := strings.Cut(s.URL(), "://"); return host }

func dial(t *testing.T, url string, o Options) *Client {
	t.Helper()
	if o.Patience == 0 {
		o.Patience = patient
	}
	c, err := Dial(t.Context(), url, o)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// background starts f, and returns a function that waits for its results.
func background[T any](f func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(f)
	go func() { _, _ = wait() }()
	return wait
}
