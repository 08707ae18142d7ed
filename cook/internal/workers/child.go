package workers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/internal/names"
)

// A child is a process that converts one source at a time.
type child struct {
	pipe
	cmd  *exec.Cmd
	said lastWords
	// end kills the process and waits for it. It may be called again, from any goroutine.
	end func()
}

// A death is the error for a child that ended in the midst of an order.
type death struct{ error }

func startChild(ctx context.Context, command []string, setup Setup) (*child, error) {
	theirIn, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	in, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirIn.Close(), out.Close())
	}
	c := &child{pipe: newPipe(in, out), cmd: exec.Command(command[0], command[1:]...)}
	setup.Scratch = filepath.Join(os.TempDir(), "quarry-"+rand.Text())
	c.cmd.Stderr, c.cmd.WaitDelay = &c.said, time.Second
	connect(c.cmd, theirIn, theirOut)
	err = c.cmd.Start()
	c.end = sync.OnceFunc(func() {
		os.RemoveAll(setup.Scratch) // first, or nobody would if this process were killed too
		if c.cmd.Process != nil {
			kill(c.cmd.Process)
			_ = c.cmd.Wait() // the caller looks at the state, if it cares
		}
		in.Close()
		out.Close()
		os.RemoveAll(setup.Scratch) // a loader may have been writing there
	})
	if err = errors.Join(err, theirIn.Close(), theirOut.Close()); err == nil {
		err = c.greet(ctx, setup)
	}
	if err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

func (c *child) greet(ctx context.Context, setup Setup) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	defer context.AfterFunc(ctx, c.end)()
	_ = c.send(setup) // if it fails, so does the next
	if heard, _ := receive[string](c.next); heard != greeting {
		return fmt.Errorf("%s does not answer as a worker", names.Printable(c.cmd.Path))
	}
	return nil
}

// run leaves the child fit for another order only if it returns neither an error nor a crash.
func (c *child) run(ctx context.Context, order Order, ask inputs.Ask, limits Setup) (Outcome, error) {
	timed, cancel := context.WithTimeout(ctx, limits.Timeout)
	defer cancel()
	spare := context.AfterFunc(timed, c.end)
	defer spare()
	c.said.forget()
	for failure := c.send(order); failure == nil; {
		r, err := receive[report](c.next)
		if err == nil && r.Outcome != nil && spare() {
			return *r.Outcome, nil
		}
		if r.Refusal != "" {
			return Outcome{}, fmt.Errorf("%w in a child process: %s", inputs.ErrNoLoader, r.Refusal)
		} else if r.Question == nil {
			break
		}
		answer, err := ask(ctx, *r.Question)
		if err != nil {
			return Outcome{}, err
		}
		failure = c.sendAnswer(answer)
	}
	late := timed.Err() != nil
	switch c.end(); {
	case ctx.Err() != nil:
		return Outcome{}, ctx.Err()
	case late:
		return Outcome{}, death{fmt.Errorf("its converter ran past the time limit of %v", limits.Timeout)}
	case c.cmd.ProcessState.ExitCode() == overMemory:
		return Outcome{}, death{fmt.Errorf("its converter passed the memory limit of %d MiB", limits.Memory>>20)}
	}
	return Outcome{}, death{fmt.Errorf("%w (%v)%s", convert.ErrCrashed, c.cmd.ProcessState, c.said.cause())}
}

// lastWords keeps the start of what a child prints during an order.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	const most = 64 << 10
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, p[:min(len(p), most-len(w.text))]...)
	return len(p), nil
}

func (w *lastWords) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = w.text[:0]
}

// cause returns, after a colon, the line that says most: Go's own, or else the last.
func (w *lastWords) cause() (cause string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for line := range strings.Lines(string(w.text)) {
		if line = strings.TrimSpace(line); line != "" {
			cause = ": " + names.Printable(line)
		}
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "SIG") {
			break
		}
	}
	return cause
}
