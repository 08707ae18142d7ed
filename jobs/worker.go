package jobs

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/jobs/internal/affinity"
)

// A Worker is a job's link to the thread that runs it. Only that job may call
// its methods, on the goroutine that Run was called on.
type Worker struct {
	// Shared with thieves.
	deques [classes]deque
	loops  [classes]loop

	s     *Scheduler
	index int // in s.all
	lane  string
	wake  chan *failure // ends a sleep, or a wait with its result
	main  func()        // w.serve, bound once so that starting allocates nothing
	taken atomic.Bool   // false while the Worker is spare

	// The role: a background worker, a stand-in or a waiting caller.
	reach   class         // the last class that it takes work from
	cpu     *affinity.CPU // where it is pinned, if anywhere
	roaming bool          // it has left that CPU in order to stream
	standIn bool
	live    bool // it has a goroutine; guarded by s.mu
	lent    bool // it is parked and has a stand-in

	// The running job.
	class  class
	origin *Fence
	pass   bool // it holds one of the gate's passes

	nextSteal time.Duration // the earliest time for it, if not zero
}

func newWorker(s *Scheduler, index int) *Worker {
	w := &Worker{s: s, index: index, lane: "waiter " + strconv.Itoa(index), wake: make(chan *failure, 1)}
	w.main = w.serve
	w.taken.Store(true)
	return w
}

// release makes w spare. Tasks left on its deques can still be stolen.
func (w *Worker) release() {
	w.sweep()
	w.standIn = false
	w.taken.Store(false)
}

func (w *Worker) sweep() {
	for c := range w.deques {
		w.deques[c].sweep()
	}
}

// Submit puts a child job on the worker's deque, from which the worker takes the
// newest and others steal the oldest. A Stream job's children are Stream jobs.
func (w *Worker) Submit(job Job) {
	d, f := &w.deques[frame], job.Fence
	if job.Run == nil || job.Stream || w.class == stream || d.full() || f == nil || f.failure.Load() != nil {
		w.submit(&job)
		return
	}
	// The usual case, which calls nothing while all are awake.
	f.state.Add(1)
	d.push(&job, w.origin)
	w.s.signal(frame, 1)
}

func (w *Worker) submit(job *Job) {
	job.Stream = job.Stream || w.class == stream
	job.admit()
	d := &w.deques[job.class()]
	if d.full() {
		d.makeRoom(1)
	}
	d.push(job, w.origin)
	w.s.signal(job.class(), 1)
}

// step runs one piece of work that serves f, and reports whether it found any.
func (w *Worker) step(f *Fence) bool {
	if w.stepIn(frame, f) {
		return true
	}
	switch {
	case f == nil && w.reach == frame, f != nil && f.class() == frame:
		return false
	case w.pass:
		return w.stepIn(stream, f)
	case !w.s.ready(stream) || !w.s.gate.tryEnter():
		return false
	}
	w.pass = true
	defer w.leaveGate()
	w.roam()
	return w.stepIn(stream, f)
}

// roam unpins a worker until it next has frame work. Stream jobs gain nothing from
// a warm cache, and take turns with I/O goroutines, which a pinned thread makes
// slow: it costs a fifth of the streaming rate.
func (w *Worker) roam() {
	if w.cpu != nil {
		w.cpu.Release()
		w.roaming = true
	}
}

func (w *Worker) leaveGate() {
	w.pass = false
	w.s.gate.leave()
	if w.s.sleepers.Load() > 0 && w.s.ready(stream) {
		w.s.signal(stream, 1)
	}
}

func (w *Worker) stepIn(c class, f *Fence) bool {
	d := &w.deques[c]
	if t := d.top(f); t != nil && d.pop() {
		if f == nil {
			t.origin = t.fence
		}
		w.run(c, t)
		return true
	}
	if f == nil && w.joinLoop(c) {
		return true
	}
	var t task
	if w.steal(c, f, &t) || w.s.queues[c].pop(f, &t) {
		t.origin = t.fence
		w.run(c, &t)
		return true
	}
	return false
}

// steal takes tasks that serve f: the oldest to out, the rest to w's deque. Each
// thief starts with its neighbour. It tries its own head last, where a waiter
// may find what newer tasks have buried.
func (w *Worker) steal(c class, f *Fence, out *task) bool {
	for w.nextSteal != 0 { // see stealGap
		if now() >= w.nextSteal {
			w.nextSteal = 0
		}
	}
	all := *w.s.all.Load()
	for i, v := 0, w.index; i < len(all); i++ {
		if v++; v == len(all) {
			v = 0
		}
		if n := all[v].deques[c].steal(f, out, &w.deques[c]); n > 0 {
			if w.s.spin && f == nil {
				w.nextSteal = now() + stealGap
			}
			if n > 1 {
				w.s.signal(c, n-1)
			}
			return true
		}
	}
	return false
}

// run runs t and then, for frame work, the jobs of the same fence that lie on
// top of the deque. That fence cannot be done before the last of them, so it is
// told of them all at once, which spares its cache line.
func (w *Worker) run(c class, t *task) {
	outerClass, outerOrigin := w.class, w.origin
	w.class, w.origin = c, t.origin
	f, name, ran, returned := t.fence, "", uint64(1), false
	defer func() {
		if w.class, w.origin = outerClass, outerOrigin; !returned {
			w.s.abandon(f, ran, newPanicError(name, recover()))
		} else if f != nil {
			f.finish(ran)
		}
	}()
	for d := &w.deques[frame]; ; ran++ {
		if name = t.name; w.s.trace == nil {
			t.run(w, t.arg)
		} else {
			w.runTraced(t)
		}
		if t = d.top(f); t == nil || f == nil || c == stream || !d.pop() {
			break
		}
	}
	returned = true
}

// abandon ends n jobs of a fence, the last of which did not return.
func (s *Scheduler) abandon(f *Fence, n uint64, err *PanicError) {
	switch {
	case f != nil:
		f.fail(err)
		f.finish(n)
	case s.onPanic != nil:
		s.onPanic(err)
	}
}

func (w *Worker) runTraced(t *task) {
	defer w.span(t.name, time.Now())
	t.run(w, t.arg)
}

// span records work that began at start and ends now.
func (w *Worker) span(name string, start time.Time) {
	if name == "" {
		name = "job"
	}
	w.s.trace.Span(w.lane, name, "", start, time.Now())
}
