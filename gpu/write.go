package gpu

import (
	"errors"
	"runtime"
	"time"

	"github.com/quarry/quarry/internal/vmem"
)

const (
	// maxSlice bounds one write, and so how far a frame can overrun its time.
	maxSlice = 256 << 10
	// minStaged is the least that is worth a worker's while, and a frame's delay.
	minStaged = 16 << 10
)

// over reports whether this frame must begin no further slice.
func (q *Queue) over() bool {
	return q.lost != nil || q.begun && time.Now().After(q.deadline)
}

// afford returns as much of s as fits in the budget beside the bytes used,
// and at least one row if none are.
func (q *Queue) afford(s strip, used int64) strip {
	if s = s.cut(q.budget.Bytes - used); used == 0 {
		s.rows = max(s.rows, 1)
	}
	return s
}

// take goes through the most pressing steps. It writes each slice now, or gives it to
// a worker for a later frame. Workers get at most one frame's budget ahead.
func (q *Queue) take() {
	stage := q.stager != nil && q.ahead == 0 // or else the workers are behind
	for len(q.ready) > 0 && !q.over() {
		c := q.ready[0]
		p := c.steps[0].piece()
		s := strip{c.steps[0].object, c.steps[0].mip, p.taken, p.layerRows - p.taken%p.layerRows}
		s = s.cut(max(maxSlice, p.dst.row))

		rows := q.takeStrip(c, s, stage)
		if rows == 0 {
			return
		}
		if q.begun, p.taken = true, p.taken+rows; p.taken == p.rows {
			c.steps = c.steps[1:]
			q.touch(c)
		}
		q.schedule(c)
	}
}

// takeStrip deals with the start of s, and returns how many rows that was.
func (q *Queue) takeStrip(c *content, s strip, stage bool) int64 {
	now, later := q.afford(s, q.stats.FrameBytes), q.afford(s, q.ahead)
	switch {
	case s.object.converted() && q.jobs != nil:
		if later.rows > 0 {
			q.delegate(c, later, q.ring.take(later.size()))
		}
		return later.rows
	// A frame's first slice is never staged, so that it makes progress whatever the workers do.
	case stage && q.stats.FrameBytes > 0 && (s.size() >= minStaged || now.rows < s.rows):
		if later.rows == 0 {
			return 0
		}
		if at := q.ring.take(later.size()); at != unstaged {
			q.delegate(c, later, at)
			return later.rows
		}
	}
	if now.rows > 0 {
		q.writeSource(c, now)
	}
	return now.rows
}

// writeSource writes s straight from the caller's data.
func (q *Queue) writeSource(c *content, s strip) {
	data := s.in(s.piece().part.In(c.parts))
	err := vmem.Guard(func() error {
		// A mapped file that was cut short must fault here, and not in the driver.
		sum := data[len(data)-1]
		for i := 0; i < len(data); i += 4096 {
			sum += data[i]
		}
		runtime.KeepAlive(sum)
		data = s.convert(data)
		return nil
	})
	if err != nil {
		q.fail(c, s.object, err)
		return
	}
	q.write(c, s, data, unstaged)
}

// write gives s to the device, from data, or else from an offset in the staging memory.
func (q *Queue) write(c *content, s strip, data []byte, from int) {
	o, p := s.object, s.piece()
	err := q.create(c, o)
	if err == nil {
		err = q.send(s, data, from)
	}
	if err == nil {
		q.count(s, from)
		p.written += s.rows
		err = q.reveal(c, o)
	}
	if err != nil {
		q.fail(c, o, err)
	}
}

func (q *Queue) count(s strip, from int) {
	size := s.size()
	q.stats.FrameBytes += size
	q.stats.Written += size
	if from != unstaged {
		q.stats.Staged += size
	}
	if s.object.converted() {
		q.stats.Converted += size
	}
}

func (q *Queue) create(c *content, o *object) (err error) {
	var id Object
	switch {
	case o.id != 0:
		return nil
	case o.resource.isTexture():
		id, err = q.device.CreateTexture(o.texture)
	default:
		id, err = q.device.CreateBuffer(o.resource.Buffer)
	}
	if err != nil {
		return err
	}
	o.id = id
	c.bytes += o.bytes
	q.stats.Objects++
	q.stats.Bytes += o.bytes
	q.stats.PeakBytes = max(q.stats.PeakBytes, q.stats.Bytes)
	return nil
}

func (q *Queue) send(s strip, data []byte, from int) error {
	offset, size := s.extent(s.piece().dst)
	switch id, isTexture := s.object.id, s.object.resource.isTexture(); {
	case from == unstaged && isTexture:
		return q.device.WriteTexture(id, s.region(), data)
	case from == unstaged:
		return q.device.WriteBuffer(id, offset, data)
	case isTexture:
		return q.stager.CopyTexture(id, s.region(), from, int(size))
	default:
		return q.stager.CopyBuffer(id, offset, from, int(size))
	}
}

// reveal makes usable each piece that is written along with all coarser ones.
func (q *Queue) reveal(c *content, o *object) error {
	before := o.finest
	for o.finest > 0 && o.pieces[o.finest-1].written == o.pieces[o.finest-1].rows {
		o.finest--
	}
	if o.finest == before {
		return nil
	}
	c.revision++
	if q.touch(c); !o.resource.isTexture() {
		return nil
	}
	return q.device.Reveal(o.id, o.finest)
}

// fail ends the upload of c, and discards the object that err was met in.
func (q *Queue) fail(c *content, o *object, err error) {
	if errors.Is(err, ErrLost) {
		q.lost = err
		return
	}
	for i := range c.slots {
		switch s := &c.slots[i]; o {
		case s.current:
			q.discard(c, &s.current)
		case s.next:
			q.discard(c, &s.next)
		}
	}
	c.err = err
	q.schedule(c)
	q.touch(c)
}
