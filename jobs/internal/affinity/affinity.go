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

// Pin locks the calling goroutine to its thread and the thread to c. If the OS
// refuses, both stay free.
func (c *CPU) Pin() {
	runtime.LockOSThread()
	if c.restore = bind(c.id); c.restore == nil {
		runtime.UnlockOSThread()
	}
}

// Release undoes Pin and ends the reservation. The goroutine that called Pin must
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
