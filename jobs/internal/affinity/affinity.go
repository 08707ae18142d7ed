// Package affinity binds threads to CPUs, on Linux and Windows. It keeps one
// account for the whole process, so that no CPU is given out twice.
package affinity

import (
	"runtime"
	"slices"
	"sync"
)

var (
	mu       sync.Mutex
	reserved = map[int]bool{} // by CPU number
)

// A CPU is the reservation of one logical processor.
type CPU struct {
	id     int // none after Release
	among  machine
	thread *thread // nil unless one is bound
}

const none = -1

// Reserve returns up to n CPUs of those that the calling thread may use. It
// always leaves one unreserved, and takes a second thread of any core last.
func Reserve(n int) []CPU {
	var m machine
	for _, id := range allowed() {
		m = append(m, logical{id: id, core: coreOf(id)})
	}
	caller := current()
	mu.Lock()
	defer mu.Unlock()
	var cpus []CPU
	for len(cpus) < n && m.free(reserved) > 1 {
		id := m.choose(caller, reserved)
		reserved[id] = true
		cpus = append(cpus, CPU{id: id, among: m})
	}
	return cpus
}

// Go runs f on a new goroutine whose thread is bound to c, or free if the OS
// refuses. That is never a thread whose mask passes for the whole process's, which
// would lead other libraries to believe that they have a single CPU.
func (c *CPU) Go(f func()) { go c.run(f, nil) }

func (c *CPU) run(f func(), locked chan struct{}) {
	runtime.LockOSThread()
	if locked != nil {
		close(locked)
	}
	if leadsProcess() { // occupy this thread until another has been found
		locked = make(chan struct{})
		go c.run(f, locked)
		<-locked
		runtime.UnlockOSThread()
		return
	}
	if c.thread = bind(c.id); c.thread == nil {
		runtime.UnlockOSThread()
	}
	f()
}

// AvoidCaller moves the reservation and its thread, which must be asleep, if the
// caller is on that CPU. The OS takes a sleeping worker's CPU for a free one and
// puts other threads there; it then needs milliseconds to part the two.
func (c *CPU) AvoidCaller() {
	if c.thread == nil || current() != c.id {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	if id := c.among.choose(c.id, reserved); id >= 0 && c.thread.move(id) {
		reserved[c.id], reserved[id] = false, true
		c.id = id
	}
}

// Bound reports whether a thread is bound to c.
func (c *CPU) Bound() bool { return c.thread != nil }

// Release frees the thread and ends the reservation, unless it has already. The
// function given to Go must call it before it ends: a thread whose old mask cannot
// be restored stays locked, so that it dies with the goroutine.
func (c *CPU) Release() {
	if c.id == none {
		return
	}
	if c.thread != nil && c.thread.restore() {
		runtime.UnlockOSThread()
	}
	mu.Lock()
	defer mu.Unlock()
	reserved[c.id] = false
	c.id, c.thread = none, nil
}

// Settle undoes Release, if it can: it reserves the CPU that the caller is on and
// binds the caller's thread there, so that nothing has to move.
func (c *CPU) Settle() {
	if c.id != none {
		return
	}
	runtime.LockOSThread()
	mu.Lock()
	defer mu.Unlock()
	if id := current(); id >= 0 && !reserved[id] && c.among.free(reserved) > 1 && !leadsProcess() {
		if c.thread = bind(id); c.thread != nil {
			c.id, reserved[id] = id, true
			return
		}
	}
	runtime.UnlockOSThread()
}

// A machine lists the CPUs that may be used.
type machine []logical

type logical struct{ id, core int }

func (m machine) free(taken map[int]bool) (n int) {
	for _, cpu := range m {
		if !taken[cpu.id] {
			n++
		}
	}
	return n
}

// choose returns the CPU on the least busy core that is neither taken nor the
// caller's, or -1. It counts on from the caller's, which spreads processes apart.
func (m machine) choose(caller int, taken map[int]bool) int {
	at := slices.IndexFunc(m, func(cpu logical) bool { return cpu.id == caller })
	best, least := -1, 0
	for i := range m {
		cpu := m[(at+1+i)%len(m)]
		if taken[cpu.id] || cpu.id == caller {
			continue
		}
		if load := m.load(cpu.core, caller, taken); best < 0 || load < least {
			best, least = cpu.id, load
		}
	}
	return best
}

// load weighs the threads on a core. The caller's matters most: it runs the frame.
func (m machine) load(core, caller int, taken map[int]bool) (load int) {
	for _, cpu := range m {
		switch {
		case cpu.core != core:
		case cpu.id == caller:
			load += 3
		case taken[cpu.id]:
			load += 2
		}
	}
	return load
}
