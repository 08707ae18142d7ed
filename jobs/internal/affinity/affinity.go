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
	reserved = map[int]bool{}
)

// A CPU is a reserved logical processor.
type CPU struct {
	id      int
	restore func() bool // nil unless pinned
}

// Reserve returns up to n CPUs of those that the calling thread may use. It
// always leaves one unreserved, and takes a second thread of any core last.
func Reserve(n int) []CPU {
	mu.Lock()
	defer mu.Unlock()
	var cpus []CPU
	for _, id := range choose(n, allowed(), current(), reserved, coreOf) {
		reserved[id] = true
		cpus = append(cpus, CPU{id: id})
	}
	return cpus
}

// choose picks up to n CPUs that are not taken. It leaves the caller's, or failing
// that another, and counts on from there, which spreads processes apart.
func choose(n int, allowed []int, caller int, taken map[int]bool, coreOf func(int) int) []int {
	at := max(0, slices.Index(allowed, caller))
	busy := map[int]bool{} // by core
	var free []int
	for _, id := range slices.Concat(allowed[at:], allowed[:at]) {
		if taken[id] {
			busy[coreOf(id)] = true
		} else {
			free = append(free, id)
		}
	}
	if len(free) == 0 {
		return nil
	}
	busy[coreOf(free[0])] = true
	var alone, shared []int
	for _, id := range free[1:] {
		if core := coreOf(id); busy[core] {
			shared = append(shared, id)
		} else {
			busy[core] = true
			alone = append(alone, id)
		}
	}
	slices.Reverse(shared) // the caller's sibling last
	ids := slices.Concat(alone, shared)
	return ids[:min(n, len(ids))]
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
	if c.restore = bind(c.id); c.restore == nil {
		runtime.UnlockOSThread()
	}
	f()
}

// Release frees the thread and ends the reservation. The function given to Go must
// call it just before it ends: a thread whose old mask cannot be restored stays
// locked, so that it dies with the goroutine.
func (c *CPU) Release() {
	if c.restore != nil && c.restore() {
		runtime.UnlockOSThread()
	}
	mu.Lock()
	defer mu.Unlock()
	delete(reserved, c.id)
}
