package jobs

import (
	"sync"
	"sync/atomic"
)

// pad keeps fields that different cores write on different cache lines, and out
// of reach of the adjacent-line prefetcher.
type pad [128]byte

const (
	minRing = 16  // the first capacity of a deque or queue: a power of two
	maxLoot = 256 // the most tasks taken in one steal
)

// A deque holds one worker's tasks. The owner pushes and pops at the tail
// without a lock; thieves take from the head, one thief at a time.
//
// This is the THE protocol of Cilk-5 (Frigo, Leiserson and Randall, 1998): each
// side moves its own index and then reads the other's, so at least one sees a
// conflict, which the lock then settles. Unlike in a Chase-Lev deque, a thief
// reads a slot only once it has claimed it. Tasks can therefore be stored by
// value, inspected, refused and stolen several at a time.
type deque struct {
	ring  []task // written by the owner alone; replaced under mu
	swept int64  // slots below this index have been cleared
	_     pad
	tail  atomic.Int64
	_     pad
	mu    sync.Mutex
	head  atomic.Int64
	claim atomic.Int64 // head, plus what a thief is now looking at
	_     pad
}

func (d *deque) empty() bool { return d.tail.Load() <= d.head.Load() }

func (d *deque) slot(i int64) *task { return &d.ring[i&int64(len(d.ring)-1)] }

// full reports whether a push needs makeRoom first. Owner only.
func (d *deque) full() bool { return d.tail.Load()-d.swept >= int64(len(d.ring)) }

// push adds a task at the tail. Owner only.
func (d *deque) push(job *Job, origin *Fence) {
	tail := d.tail.Load()
	d.slot(tail).set(job, origin)
	d.tail.Store(tail + 1)
}

// makeRoom frees or adds slots for n more tasks. Owner only.
func (d *deque) makeRoom(n int64) {
	d.sweep()
	tail, size := d.tail.Load(), max(minRing, len(d.ring))
	for int64(size) < tail-d.swept+n {
		size *= 2
	}
	if size == len(d.ring) {
		return
	}
	ring := make([]task, size)
	for i := d.swept; i < tail; i++ {
		ring[i&int64(len(ring)-1)] = *d.slot(i)
	}
	d.mu.Lock()
	d.ring = ring
	d.mu.Unlock()
}

// sweep clears the slots of tasks that were stolen, which frees them for reuse, and of
// those that were popped. The collector can then have what they refer to. Owner only.
func (d *deque) sweep() {
	for head := d.head.Load(); d.swept < head; d.swept++ {
		*d.slot(d.swept) = task{}
	}
	for i := d.tail.Load(); i < d.swept+int64(len(d.ring)) && d.slot(i).run != nil; i++ {
		*d.slot(i) = task{}
	}
}

// top returns the newest task, if there is one and f is nil or its fence. The slot stays
// as it is until the owner next adds or sweeps. Owner only.
func (d *deque) top(f *Fence) *task {
	if last := d.tail.Load() - 1; last >= d.head.Load() {
		if t := d.slot(last); t.fence == f || f == nil {
			return t
		}
	}
	return nil
}

// pop takes the task that top has returned, and reports whether that beat the thieves.
// Owner only.
func (d *deque) pop() bool { return d.tail.Add(-1) >= d.claim.Load() || d.contest() }

// contest settles a conflict over the last task, and reports whether the owner won.
func (d *deque) contest() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.head.Load() <= d.tail.Load() {
		return true
	}
	d.tail.Add(1)
	return false
}

// steal moves the oldest task to out if it serves f. Those that follow under the
// same fence, up to half of d, go to the thief's own deque. It returns how many
// it took in all, which may be zero merely because of contention.
func (d *deque) steal(f *Fence, out *task, own *deque) int {
	want := min((d.tail.Load()-d.head.Load()+1)/2, maxLoot)
	if want <= 0 {
		return 0
	}
	own.makeRoom(want - 1)
	if !d.mu.TryLock() {
		return 0
	}
	defer d.mu.Unlock()
	head := d.head.Load()
	d.claim.Store(head + want)
	if d.tail.Load() < head+want || !d.slot(head).serves(f) {
		d.claim.Store(head)
		return 0
	}
	*out = *d.slot(head)
	n, tail := int64(1), own.tail.Load()
	for ; n < want && d.slot(head+n).fence == out.fence; n++ {
		*own.slot(tail + n - 1) = *d.slot(head + n)
	}
	d.claim.Store(head + n)
	d.head.Store(head + n)
	own.tail.Store(tail + n - 1)
	return int(n)
}
