package farm

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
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

	workerVariable = "QUARRY_TEST_WORKER" // "MODE URL"
)

func TestMain(m *testing.M) {
	if mode, url, ok := strings.Cut(os.Getenv(workerVariable), " "); ok {
		if err := beWorker(mode, url); err != nil {
			fmt.Println(err)
		}
		return
	}
	m.Run()
}

// beWorker converts until its input is closed. It prints a line when ready and as it
// starts each job. In mode "held" it then waits for a line of input, and in "fatal" it exits.
func beWorker(mode, url string) error {
	ctx, cancel := context.WithCancel(context.Background())
	released := make(chan struct{})
	go func() {
		defer cancel()
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			close(released)
		}
	}()
	c, err := Dial(ctx, url, Options{Patience: hasty})
	for err != nil && ctx.Err() == nil { // a busy machine can outlast its patience
		c, err = Dial(ctx, url, Options{Patience: hasty})
	}
	if err != nil {
		return err
	}
	worker := cook.NewWorker(cook.Options{Jobs: 1})
	defer worker.Close()
	return c.Work(ctx, runner{worker.Converters(), func(ctx context.Context, job cook.Job, files cook.Files) ([]byte, error) {
		fmt.Println("started")
		switch mode {
		case "fatal":
			os.Exit(1)
		case "held":
			select {
			case <-released:
			case <-ctx.Done():
			}
		}
		return worker.Run(ctx, job, files)
	}}, WorkOptions{Jobs: 1, Ready: func() { fmt.Println("ready") }})
}

// A process is a worker, in an empty folder of its own.
type process struct {
	*exec.Cmd
	input  io.Writer
	output *bufio.Scanner
}

func spawn(t *testing.T, mode, url string) process {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self)
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), append(os.Environ(), workerVariable+"="+mode+" "+url), os.Stderr
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	p := process{cmd, input, bufio.NewScanner(output)}
	p.expect(t, "ready")
	return p
}

func (p process) expect(t *testing.T, line string) {
	t.Helper()
	defer time.AfterFunc(patient, func() { _ = p.Process.Kill() }).Stop()
	p.output.Scan()
	require.Equal(t, line, p.output.Text())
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
