package workers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/loaders"
)

// ErrCannotStart is the error for an order that no child could be started for.
var ErrCannotStart = errors.New("cannot start a converter process")

// A Pool is the [Runner] that converts in child processes. It starts one only when all
// that it has are busy.
type Pool struct {
	command []string
	setup   Setup
	places  chan struct{} // one is held for each order that is running

	mu   sync.Mutex
	idle []*child
}

// NewPool returns a pool of up to setup.Jobs processes of a command that calls [Serve].
func NewPool(command []string, setup Setup) *Pool {
	return &Pool{command: command, setup: setup, places: make(chan struct{}, setup.Jobs)}
}

// Run carries out an order. If that crashes or passes a limit, it tries once more in a
// new process. The error may also be an [ErrCannotStart].
func (p *Pool) Run(ctx context.Context, order Order, ask inputs.Ask) (Outcome, error) {
	select {
	case p.places <- struct{}{}:
		defer func() { <-p.places }()
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	first, err := p.try(ctx, p.takeIdle(), order, ask)
	if err != nil || !first.Crashed {
		return first, err
	}
	second, err := p.try(ctx, nil, order, ask)
	if errors.Is(err, ErrCannotStart) && ctx.Err() == nil {
		return first, nil // the caller must not try it in its own process
	}
	if !second.Crashed {
		second.Stumbles = first.Failures
	}
	return second, err
}

// try starts a child if it is given none.
func (p *Pool) try(ctx context.Context, c *child, order Order, ask inputs.Ask) (o Outcome, err error) {
	if c == nil {
		if c, err = startChild(ctx, p.command, p.setup); err != nil {
			return o, fmt.Errorf("%w: %w", ErrCannotStart, err)
		}
	}
	start := time.Now()
	if o, err = c.run(ctx, order, ask, p.setup); err == nil && !o.Crashed {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, c)
		return o, nil
	}
	c.end()
	if errors.As(err, new(death)) {
		failure := &loaders.Error{File: order.Job.File, Err: err}
		return Outcome{Failures: inputs.Messages(inputs.AnyRoot, failure), Crashed: true, Cost: Cost{Wall: time.Since(start)}}, nil
	}
	return o, err
}

func (p *Pool) takeIdle() (c *child) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c, p.idle = p.idle[last], p.idle[:last]
	}
	return c
}

// Close waits for running orders, whose contexts should have ended, and for every child
// to be gone. Later orders wait until their contexts end. Call it only once.
func (p *Pool) Close() {
	for range cap(p.places) {
		p.places <- struct{}{}
	}
	var ending sync.WaitGroup
	for c := p.takeIdle(); c != nil; c = p.takeIdle() {
		ending.Go(c.end)
	}
	ending.Wait()
}
