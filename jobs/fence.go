package jobs

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Fence counts unfinished work and keeps its first error. The zero value is
// done and ready for use. All methods are safe from any goroutine. A Fence must
// not be copied while in use.
//
// A fence may be reused at once. An error stays until Wait or Err has reported
// it and new work is added, so none is lost between two submissions and every
// waiter sees it.
type Fence struct {
	state    atomic.Uint64 // a count and the flags below, all zero when done
	failure  atomic.Pointer[failure]
	watchers *watcher // newest first; guarded by fenceLocked
}

const (
	fenceLocked  = 1 << (63 - iota) // someone is using watchers
	fenceWatched                    // watchers is not empty
	fenceStreams                    // it counts Stream jobs or outside work

	fenceCount = fenceStreams - 1
)

type failure struct {
	err      error
	reported atomic.Bool
}

func (e *failure) report() error {
	if e == nil {
		return nil
	}
	e.reported.Store(true)
	return e.err
}

// Done reports whether all the work counted so far has finished. If so, what
// that work wrote is visible to the caller.
func (f *Fence) Done() bool { return f.state.Load() == 0 }

// Err returns the first error of a fence that is done, and otherwise nil.
func (f *Fence) Err() error {
	if !f.Done() {
		return nil
	}
	return f.failure.Load().report()
}

// Add counts n pieces of work that are not jobs, such as loads, each to be ended
// by one Finish. Such work is taken to be streaming: a Wait for it helps with
// Stream jobs. Add panics if n is negative.
func (f *Fence) Add(n int) {
	if n < 0 {
		panic("jobs: Fence.Add of a negative count")
	}
	if n > 0 {
		f.add(n, stream)
	}
}

// Finish ends one piece of work counted by Add; err may be nil. It panics if the
// fence is already done.
func (f *Fence) Finish(err error) {
	if err != nil {
		f.fail(err)
	}
	f.finish(1)
}

func (f *Fence) add(n int, c class) {
	if e := f.failure.Load(); e != nil && e.reported.Load() {
		f.failure.CompareAndSwap(e, nil)
	}
	if f.state.Add(uint64(n))&fenceStreams == 0 && c == stream {
		f.state.Or(fenceStreams)
	}
}

// class is the last class of job that a waiter should help with.
func (f *Fence) class() class {
	if f.state.Load()&fenceStreams != 0 {
		return stream
	}
	return frame
}

// fail records err unless an earlier error has yet to be reported.
func (f *Fence) fail(err error) {
	for {
		old := f.failure.Load()
		if old != nil && !old.reported.Load() || f.failure.CompareAndSwap(old, &failure{err: err}) {
			return
		}
	}
}

// finish ends n pieces of work. The write that makes the fence done is its last
// access, because from then on the owner may reuse or overwrite the fence.
func (f *Fence) finish(n uint64) {
	for {
		state := f.state.Load()
		switch count := state & fenceCount; {
		case count < n:
			panic("jobs: Fence.Finish without Add")
		case count > n:
			if f.state.CompareAndSwap(state, state-n) {
				return
			}
		case state&(fenceLocked|fenceWatched) == 0:
			if f.state.CompareAndSwap(state, 0) {
				return
			}
		case f.tryLock(state):
			list, result := f.watchers, f.failure.Load()
			f.watchers = nil
			if f.state.CompareAndSwap(state|fenceLocked, 0) {
				notify(list, result)
				return
			}
			f.watchers = list // more work came meanwhile
			f.state.And(^uint64(fenceLocked))
		}
	}
}

// tryLock locks a fence whose state is still the one given.
func (f *Fence) tryLock(state uint64) bool {
	if state&fenceLocked != 0 {
		runtime.Gosched()
		return false
	}
	return f.state.CompareAndSwap(state, state|fenceLocked|fenceWatched)
}

// watch has x fired when f is done, at once if it is already.
func (f *Fence) watch(x *watcher) {
	for {
		state := f.state.Load()
		if state == 0 {
			x.fire(f.failure.Load())
			return
		}
		if f.tryLock(state) {
			x.next, f.watchers = f.watchers, x
			f.state.And(^uint64(fenceLocked))
			return
		}
	}
}

// A watcher is a parked waiter or, if waiter is nil, a continuation.
type watcher struct {
	next   *watcher
	waiter *Worker
	s      *Scheduler
	job    Job
}

var watcherPool = sync.Pool{New: func() any { return new(watcher) }}

func newWatcher(x watcher) *watcher {
	p := watcherPool.Get().(*watcher)
	*p = x
	return p
}

// notify fires a list of watchers, oldest first.
func notify(list *watcher, result *failure) {
	var oldest *watcher
	for list != nil {
		next := list.next
		list.next, oldest = oldest, list
		list = next
	}
	for oldest != nil {
		next := oldest.next
		oldest.fire(result)
		oldest = next
	}
}

func (x *watcher) fire(result *failure) {
	if x.waiter != nil {
		x.waiter.resume(result)
	} else {
		x.s.enqueue(&x.job)
	}
	*x = watcher{}
	watcherPool.Put(x)
}
