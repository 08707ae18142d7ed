package jobs

import (
	"sync"
	"sync/atomic"
)

// A gate limits how many workers run Stream jobs. Each holds one pass, however
// deeply its jobs nest, and gives it up while parked.
type gate struct {
	// open says that a new job may start. Jobs that have begun and want their
	// pass back go first.
	open atomic.Bool

	mu                     sync.Mutex
	changed                sync.Cond
	limit, held, returning int
}

// unlock publishes a change.
func (g *gate) unlock() {
	g.open.Store(g.held+g.returning < g.limit)
	if g.returning > 0 {
		g.changed.Broadcast()
	}
	g.mu.Unlock()
}

func (g *gate) setLimit(n int) {
	g.mu.Lock()
	defer g.unlock()
	g.limit = n
}

func (g *gate) tryEnter() bool {
	g.mu.Lock()
	defer g.unlock()
	if !g.open.Load() {
		return false
	}
	g.held++
	return true
}

// reenter waits for a pass.
func (g *gate) reenter() {
	g.mu.Lock()
	defer g.unlock()
	g.returning++
	for g.held >= g.limit {
		g.changed.Wait()
	}
	g.returning--
	g.held++
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.unlock()
	g.held--
}
