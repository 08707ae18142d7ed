package jobs

// A waiter runs only jobs that it is waiting for, and their descendants. Any
// other job could wait in turn for what lies beneath it on the same stack, or
// simply be long. So that the processor is not wasted meanwhile, a waiter that
// parks lends its place to a stand-in: a worker on a goroutine of its own.

// Wait returns when f is done, with its first error: a *PanicError, or one given
// to Finish. Meanwhile it runs f's jobs and their descendants, and parks if there
// are none to take. It takes no part in streaming unless f counts Stream jobs or
// work from Add.
//
// Waits cannot deadlock, with any number of workers, unless a job needs a Wait
// for itself or for one of its ancestors to return first. Inside a job, use
// [Worker.Wait].
func (s *Scheduler) Wait(f *Fence) error {
	if f.Done() {
		return f.failure.Load().report()
	}
	w := s.borrow()
	defer w.release()
	w.reach = f.class()
	return w.Wait(f)
}

// Wait is [Scheduler.Wait] for use inside a job. A Stream job that parks here
// does not count as streaming until it resumes.
func (w *Worker) Wait(f *Fence) (err error) {
	// The usual end of a fork is that the child is still on the deque, and is the fence's
	// last job. So this does what run would, in as few instructions as it can.
	d := &w.deques[frame]
	t := d.top(f)
	if t == nil || t.origin != w.origin || w.class != frame || w.s.trace != nil || !d.pop() {
		return w.help(f)
	}
	name, returned := t.name, false
	defer func() {
		if !returned {
			cause := recover()
			if w.s.abandon(f, 1, newPanicError(name, cause)); cause != nil {
				err = w.help(f)
			}
		}
	}()
	t.run(w, t.arg)
	returned = true
	if f.state.CompareAndSwap(1, 0) {
		return f.failure.Load().report()
	}
	f.finish(1)
	return w.help(f)
}

func (w *Worker) help(f *Fence) error {
	spin := w.spinner()
	for !f.Done() {
		if w.step(f) {
			spin.reset()
			continue
		}
		limit := idleSpin
		if w.s.readyUpTo(min(w.reach, f.class())) {
			limit = busySpin
		}
		if !spin.pause(limit) {
			return w.parkAndLend(f)
		}
	}
	return f.failure.Load().report()
}

// parkAndLend parks w, leaving its place and its pass to others.
func (w *Worker) parkAndLend(f *Fence) error {
	s, hadPass := w.s, w.pass
	if hadPass {
		w.leaveGate()
	}
	w.lent = true
	s.lend(w.reach)
	err := w.park(f)
	if hadPass {
		s.gate.reenter()
		w.pass = true
	}
	return err
}

// park blocks until f is done.
func (w *Worker) park(f *Fence) error {
	f.watch(newWatcher(watcher{waiter: w}))
	return (<-w.wake).report()
}

// resume ends park. It dismisses the stand-in on w's behalf, because w may need
// the very processor that the stand-in is using.
func (w *Worker) resume(result *failure) {
	if w.lent {
		w.lent = false
		w.s.reclaim(w.reach)
	}
	w.wake <- result
}

// lend adds a stand-in, or keeps one that was due to retire. A new one starts
// asleep, so it costs no goroutine until there is work.
func (s *Scheduler) lend(reach class) {
	s.mu.Lock()
	if s.surplus[reach].Load() > 0 {
		s.surplus[reach].Add(-1)
	} else {
		w := s.borrow()
		w.standIn, w.reach = true, reach
		s.addSleeper(w)
	}
	s.mu.Unlock()
	s.rouse()
}

// reclaim removes a stand-in: now if one is asleep, or else after its job.
func (s *Scheduler) reclaim(reach class) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, w := range s.asleep {
		if w.standIn && w.reach == reach {
			s.removeSleeper(i).release()
			return
		}
	}
	s.surplus[reach].Add(1)
}
