package gpu

import (
	"container/heap"
	"fmt"
	"math"
	"slices"
)

// A content is what all uploads with one key share.
type content struct {
	key    Key
	layout Layout
	serial uint64 // orders equals
	users  []*Upload

	levels   Range // what the users want; zero if they only draw it until a replacement is whole
	priority int
	state    State
	err      error
	revision uint64 // rises when what is usable changes

	slots []slot // one for each resource
	bytes int64
	steps []step // the pieces with rows still to take, the coarsest first
	plan  []step // the memory of steps

	parts   [][]byte
	pins    []func()
	readers int // transfers that may yet read parts

	touched bool
	place   int // in the queue's contents, or -1
	rank    int // in the queue's heap, or -1
}

// nothing is the content of a released upload. It is never written.
var nothing content

// A slot has a resource's object, and the one that is to replace it.
type slot struct{ current, next *object }

// A step is a piece to upload. Among equal priorities the lowest cost goes first.
type step struct {
	object *object
	mip    int
	cost   int64
}

func (s step) piece() *piece { return &s.object.pieces[s.mip] }

// target returns the object that has the given mips, if there is one.
func (s slot) target(mips Range) *object {
	switch {
	case s.next != nil && s.next.mips == mips:
		return s.next
	case s.current != nil && s.current.mips == mips:
		return s.current
	}
	return nil
}

func (c *content) has(level int) bool {
	if level < 0 || level >= c.layout.Levels {
		return false
	}
	for i, s := range c.slots {
		mip, o := c.layout.Resources[i].mips(Range{level, 1}), s.current
		if mip.Count > 0 && (o == nil || !o.mips.has(mip.First) || mip.First < o.mips.First+o.finest) {
			return false
		}
	}
	return true
}

func (c *content) usable() bool {
	for level := range c.layout.Levels {
		if c.has(level) {
			return true
		}
	}
	return false
}

// runnable reports whether the next step has its data.
func (c *content) runnable() bool {
	return c.err == nil && len(c.steps) > 0 && c.steps[0].piece().part.In(c.parts) != nil
}

// find returns the content of a source, which is new unless the key is known.
func (q *Queue) find(s Source) *content {
	if c := q.keyed[s.Key]; c != nil {
		return c
	}
	q.serial++
	c := &content{
		key: s.Key, layout: s.Layout, serial: q.serial,
		slots: make([]slot, len(s.Layout.Resources)), place: len(q.contents), rank: -1,
	}
	if q.contents = append(q.contents, c); s.Key != (Key{}) {
		q.keyed[s.Key] = c
	}
	return c
}

func (q *Queue) forget(c *content) {
	if c.place < 0 {
		return
	}
	last := len(q.contents) - 1
	q.contents[c.place], q.contents[last].place = q.contents[last], c.place
	q.contents, c.place = slices.Delete(q.contents, last, last+1), -1
	delete(q.keyed, c.key)
	q.discardAll(c)
}

// touch has c reviewed.
func (q *Queue) touch(c *content) {
	if !c.touched && c != &nothing {
		c.touched, q.touched = true, append(q.touched, c)
	}
}

// review brings each touched content in line with what its users want and what has been
// written. It is the only place where states change, and it needs no context.
func (q *Queue) review() {
	for i := 0; i < len(q.touched); i++ { // a review may touch more
		c := q.touched[i]
		c.touched = false
		c.tally()
		if len(c.users) == 0 {
			q.forget(c)
		}
		q.aim(c)
		c.listSteps()
		if c.err != nil {
			q.aim(c)
			c.state, c.steps = Failed, nil
		}
		q.schedule(c)
		if len(c.steps) == 0 && c.readers == 0 {
			c.unpin()
		}
		for _, u := range c.users {
			u.follow(c)
		}
	}
	clear(q.touched)
	q.touched = q.touched[:0]
}

