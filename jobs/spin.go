package jobs

import (
	"runtime"
	"time"

	"github.com/quarry/quarry/jobs/internal/affinity"
)

const (
	// idleSpin is how long a thread looks for work, or watches a fence, before it
	// parks. It is about what waking it again would take.
	idleSpin = 100 * time.Microsecond
	// busySpin replaces it for a waiter while there is other work to be done.
	busySpin = 5 * time.Microsecond
	// stealGap is the least time from one steal to the next. A thief of tiny jobs
	// that came straight back would take them one by one as they are pushed, and
	// make the owner miss the cache on every push.
	stealGap = 2 * time.Microsecond
	// yieldEvery is how often a spinning goroutine lets others have its processor.
	yieldEvery = 10 * time.Microsecond
)

var epoch = time.Now()

// now reads only the monotonic clock, at half the price of time.Now.
func now() time.Duration { return time.Since(epoch) }

// A spinner paces a polling loop.
type spinner struct {
	enabled bool
	cpu     *affinity.CPU
	started bool

	start, yielded time.Duration
}

func (w *Worker) spinner() spinner { return spinner{enabled: w.s.spin, cpu: w.cpu} }

func (p *spinner) reset() { p.started = false }

// pause lets a moment pass, and reports whether the time since the first pause
// after a reset is still within limit. With a single processor, as on wasm,
// nothing can change while it spins, so the answer is always no.
func (p *spinner) pause(limit time.Duration) bool {
	if !p.enabled {
		return false
	}
	t := now()
	if !p.started {
		p.started, p.start, p.yielded = true, t, t
	}
	if t-p.yielded > yieldEvery {
		p.yielded = t
		if p.cpu != nil && p.cpu.Bound() {
			affinity.Yield() // Gosched would hand over to another thread and back
		} else {
			runtime.Gosched()
		}
	}
	return t-p.start < limit
}
