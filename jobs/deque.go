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

// push adds a task at the tail. Owner only.
func (d *deque) push(job *Job, origin *Fence) {
	tail := d.tail.Load()
	if tail-d.swept >= int64(len(d.ring)) {
		d.makeRoom(1)
	}
	t := d.slot(tail)
	t.Job, t.origin = *job, origin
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

// sweep clears the slots of stolen tasks, which frees them for reuse and lets
// the collector have what they refer to. Owner only.
func (d *deque) sweep() {
	for head := d.head.Load(); d.swept < head; d.swept++ {
		*d.slot(d.swept) = task{}
	}
}

// pop moves the newest task to out, provided that f is nil or its fence. Owner
// only.
func (d *deque) pop(f *Fence, out *task) bool {
	last := d.tail.Load() - 1
	if last < d.head.Load() {
		return false
	}
	t := d.slot(last)
	if f != nil && t.Fence != f {
		return false
	}
	d.tail.Store(last)
	if d.claim.Load() > last && d.lost(last) {
		return false
	}
	*out, *t = *t, task{}
	return true
}

// lost settles a conflict over the last task, and reports whether a thief won.
func (d *deque) lost(last int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.head.Load() <= last {
		return false
	}
	d.tail.Store(last + 1)
	return true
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
	for ; n < want && d.slot(head+n).Fence == out.Fence; n++ {
		*own.slot(tail + n - 1) = *d.slot(head + n)
	}
	d.claim.Store(head + n)
	d.head.Store(head + n)
	own.tail.Store(tail + n - 1)
	return int(n)
}
