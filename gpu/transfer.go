package gpu

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/jobs"
)

// A transfer is a slice that a worker converts, or copies to staging memory, or both.
// It lasts until it is written, its worker is done, and the GPU has read what was staged.
type transfer struct {
	// The worker's:
	work    strip
	source  []byte
	staging []byte
	result  []byte // if there is no staging
	err     error
	done    atomic.Bool
	run     func(*jobs.Worker, int)

	// The queue's:
	content *content // nil once the source is no longer needed
	rest    strip    // what is not yet written
	at      int      // where work lies in the staging memory, or unstaged
	ringEnd int64
	fence   uint64 // that follows the last copy from staging
	copied  bool   // since that fence
}

var errUnfinished = errors.New("a worker could not prepare the data")

func (t *transfer) prepare(*jobs.Worker, int) {
	defer t.done.Store(true)
	t.err = errUnfinished // which a panic leaves in place
	t.err = vmem.Guard(func() error {
		if data := t.work.convert(t.source); t.staging != nil {
			copy(t.staging, data)
		} else {
			t.result = data
		}
		return nil
	})
}

func (q *Queue) delegate(c *content, s strip, at int) {
	var t *transfer
	if last := len(q.spare) - 1; last >= 0 {
		t, q.spare = q.spare[last], q.spare[:last]
	} else {
		t = new(transfer)
		t.run = t.prepare
	}
	t.work, t.rest, t.source = s, s, s.in(s.piece().part.In(c.parts))
	if t.content, t.at, t.ringEnd = c, at, q.ring.head; at != unstaged {
		t.staging = q.ring.memory[at:][:s.size()]
	}
	c.readers++
	q.ahead += s.size()
	q.transfers = append(q.transfers, t)
	q.jobs.Submit(jobs.Job{Run: t.run, Name: "upload", Priority: jobs.High, Stream: true, Fence: &q.workers})
}

// land writes the transfers of earlier frames. It never waits: a copy that no worker has got
// round to is written from the source, and a conversion is left for another frame.
func (q *Queue) land() {
	for _, t := range q.transfers {
		if t.rest.rows == 0 {
			continue
		}
		s, done := t.rest, t.done.Load()
		switch {
		case s.object.discarded:
			q.advance(t, s)
			continue
		case !done && s.object.converted():
			continue
		}
		if s = q.afford(s, q.stats.FrameBytes); s.rows == 0 || q.over() {
			return
		}
		q.begun = true
		switch offset := (s.row - t.work.row) * s.piece().dst.row; {
		case !done:
			q.writeSource(t.content, s)
		case t.err != nil:
			q.fail(t.content, s.object, t.err)
		case t.at == unstaged:
			q.write(t.content, s, t.result[offset:][:s.size()], unstaged)
		default:
			q.write(t.content, s, nil, t.at+int(offset))
			t.copied = true
		}
		q.advance(t, s)
	}
}

func (q *Queue) advance(t *transfer, s strip) {
	q.ahead -= s.size()
	t.rest.row += s.rows
	t.rest.rows -= s.rows
}

// retire fences this frame's copies, and gives back the data and the staging
// memory that are no longer in use.
func (q *Queue) retire() {
	var fence, passed uint64
	if q.stager != nil && len(q.transfers) > 0 {
		passed = q.stager.Passed()
	}
	over := 0
	for i, t := range q.transfers {
		if t.copied {
			if fence == 0 {
				fence = q.stager.Fence()
			}
			t.fence, t.copied = fence, false
		}
		if t.rest.rows == 0 && t.done.Load() {
			if q.stopReading(t); i == over && t.fence <= passed {
				q.ring.tail = t.ringEnd
				over++
			}
		}
	}
	for _, t := range q.transfers[:over] {
		q.recycle(t)
	}
	q.transfers = slices.Delete(q.transfers, 0, over)
}

func (q *Queue) recycle(t *transfer) {
	*t = transfer{run: t.run}
	q.spare = append(q.spare, t)
}

func (q *Queue) stopReading(t *transfer) {
	if c := t.content; c != nil {
		if t.content, c.readers = nil, c.readers-1; c.readers == 0 {
			q.touch(c)
		}
	}
}

// dropTransfers waits for the workers, and throws away what they made.
func (q *Queue) dropTransfers() {
	if !q.workers.Done() {
		_ = q.jobs.Wait(&q.workers) // each transfer keeps its own error
	}
	for _, t := range q.transfers {
		q.stopReading(t)
		q.recycle(t)
	}
	q.transfers, q.ahead = nil, 0
}
