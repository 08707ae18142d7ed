package db

import (
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/jobs"
)

// streamer is the part of a DB that queues loads and reads them.
type streamer struct {
	queues     [jobs.Critical - jobs.Low + 1]chain[load]
	finished   []*load
	spareLoads spares[load]
	paused     bool
	awaited    *Request   // the one that the owner is blocked on
	fenced     []*Request // those whose fences it may be blocked on

	// What has left the queues and has not finished is kept small, so that an urgent
	// load finds little ahead of it, and reading cannot run away from decoding.
	inFlight      int
	bytesInFlight int64

	work, urgentWork sync.Cond
	running          sync.WaitGroup

	readRate atomic.Int64
	readDebt struct {
		sync.Mutex
		bits float64 // read, and not yet paid for by the passing of time
		at   time.Time
	}
}

const (
	readers          = 4 // the first takes only critical loads, so that one is always near
	maxInFlight      = 32
	maxBytesInFlight = 12 << 20
)

func (d *DB) startStreaming() {
	d.work.L, d.urgentWork.L, d.sweepWork.L = &d.mu, &d.mu, &d.mu
	d.readRate.Store(d.options.ReadRate)
	for i := range readers {
		d.running.Go(func() { d.serve(i) })
	}
	d.running.Go(d.sweep)
}

// stopStreaming waits for the goroutines, once the database is marked as closed.
func (d *DB) stopStreaming() {
	d.work.Broadcast()
	d.urgentWork.Broadcast()
	d.sweepWork.Broadcast()
	d.running.Wait()
}

// SetStreaming pauses or resumes all loads but critical and blocking ones. It is safe at any time.
func (d *DB) SetStreaming(on bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.paused = !on
	d.exemptAwaited()
	d.work.Broadcast()
}

// exemptAwaited keeps a pause from holding up the owner for ever.
func (d *DB) exemptAwaited() {
	if d.paused && d.awaited != nil {
		d.awaited.raise(jobs.Critical)
	}
}

// SetReadRate caps reading at the given bits a second, or for 0 lifts the cap. It
// is safe at any time. To change how many workers decode, see the scheduler's SetStreamers.
func (d *DB) SetReadRate(bitsPerSecond int64) { d.readRate.Store(max(bitsPerSecond, 0)) }

func (d *DB) enqueue(l *load, p jobs.Priority) {
	l.priority = p
	d.queues[p-jobs.Low].push(&l.queued, l)
	d.metrics.Queued++
	d.wakeReaders()
}

func (d *DB) dequeue(l *load) {
	d.queues[l.priority-jobs.Low].remove(&l.queued)
	d.metrics.Queued--
}

func (d *DB) wakeReaders() {
	if l := d.next(false); l != nil {
		if d.work.Signal(); l.priority == jobs.Critical {
			d.urgentWork.Signal()
		}
	}
}

// next returns the load that should be read now, if any. Critical loads have
// room in flight that the others cannot take.
func (d *DB) next(urgentOnly bool) *load {
	for p := jobs.Critical; p >= jobs.Low; p-- {
		room := 1
		if p == jobs.Critical {
			room = 2
		} else if urgentOnly || d.paused || d.congested() {
			break
		}
		if first := d.queues[p-jobs.Low].first; first != nil {
			if d.inFlight >= room*maxInFlight || (d.inFlight >= 2*room && d.bytesInFlight >= int64(room)*maxBytesInFlight) {
				break
			}
			return first.item
		}
	}
	return nil
}

// serve is an I/O goroutine. It reads loads and hands them to the workers.
func (d *DB) serve(number int) {
	lane, work := "read "+strconv.Itoa(number), &d.work
	if number == 0 {
		work = &d.urgentWork
	}
	for {
		d.mu.Lock()
		l := d.next(number == 0)
		for ; l == nil && !d.closed; l = d.next(number == 0) {
			work.Wait()
		}
		if d.closed {
			d.mu.Unlock()
			return
		}
		d.begin(l)
		d.wakeReaders()
		d.mu.Unlock()

		if err := d.read(l, lane); err != nil {
			d.finish(l, err)
			continue
		}
		d.jobs.Submit(jobs.Job{Name: "load", Priority: l.priority, Stream: true, Run: l.job})
	}
}

// pieceSize returns how much of n bytes to read at once: under a cap, a twentieth of a second's worth.
func (d *DB) pieceSize(n int) int {
	const smallest = 16 << 10
	if rate := d.readRate.Load(); rate > 0 {
		return int(min(int64(n), max(rate/8/20, smallest)))
	}
	return n
}

// throttle waits until the cap allows n more bytes to be read, or the load is cancelled.
// It looks at both often, since either may change.
func (d *DB) throttle(l *load, n int64) error {
	const longestNap = 10 * time.Millisecond
	for owed := 8 * float64(n); !l.cancelled.Load(); {
		rate := float64(d.readRate.Load())
		if rate == 0 || owed <= 0 {
			return nil
		}
		share, debt := min(owed, rate*longestNap.Seconds()), &d.readDebt
		debt.Lock()
		now := time.Now()
		// A little credit makes up for naps that overran.
		debt.bits = min(max(debt.bits-rate*now.Sub(debt.at).Seconds(), -share), 2*readers*rate*longestNap.Seconds()) + share
		debt.at = now
		nap := time.Duration(debt.bits / rate * float64(time.Second))
		debt.Unlock()
		time.Sleep(nap)
		owed -= share
	}
	return errCancelled
}
