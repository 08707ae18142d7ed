package jobs

import (
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/jobs/internal/affinity"
)

// Options configure a Scheduler. The zero value is the default.
type Options struct {
	// Workers is the number of threads that run jobs, the waiting caller
	// included; 0 means GOMAXPROCS. At least one background worker always
	// exists, so that jobs progress without anyone waiting.
	Workers int
	// Streamers is the first value for SetStreamers; 0 means all workers.
	Streamers int
	// NoPin leaves the placing of threads to the OS. Otherwise, on Linux and
	// Windows, each background worker is bound to a CPU of its own for as long
	// as one is left over for the caller.
	NoPin bool
	// Trace, if not nil, records a span for each job.
	Trace *Trace
	// OnPanic, if not nil, is told of panics in jobs that have no Fence to
	// report them. It runs on the job's goroutine.
	OnPanic func(*PanicError)
}

// A Scheduler runs jobs. Its methods are safe from any goroutine.
type Scheduler struct {
	workers int
	spin    bool // whether there is a processor for every worker to spin on
	trace   *Trace
	onPanic func(*PanicError)

	// all lists every Worker, in use or spare. It is replaced, never changed.
	all      atomic.Pointer[[]*Worker]
	sleepers atomic.Int32          // len(asleep)
	surplus  [classes]atomic.Int32 // stand-ins due to retire; written under mu
	closed   atomic.Bool           // written under mu
	_        pad

	queues [classes]queue
	gate   gate
	_      pad

	mu         sync.Mutex
	asleep     []*Worker
	goroutines int       // how many of ours exist
	exited     sync.Cond // signals that none does
}

// New starts a scheduler. Close it to release its threads.
func New(o Options) *Scheduler {
	procs := runtime.GOMAXPROCS(0)
	if o.Workers <= 0 {
		o.Workers = procs
	}
	background := max(1, o.Workers-1)
	s := &Scheduler{workers: o.Workers, spin: background < procs, trace: o.Trace, onPanic: o.OnPanic}
	s.exited.L, s.gate.changed.L = &s.mu, &s.gate.mu
	s.all.Store(new([]*Worker))
	s.SetStreamers(o.Streamers)

	var cpus []affinity.CPU
	if s.spin && !o.NoPin {
		cpus = affinity.Reserve(background)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range background {
		w := s.borrow()
		w.lane, w.reach = "worker "+strconv.Itoa(i+1), stream
		if i < len(cpus) {
			w.cpu = &cpus[i]
		}
		s.start(w)
	}
	return s
}

// Close runs what is queued, and what that submits, and returns when the
// scheduler's goroutines have ended and their threads are unpinned. It must not
// be called from a job. Closing again is harmless.
//
// No work is ever dropped: a job that arrives later, such as a continuation of a
// fence that was still open, runs on a goroutine that ends with it.
func (s *Scheduler) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed.Store(true)
	for i := len(s.asleep) - 1; i >= 0; i-- {
		if s.asleep[i].live {
			s.wakeAt(i)
		}
	}
	for s.goroutines > 0 {
		s.exited.Wait()
	}
}

// Workers returns the number of threads that run jobs, the waiting caller
// included.
func (s *Scheduler) Workers() int { return s.workers }

// SetStreamers sets how many workers may run Stream jobs at once; n < 1 means
// all of them. Jobs that are running are not interrupted.
func (s *Scheduler) SetStreamers(n int) {
	if n < 1 {
		n = s.workers
	}
	s.gate.setLimit(n)
	if s.ready(stream) {
		s.signal(stream, n)
	}
}

// Streamers returns how many workers may run Stream jobs at once.
func (s *Scheduler) Streamers() int {
	s.gate.mu.Lock()
	defer s.gate.mu.Unlock()
	return s.gate.limit
}

// Submit puts a job on the global queue. It does not block.
func (s *Scheduler) Submit(job Job) {
	job.admit()
	s.enqueue(&job)
}

// After submits job when f is next done, or now if it is, whether or not f has
// an error. The job counts on its own Fence from this call on, so that must not
// be f.
func (s *Scheduler) After(f *Fence, job Job) {
	if job.Fence == f {
		panic("jobs: a continuation cannot count on the fence that it follows")
	}
	job.admit()
	f.watch(newWatcher(watcher{s: s, job: job}))
}

func (s *Scheduler) enqueue(job *Job) {
	c := job.class()
	s.queues[c].push(job)
	s.signal(c, 1)
}

// borrow returns a spare Worker, making one if need be.
func (s *Scheduler) borrow() *Worker {
	for {
		all := s.all.Load()
		for _, w := range *all {
			if !w.taken.Load() && w.taken.CompareAndSwap(false, true) {
				return w
			}
		}
		w := newWorker(s, len(*all))
		grown := append(slices.Clip(*all), w)
		if s.all.CompareAndSwap(all, &grown) {
			return w
		}
	}
}

// trim forgets the spare Workers that a crowd of waiters left behind, so that
// looking for work is cheap again.
func (s *Scheduler) trim() {
	const keep = 16
	all := s.all.Load()
	n := len(*all)
	for ; n > 2*s.workers+keep; n-- {
		w := (*all)[n-1]
		if !w.taken.CompareAndSwap(false, true) {
			break
		}
		if !w.deques[frame].empty() || !w.deques[stream].empty() {
			w.release()
			break
		}
	}
	if n == len(*all) {
		return
	}
	if kept := slices.Clone((*all)[:n]); !s.all.CompareAndSwap(all, &kept) {
		for _, w := range (*all)[n:] {
			w.release()
		}
	}
}

// queued reports whether any work of class c awaits a worker.
func (s *Scheduler) queued(c class) bool {
	if !s.queues[c].empty() {
		return true
	}
	for _, w := range *s.all.Load() {
		if w.loops[c].open() || !w.deques[c].empty() {
			return true
		}
	}
	return false
}

// ready reports whether work of class c is queued and allowed to start.
func (s *Scheduler) ready(c class) bool {
	return (c == frame || s.gate.open.Load()) && s.queued(c)
}

// readyUpTo is ready for any class up to reach.
func (s *Scheduler) readyUpTo(reach class) bool {
	return s.ready(frame) || reach == stream && s.ready(stream)
}
