package workers

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/cook/internal/inputs"
)

// overMemory is the exit status of a child that has passed its limit.
const overMemory = 77

// Serve makes this process a child of a [Pool]. It ends the process when the parent
// lets go of it or dies, whatever a loader is doing; so it returns only a failure.
func Serve(start func(Setup) Runner) error {
	p := newPipe(parentPipes())
	setup, err := receive[Setup](p.next)
	if err != nil {
		return errors.New("this command is for a build to start")
	}
	p.trusted = setup.Memory
	useScratch(setup.Scratch)
	defer os.RemoveAll(setup.Scratch)
	frames := make(chan []byte, 1)
	go func() {
		for frame, err := p.next(); err == nil; frame, err = p.next() {
			frames <- frame
		}
		os.RemoveAll(setup.Scratch)
		exit()
	}()
	s := &server{pipe: p, take: func() ([]byte, error) { return <-frames, nil }, runner: start(setup), limit: setup.Memory}
	debug.SetMemoryLimit(setup.Memory - setup.Memory/4) // so that garbage alone never reaches the limit
	for err = s.send(greeting); err == nil; {
		err = s.serve()
	}
	return err
}

// useScratch has loaders, and the programs that they start, keep their temporary files in
// a new folder. A loader that is killed cannot remove them, but parent or child can remove that.
func useScratch(folder string) {
	if os.Mkdir(folder, 0o700) == nil {
		for _, variable := range [...]string{"TMPDIR", "TMP", "TEMP"} {
			_ = os.Setenv(variable, folder) // it fails only for a bad name
		}
	}
}

type server struct {
	pipe
	take   func() ([]byte, error)
	runner Runner
	limit  int64
}

func (s *server) serve() error {
	order, err := receive[Order](s.take)
	if err != nil {
		return err
	}
	cpu, stop := cpuTime(), watchMemory(s.limit)
	o, err := s.runner.Run(context.Background(), order, s.ask)
	o.Cost.PeakBytes, o.Cost.CPU = stop(), cpuTime()-cpu
	if err != nil {
		return s.send(report{Refusal: err.Error()})
	}
	const large = 96 << 20
	if o.Cost.PeakBytes > large {
		defer debug.FreeOSMemory() // or it would count against the next source
	}
	return s.send(report{Outcome: &o})
}

func (s *server) ask(_ context.Context, q inputs.Question) (inputs.Answer, error) {
	if err := s.send(report{Question: &q}); err != nil {
		return inputs.Answer{}, err
	}
	return receiveAnswer(s.take)
}

// watchMemory ends the process if it passes the limit before stop, which returns the most seen.
func watchMemory(limit int64) (stop func() int64) {
	const interval = 10 * time.Millisecond
	var peak atomic.Int64
	look := func() int64 {
		now := resident()
		if now > limit {
			os.Exit(overMemory)
		}
		peak.Store(max(peak.Load(), now))
		return peak.Load()
	}
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(interval); ; look() {
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	}()
	return func() int64 { done <- struct{}{}; return look() }
}

// resident returns the memory that the process holds, or else what its Go code does.
func resident() int64 {
	if bytes, ok := residentByOS(); ok {
		return bytes
	}
	s := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(s)
	return int64(s[0].Value.Uint64() - s[1].Value.Uint64())
}