// tally gathers what the users want.
func (c *content) tally() {
	var levels Range
	c.priority = math.MinInt
	for _, u := range c.users {
		if u.latest == c {
			levels, c.priority = levels.union(u.levels.within(c.layout.Levels)), max(c.priority, u.priority)
		}
	}
	if levels != c.levels {
		c.levels, c.err = levels, nil
	}
}

// aim gives each slot the object that the wanted levels need. Any other is kept
// only while it can be drawn and the wanted ones are not whole.
func (q *Queue) aim(c *content) {
	levels := c.levels
	if c.err != nil {
		levels = Range{}
	}
	whole := levels.Count > 0
	for i := range c.slots {
		s, r := &c.slots[i], &c.layout.Resources[i]
		mips := r.mips(levels)
		target := s.target(mips)
		if target == nil && mips.Count > 0 {
			target = newObject(q.device, r, mips)
		}
		if s.next != target {
			q.discard(c, &s.next)
		}
		if s.current != target {
			if !s.current.usable() || !r.isTexture() && r.Level != EveryLevel && !c.has(r.Level) {
				q.discard(c, &s.current)
			}
			if s.next = target; s.current == nil {
				*s = slot{current: target}
			}
		}
		whole = whole && (target == nil || target.finest == 0)
	}
	if c.state = Uploading; !whole {
		return
	}
	c.state = Whole
	for i := range c.slots {
		s := &c.slots[i]
		if target := s.target(c.layout.Resources[i].mips(levels)); target != s.current {
			q.discard(c, &s.current)
			*s = slot{current: target}
		}
	}
}

// listSteps finds what is left to take, and whether the data for it is at hand.
func (c *content) listSteps() {
	clear(c.plan)
	steps, drawable := c.plan[:0], c.usable()
	for level := c.levels.end() - 1; level >= c.levels.First && c.err == nil; level-- {
		first, coarsest, cost := len(steps), level == c.levels.end()-1, int64(0)
		for i, slot := range c.slots {
			r := &c.layout.Resources[i]
			mip := r.mips(Range{level, 1})
			if mip.Count == 0 || !coarsest && mip == r.mips(Range{level + 1, 1}) {
				continue // this level adds nothing of r
			}
			o := slot.target(r.mips(c.levels))
			s := step{object: o, mip: mip.First - o.mips.First}
			p := s.piece()
			if o == slot.next { // of no use until it is whole, so that old and new are together only briefly
				cost += o.bytes
			} else {
				cost += p.total(p.dst)
			}
			if p.taken < p.rows {
				steps = append(steps, s)
				c.checkPart(p)
			}
		}
		if coarsest && !drawable {
			cost += math.MinInt64
		}
		for i := range steps[first:] {
			steps[first+i].cost = cost
		}
	}
	c.plan, c.steps = steps, steps
}

func (c *content) checkPart(p *piece) {
	switch data := p.part.In(c.parts); {
	case data == nil:
		c.state = NeedsData
	case int64(len(data)) != p.total(p.src):
		c.err = fmt.Errorf("part %d has %d bytes where %d are needed", p.part, len(data), p.total(p.src))
	}
}

func (c *content) unpin() {
	for _, unpin := range c.pins {
		unpin()
	}
	c.pins, c.parts = nil, nil
}

// discard empties one side of a slot. The object is destroyed in the next batch.
func (q *Queue) discard(c *content, side **object) {
	o := *side
	if o == nil {
		return
	}
	if *side, o.discarded = nil, true; o.usable() {
		c.revision++
	}
	if o.id != 0 {
		q.garbage = append(q.garbage, o)
		c.bytes -= o.bytes
	}
}

func (q *Queue) discardAll(c *content) {
	for i := range c.slots {
		q.discard(c, &c.slots[i].current)
		q.discard(c, &c.slots[i].next)
	}
}

// schedule puts c in its place in the heap, or takes it out.
func (q *Queue) schedule(c *content) {
	switch runnable := c.runnable(); {
	case runnable && c.rank < 0:
		heap.Push(&q.ready, c)
	case runnable:
		heap.Fix(&q.ready, c.rank)
	case c.rank >= 0:
		heap.Remove(&q.ready, c.rank)
	}
}
