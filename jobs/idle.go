package jobs

import "slices"

// No wake-up is lost, because each side writes before it reads: a submitter
// queues its job and then reads sleepers, while a worker raises sleepers and
// then looks at the queues once more.

// start gives w a goroutine. The caller holds s.mu.
func (s *Scheduler) start(w *Worker) {
	w.live = true
	s.goroutines++
	if w.cpu != nil {
		w.cpu.Go(w.main)
	} else {
		go w.main()
	}
}

// serve is the goroutine of a background worker or a stand-in.
func (w *Worker) serve() {
	s, cpu := w.s, w.cpu
	returned := false
	defer func() {
		if cpu != nil {
			cpu.Release()
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if !returned { // a job called runtime.Goexit
			w.cpu, w.roaming = nil, false
			s.start(w)
		}
		if s.goroutines--; s.goroutines == 0 {
			s.exited.Broadcast()
		}
	}()
	for w.work() {
	}
	returned = true
}

// work runs jobs until none has come for a while, and then sleeps. It returns
// false if the goroutine is to end, having given w up.
func (w *Worker) work() bool {
	s := w.s
	spin := w.spinner()
	for !w.standIn || s.surplus[w.reach].Load() == 0 {
		if w.roaming && s.ready(frame) {
			w.roaming = false
			w.cpu.Settle()
		}
		if w.step(nil) {
			spin.reset()
		} else if s.closed.Load() || !spin.pause(idleSpin) {
			break
		}
	}
	return w.sleep()
}

// sleep waits for a signal, unless there is work. A stand-in, and any worker of a
// closed scheduler, sleeps without a goroutine: sleep then returns false, and the
// signal starts a new one.
func (w *Worker) sleep() bool {
	s := w.s
	w.sweep()
	s.trim()
	s.mu.Lock()
	if w.standIn && s.surplus[w.reach].Load() > 0 {
		s.surplus[w.reach].Add(-1)
		w.live = false
		w.release()
		s.mu.Unlock()
		s.rouse() // in case a signal for work went to w
		return false
	}
	s.addSleeper(w)
	if s.readyUpTo(w.reach) {
		s.removeSleeper(len(s.asleep) - 1)
		s.mu.Unlock()
		return true
	}
	if w.standIn || s.closed.Load() {
		w.live, w.cpu, w.roaming = false, nil, false
		s.mu.Unlock()
		s.rouse() // in case there is work beyond w's reach
		return false
	}
	s.mu.Unlock()
	<-w.wake
	w.roaming = w.cpu != nil && !w.cpu.Bound() // one that could not settle tries again
	return true
}

func (s *Scheduler) addSleeper(w *Worker) {
	s.asleep = append(s.asleep, w)
	s.sleepers.Add(1)
}

func (s *Scheduler) removeSleeper(i int) *Worker {
	w := s.asleep[i]
	s.asleep = slices.Delete(s.asleep, i, i+1)
	s.sleepers.Add(-1)
	return w
}

// signal wakes up to n sleepers for new work of class c.
func (s *Scheduler) signal(c class, n int) {
	if s.sleepers.Load() > 0 {
		s.wake(c, n)
	}
}

func (s *Scheduler) wake(c class, n int) {
	if c == stream && !s.gate.open.Load() {
		return // whoever opens the gate signals again
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := len(s.asleep) - 1; i >= 0 && n > 0; i-- {
		if s.asleep[i].reach >= c {
			s.wakeAt(i)
			n--
		}
	}
}

func (s *Scheduler) wakeAt(i int) {
	w := s.removeSleeper(i)
	if !w.live {
		s.start(w)
		return
	}
	if w.cpu != nil {
		w.cpu.AvoidCaller()
	}
	w.wake <- nil
}

// rouse wakes a sleeper for each class that has work.
func (s *Scheduler) rouse() {
	for c := range classes {
		if s.ready(c) {
			s.signal(c, 1)
		}
	}
}
