package jobs

import (
	"math"
	"sync/atomic"
	"time"
)

// For calls body for consecutive ranges [lo, hi) that cover [0, n), in parallel,
// and returns when all calls have. Each range starts at a multiple of grain and,
// but for the last, is grain long; grain < 1 picks about eight ranges a worker.
//
// The caller takes part, and never waits for a worker that has not begun a range.
// With one worker it makes every call itself, in order. A panic ends only its own
// range; the first is returned as a *PanicError. For allocates nothing, but body
// escapes: keep the function value from one frame to the next. A body may call
// For again, but must not wait for Stream work.
func (s *Scheduler) For(n, grain int, body func(lo, hi int)) error {
	return s.loop(frame, n, grain, body)
}

// For is [Scheduler.For] for use inside a job. In a Stream job the ranges are
// Stream work. The body runs on other goroutines too, so it must not use w.
func (w *Worker) For(n, grain int, body func(lo, hi int)) error {
	return w.s.loop(w.class, n, grain, body)
}

// A loop is a For in progress, offered to idle workers in place rather than as
// jobs. The caller takes pieces from the front and helpers from the back, so two
// threads meet much the same data in every frame.
type loop struct {
	// left holds the unclaimed pieces as front<<32 | back. Whoever has claimed a
	// piece and not yet reported it keeps the loop from ending, and only then may
	// read the other fields.
	left     atomic.Uint64
	n, grain int
	body     func(lo, hi int)
	_        pad
	fence    Fence
	_        pad
}

const (
	loopName  = "for"
	maxPieces = math.MaxInt32
)

func (s *Scheduler) loop(c class, n, grain int, body func(lo, hi int)) error {
	if n <= 0 {
		return nil
	}
	if grain < 1 {
		grain = ceilDiv(n, 8*s.workers)
	}
	grain *= ceilDiv(ceilDiv(n, grain), maxPieces)
	pieces := ceilDiv(n, grain)

	w := s.borrow()
	l := &w.loops[c]
	l.n, l.grain, l.body = n, grain, body
	if pieces == 1 || s.workers == 1 {
		for i := range pieces {
			l.call(w, i)
		}
	} else {
		// The caller keeps the first piece, so that helpers cannot take them all.
		l.fence.add(pieces, frame)
		l.left.Store(1<<32 | uint64(pieces))
		s.signal(c, min(pieces, s.workers)-1)
		l.drain(w, 0, true)
		for spin := w.spinner(); !l.fence.Done(); {
			if !spin.pause(idleSpin) {
				_ = w.park(&l.fence) // the error is collected below
			}
		}
	}
	err := l.fence.failure.Swap(nil).report()
	l.body = nil
	w.release()
	return err
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }

// joinLoop helps with some open loop of class c, and reports whether it did.
func (w *Worker) joinLoop(c class) bool {
	for _, owner := range *w.s.all.Load() {
		l := &owner.loops[c]
		if piece, ok := l.claim(false); ok {
			l.drain(w, piece, false)
			return true
		}
	}
	return false
}

func (l *loop) open() bool {
	left := l.left.Load()
	return left>>32 < left&math.MaxUint32
}

func (l *loop) claim(fromFront bool) (piece int, ok bool) {
	for {
		left := l.left.Load()
		front, back := left>>32, left&math.MaxUint32
		switch {
		case front >= back:
			return 0, false
		case fromFront:
			if l.left.CompareAndSwap(left, left+1<<32) {
				return int(front), true
			}
		case l.left.CompareAndSwap(left, left-1):
			return int(back - 1), true
		}
	}
}

// drain runs a claimed piece and as many more as it can claim. A helper with
// Stream work runs just the one, and then looks for frame work again.
func (l *loop) drain(w *Worker, piece int, caller bool) {
	var ran uint64
	defer func() { l.fence.finish(ran) }()
	for more := true; more; piece, more = l.claim(caller) {
		ran++
		if l.call(w, piece); w.pass {
			return
		}
	}
}

func (l *loop) call(w *Worker, piece int) {
	returned := false
	defer func() {
		if !returned {
			l.fence.fail(newPanicError(loopName, recover()))
		}
	}()
	if w.s.trace != nil {
		defer w.span(loopName, time.Now())
	}
	lo := piece * l.grain
	l.body(lo, lo+min(l.grain, l.n-lo))
	returned = true
}
