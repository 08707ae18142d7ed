package gpu

import (
	"cmp"
	"errors"
	"time"

	"github.com/quarry/quarry/jobs"
)

// A Budget limits one Update. A zero field means its default.
type Budget struct {
	// Bytes is the most that is written to the device; the default is 8 MiB. Only a frame
	// that writes a single row may exceed it, so that even the least budget makes progress.
	Bytes int64
	// Time is how long before no further slice is begun; the default is 2 ms.
	Time time.Duration
}

// Stats are a queue's counts. Bytes are in the device's formats, and shared ones count once.
type Stats struct {
	Objects          int   // on the device
	Bytes, PeakBytes int64 // of those objects
	FrameBytes       int64 // written by the last Update

	// Of the bytes Written so far, some were Staged by workers, and some Converted.
	Written, Staged, Converted int64
}

// A Queue uploads assets to one device. It and its uploads belong to one goroutine at a time,
// though methods that only read may overlap. Only Update and Close need the device's context.
type Queue struct {
	device Device // nil while it is lost
	stager Stager // nil unless there are both staging memory and workers
	jobs   *jobs.Scheduler

	contents []*content
	keyed    map[Key]*content
	serial   uint64
	touched  []*content
	ready    order
	garbage  []*object
	changed  []*Upload

	transfers []*transfer // the oldest first
	spare     []*transfer
	ahead     int64 // their bytes that are not yet written
	workers   jobs.Fence
	ring      ring

	budget   Budget
	deadline time.Time
	begun    bool  // whether this frame has started on a slice
	lost     error // what this frame met
	stats    Stats
}

// NewQueue returns an empty queue. The scheduler's workers convert pixels and fill staging
// memory. If it is nil then nothing is staged, and Update converts.
func NewQueue(d Device, workers *jobs.Scheduler) *Queue {
	q := &Queue{jobs: workers, keyed: map[Key]*content{}}
	q.Recover(d)
	return q
}

// Update is the once-a-frame call, on the thread of the device's context. It applies what
// has changed, frees what is no longer wanted, and uploads within the budget. With nothing
// to do it neither allocates nor calls the device.
//
// An asset's failure is its upload's alone. Update's error is the device's as a whole:
// if it is ErrLost then nothing is usable, and until Recover every Update says so and
// does nothing else.
func (q *Queue) Update(b Budget) error {
	for _, u := range q.changed {
		u.listed = false
	}
	clear(q.changed)
	q.changed, q.stats.FrameBytes = q.changed[:0], 0
	if q.device == nil {
		return ErrLost
	}
	if len(q.touched)+len(q.ready)+len(q.garbage)+len(q.transfers) == 0 {
		return nil
	}
	q.budget, q.begun = Budget{cmp.Or(b.Bytes, 8<<20), cmp.Or(b.Time, 2*time.Millisecond)}, false
	q.deadline = time.Now().Add(q.budget.Time)
	if q.review(); len(q.ready)+len(q.garbage)+len(q.transfers) == 0 {
		return nil
	}
	err := q.device.Begin()
	if err == nil {
		q.batch()
		err = cmp.Or(q.lost, q.device.End())
	}
	if errors.Is(err, ErrLost) {
		q.Abandon()
	}
	return err
}

func (q *Queue) batch() {
	q.destroyGarbage() // first, to make room
	if q.land(); q.lost != nil {
		return
	}
	q.retire()
	if q.take(); q.lost == nil {
		q.review()
		q.destroyGarbage()
	}
}

func (q *Queue) destroyGarbage() {
	for _, o := range q.garbage {
		q.device.Destroy(o.id)
		q.stats.Objects--
		q.stats.Bytes -= o.bytes
	}
	clear(q.garbage)
	q.garbage = q.garbage[:0]
}

// Changed returns the uploads whose state or objects the last Update changed, each once.
// The slice lasts until the next Update.
func (q *Queue) Changed() []*Upload { return q.changed }

// Stats returns the current counts.
func (q *Queue) Stats() Stats { return q.stats }

// Cost returns the GPU bytes that a range of a well-formed layout takes on this device, converted
// if need be. While the device is lost, it counts the layout's own formats.
func (q *Queue) Cost(l *Layout, levels Range) (bytes int64) {
	for i := range l.Resources {
		r := &l.Resources[i]
		switch mips := r.mips(levels.within(l.Levels)); {
		case r.isTexture():
			bytes += adapt(q.device, r.Texture, mips).Bytes()
		case mips.Count > 0:
			bytes += r.Buffer.Size
		}
	}
	return bytes
}

// Abandon gives up a lost device: it waits until no worker uses the staging memory, and
// forgets every object without destroying it. Update does so when it meets ErrLost.
// An engine that learns of the loss first calls Abandon before it frees the device.
func (q *Queue) Abandon() {
	q.dropTransfers()
	for _, c := range q.contents {
		q.discardAll(c)
		c.err, c.steps = nil, nil
		q.schedule(c)
		for _, u := range c.users {
			u.reconsider()
		}
		q.touch(c)
	}
	q.device, q.stager, q.ring, q.garbage, q.lost = nil, nil, ring{}, nil, nil
	q.stats.Objects, q.stats.Bytes = 0, 0
}

// Recover abandons the old device and goes on with d. Every upload starts again, with
// its range and priority, and asks for its data if the queue has let go of it.
func (q *Queue) Recover(d Device) {
	q.Abandon()
	q.device = d
	if s, ok := d.(Stager); ok && q.jobs != nil && len(s.Staging()) > 0 {
		q.stager, q.ring = s, ring{memory: s.Staging()}
	}
}

// Close releases every upload, lets go of all data, and destroys all objects. Like Update
// it needs the context, unless the device is lost. It leaves the device itself open.
func (q *Queue) Close() (err error) {
	q.dropTransfers()
	for _, c := range q.contents {
		for len(c.users) > 0 {
			c.users[len(c.users)-1].Release()
		}
	}
	if q.review(); q.device != nil && len(q.garbage) > 0 {
		if err = q.device.Begin(); err == nil {
			q.destroyGarbage()
			err = q.device.End()
		}
	}
	q.Abandon()
	return err
}
