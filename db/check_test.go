package db

import (
	"errors"
	"fmt"
	"slices"
)

// Check counts again everything that the database keeps a count of, and returns
// the disagreements. Only the owner may call it.
func (d *DB) Check() error {
	if !d.lock() {
		return nil
	}
	defer d.mu.Unlock()
	c := &checker{DB: d, graphIsEmpty: len(slices.Collect(d.graph.Children(d.graph.Root()))) == 0}
	c.live = slices.DeleteFunc(slices.Clone(*d.entries.Load()), func(e *entry) bool { return e == nil })
	c.references()
	c.states()
	c.waiters()
	if d.inFlight == 0 { // a load in flight has blobs and a mount that only it knows of
		c.data()
	}
	return errors.Join(c.faults...)
}

// SpareBlobs counts the blobs that the sweeper has made ready for reuse.
func (d *DB) SpareBlobs() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.spareBlobs)
}

// Congested reports whether loads are waiting for an Update.
func (d *DB) Congested() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.congested()
}

type checker struct {
	*DB
	live         []*entry
	graphIsEmpty bool
	faults       []error
}

func (c *checker) expect(ok bool, format string, args ...any) {
	if !ok {
		c.faults = append(c.faults, fmt.Errorf(format, args...))
	}
}

// expectShared is for a count to which the graph's nodes add.
func (c *checker) expectShared(what any, kept, found int) {
	c.expect(kept == found || (kept > found && !c.graphIsEmpty), "%v: %d are counted, and there are %d", what, kept, found)
}

func (c *checker) references() {
	holders, users := map[*entry]int{}, map[*entry]int{}
	for _, e := range c.live {
		deps := slices.Collect(e.current.dependencies)
		if e.wanted != e.current {
			deps = slices.AppendSeq(deps, e.wanted.dependencies)
		}
		for _, dep := range deps {
			c.expect(dep.header != nil, "%v depends on %v, which has been freed", e.Dep, dep.Dep)
			users[dep]++
		}
		if e.header.Refs == 0 {
			deps = nil
		}
		c.expect(slices.Equal(deps, e.holding), "%v holds %d dependencies, and should hold %d", e.Dep, len(e.holding), len(deps))
		for _, dep := range e.holding {
			c.expect(dep.priority >= e.priority, "%v is less urgent than %v, which needs it", dep.Dep, e.Dep)
			holders[dep]++
		}
	}
	for _, e := range c.live {
		c.expect(c.entry(e.handle) == e, "the handle of %v does not lead to it", e.Dep)
		c.expect(e.users == users[e], "%v counts %d users, and has %d", e.Dep, e.users, users[e])
		c.expect(!e.unneeded() || slices.Contains(c.unneeded, e), "%v will never be freed", e.Dep)
		if !e.hidden {
			c.expectShared("references to "+e.String(), int(e.header.Refs), e.held+e.requested+holders[e])
		}
	}
	for _, e := range c.byID {
		c.expect(e.header != nil, "%v has been freed, and can still be found", e.Dep)
	}
	c.expect(c.store.Assets.Len() == len(c.live), "%d handles are alive for %d assets", c.store.Assets.Len(), len(c.live))
}

