package jobs

import (
	"sync"
	"sync/atomic"
)

// A queue holds the jobs of one class that came from outside: a FIFO for each
// priority.
type queue struct {
	filled atomic.Uint32 // bit i is set if levels[i] is not empty
	_      pad
	mu     sync.Mutex
	levels [Critical - Low + 1]fifo // most urgent first
	_      pad
}

func (q *queue) empty() bool { return q.filled.Load() == 0 }

func (q *queue) push(job *Job) {
	i := Critical - min(max(job.Priority, Low), Critical)
	q.mu.Lock()
	if q.levels[i].push(job); q.levels[i].n == 1 {
		q.filled.Or(1 << i)
	}
	q.mu.Unlock()
}

// pop moves the most urgent job to out. If f is not nil, it considers only the
// jobs of f that are first at their priority.
func (q *queue) pop(f *Fence, out *task) bool {
	if q.empty() {
		return false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.levels {
		l := &q.levels[i]
		if l.n == 0 || f != nil && l.ring[l.head].Fence != f {
			continue
		}
		job := l.pop()
		if out.set(&job, nil); l.n == 0 {
			q.filled.And(^uint32(1 << i))
		}
		return true
	}
	return false
}

// A fifo is a ring that doubles when full.
type fifo struct {
	ring    []Job
	head, n int
}

func (l *fifo) push(job *Job) {
	if l.n == len(l.ring) {
		ring := make([]Job, max(minRing, 2*l.n))
		copy(ring[copy(ring, l.ring[l.head:]):], l.ring[:l.head])
		l.ring, l.head = ring, 0
	}
	l.ring[(l.head+l.n)&(len(l.ring)-1)] = *job
	l.n++
}

func (l *fifo) pop() Job {
	job := l.ring[l.head]
	l.ring[l.head] = Job{}
	l.head = (l.head + 1) & (len(l.ring) - 1)
	l.n--
	return job
}
