package farm

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
)

// roleVariable makes the test program a server or a worker. It holds "ROLE ADDRESS".
const roleVariable = "QUARRY_TEST_ROLE"

func TestMain(m *testing.M) {
	role, address, ok := strings.Cut(os.Getenv(roleVariable), " ")
	if !ok {
		_ = flag.Set("test.parallel", "8") // they mostly wait; the command line still overrides it
		m.Run()
		return
	}
	// A process lives until its input is closed.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	released := make(chan struct{})
	go func() {
		defer cancel()
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			close(released)
		}
	}()
	if role == "server" {
		fmt.Println(beServer(ctx, address))
	} else {
		fmt.Println(beWorker(ctx, role, address, released))
	}
}

// beServer serves from the working directory, and prints its URL.
func beServer(ctx context.Context, address string) error {
	s, err := Serve(ctx, ServerOptions{Dir: ".", Address: address})
	if err != nil {
		return err
	}
	defer s.Close()
	fmt.Println("ready", s.URL())
	<-ctx.Done()
	return nil
}

// beWorker prints a line when ready, and then each job's file as it starts. In the role
// "held" it next waits to be released, and in "fatal" it exits.
func beWorker(ctx context.Context, role, url string, released <-chan struct{}) error {
	c, err := Dial(ctx, url, Options{Patience: hasty})
	for err != nil && ctx.Err() == nil { // a busy machine can outlast its patience
		c, err = Dial(ctx, url, Options{Patience: hasty})
	}
	if err != nil {
		return err
	}
	worker, ready := cook.NewWorker(cook.Options{Jobs: 1}), make(chan struct{})
	defer worker.Close()
	return c.Work(ctx, runner{worker.Converters(), func(ctx context.Context, job cook.Job, files cook.Files) ([]byte, error) {
		<-ready
		fmt.Println(job.File)
		switch role {
		case "fatal":
			os.Exit(1)
		case "held":
			select {
			case <-released:
			case <-ctx.Done():
			}
		}
		return worker.Run(ctx, job, files)
	}}, WorkOptions{Jobs: 1, Ready: func() { fmt.Println("ready", c.Address()); close(ready) }})
}

// A process is a server or a worker that can be killed.
type process struct {
	*exec.Cmd
	url    string
	input  io.Writer
	output *bufio.Scanner
}

// spawn starts a process in an empty folder of its own.
func spawn(t *testing.T, role, address string) process {
	t.Helper()
	return spawnIn(t, t.TempDir(), role, address)
}

func spawnIn(t *testing.T, dir, role, address string) process {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), roleVariable+"="+role+" "+address), os.Stderr
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	p := process{Cmd: cmd, input: input, output: bufio.NewScanner(output)}
	t.Cleanup(p.kill)
	first, ready := p.line(t), false
	p.url, ready = strings.CutPrefix(first, "ready ")
	require.True(t, ready, first)
	return p
}

func (p process) line(t *testing.T) string {
	t.Helper()
	defer time.AfterFunc(patient, func() { _ = p.Process.Kill() }).Stop()
	require.True(t, p.output.Scan(), "the process has ended")
	return p.output.Text()
}

func (p process) release(t *testing.T) {
	t.Helper()
	_, err := io.WriteString(p.input, "\n")
	require.NoError(t, err)
}

func (p process) kill() { _, _ = p.Process.Kill(), p.Wait() }

// rest kills the process, and returns the lines that have not been read.
func (p process) rest() (lines []string) {
	for _ = p.Process.Kill(); p.output.Scan(); {
		lines = append(lines, p.output.Text())
	}
	return lines
}