func (c *checker) states() {
	var states [8]int
	var cached, queued int
	for _, e := range c.live {
		state, used := e.state(), e.header.Refs > 0
		if !e.hidden {
			states[state]++
		}
		if e.cached.listed() {
			cached++
		}
		if e.load != nil && e.load.queued.listed() {
			queued++
		}
		if r := e.resident; r != nil && r.reread != nil && r.reread.queued.listed() {
			queued++
		}
		c.expect(!e.dropped || (state == Ready && e.blobs == nil && e.resident.mount != nil), "%v has dropped data that it cannot read again", e.Dep)
		c.expect((e.cached.listed()) == (state == Ready && !used && !e.runtime()), "%v is %v, and wrongly in or out of the cache", e.Dep, state)
		c.expect((e.load != nil) == (state == Loading) || state == Ready, "%v is %v, which does not fit its load", e.Dep, state)
		c.expect(state == Ready || e.blobs == nil, "%v is %v, and has data", e.Dep, state)
		c.expect(state != Ready || e.dropped || len(e.parts) == len(e.current.shape.PartSizes), "%v is ready without its parts", e.Dep)
		c.expect(state != Failed || e.err != nil, "%v has failed for no reason", e.Dep)
		c.expect(!used || (state != NotLoaded && state != Evicted), "%v is in use, and %v", e.Dep, state)
		c.expect(!used || e.wanted == e.current || e.load != nil || e.err != nil, "%v is out of date, and nothing is being done", e.Dep)
		c.expect(used || !e.pending(), "%v is being loaded for nobody", e.Dep)
		c.expect(!e.pending() || slices.Contains(c.mounts, e.load.version.mount), "%v is being read from a pak that is not mounted", e.Dep)
	}
	listed := 0
	for i := range c.queues {
		listed += c.queues[i].length
	}
	c.expect(listed == queued, "the queues have %d loads, of which %d have assets", listed, queued)
	c.expect(states == c.metrics.States, "the states are counted as %v, and are %v", c.metrics.States, states)
	c.expect(cached == c.idle.length, "the cache lists %d assets, and has %d", c.idle.length, cached)
	c.expect(queued == c.metrics.Queued, "%d loads are counted as queued, and %d are", c.metrics.Queued, queued)
}

func (c *checker) waiters() {
	waits := map[*Request]int{}
	for _, e := range c.live {
		for _, r := range e.waiters {
			c.expect(e.pending(), "a request waits for %v, which is not coming", e.Dep)
			waits[r]++
		}
	}
	for at := c.requests.Front(); at != nil; at = at.Next() {
		r := at.Value.(*Request)
		c.expect(r.waiting > 0 && r.waiting == waits[r], "a request counts %d loads, and waits for %d", r.waiting, waits[r])
	}
}

func (c *checker) data() {
	blobs, mounts := map[*blob]int{}, map[*mount]int{}
	for _, m := range c.mounts {
		mounts[m]++
	}
	for _, e := range c.live {
		held := e.blobs
		if e.pending() {
			mounts[e.load.version.mount]++
		} else if e.load != nil {
			held = slices.Concat(held, e.load.blobs)
		}
		if r := e.resident; r != nil && r.mount != nil {
			if mounts[r.mount]++; r.reread != nil && r.reread.finished {
				held = slices.Concat(held, r.reread.blobs)
			} else if r.reread != nil {
				mounts[r.mount]++
			}
		}
		for _, b := range held {
			blobs[b]++
		}
	}
	if c.gpu != nil {
		for b, uses := range c.gpu.lent {
			blobs[b] += uses
		}
	}
	var bytes int64
	for b, users := range blobs {
		c.expectShared("users of a blob", b.users, users)
		if bytes += b.bytes(); b.mount != nil {
			mounts[b.mount]++
		}
	}
	for _, b := range c.blobs {
		c.expect(b.users > 0, "a blob that has no users is offered to new loads")
	}
	for m := range c.open {
		c.expectShared("users of "+m.reader.Name(), m.users, mounts[m])
	}
	for m := range mounts {
		c.expect(c.open[m], "%s is in use, and closed", m.reader.Name())
	}
	c.expectShared("bytes", int(c.metrics.Bytes), int(bytes))
	c.expect(c.bytesInFlight == 0 && c.scratch.Used() == 0, "nothing is in flight, but memory is taken for it")
}

// Mapping returns the mapping of the topmost pak.
func (d *DB) Mapping() []byte { return d.mounts[len(d.mounts)-1].mapping.Bytes() }

// Allocated returns the bytes of bulk data that have not gone back to the allocator.
func (d *DB) Allocated() int { return d.memory.Used() }
