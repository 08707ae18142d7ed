package db

import (
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/jobs"
)

// Acquire takes a reference to an asset, and reports whether h is one. An asset
// with references is loaded, with all that it depends on, and is never evicted.
// Acquire does not wait. It is safe at any time.
func (d *DB) Acquire(h handle.Handle) bool {
	return d.with(h, func(e *entry) {
		e.held++
		d.acquire(e, jobs.Normal)
	})
}

// Release gives back a reference from Acquire, Load or Create, and reports
// whether there was one. After the last, a load in progress is cancelled, loaded
// data is cached, and an asset made at run time ends at the next Update. Release is
// safe at any time.
func (d *DB) Release(h handle.Handle) (released bool) {
	d.with(h, func(e *entry) {
		if released = e.held > 0; released {
			e.held--
			d.release(e)
		}
	})
	return released
}

// Raise lifts the priority of an asset that has references, and of all that it
// depends on, for what has yet to be read. It is safe at any time.
func (d *DB) Raise(h handle.Handle, p jobs.Priority) { d.with(h, func(e *entry) { d.raise(e, p) }) }

// Reload loads an asset that has references again, which gives a failed one, or a
// failed upload, another try. It is safe at any time.
func (d *DB) Reload(h handle.Handle) {
	d.with(h, func(e *entry) {
		if d.reload(e); e.runtime() {
			d.renew(e)
		}
	})
}

// with calls do under the lock, if h is an asset, and reports whether it did.
func (d *DB) with(h handle.Handle, do func(*entry)) bool {
	if !d.lock() {
		return false
	}
	defer d.mu.Unlock()
	e := d.entry(h)
	if e != nil {
		do(e)
	}
	return e != nil
}

func (d *DB) acquire(e *entry, p jobs.Priority) {
	if e.header.Refs++; e.header.Refs > 1 {
		d.raise(e, p)
		return
	}
	e.priority = clampPriority(p)
	d.uncache(e)
	d.touch(e)
	if e.state() != Ready {
		d.metrics.Misses++
	} else if !e.runtime() {
		d.metrics.Hits++
	}
	d.start(e)
	d.hold(e)
}

func (d *DB) release(e *entry) {
	if e.header.Refs--; e.header.Refs > 0 {
		return
	}
	if e.pending() {
		d.cancel(e)
		d.notify(e) // a request may have needed it until a reload changed that
	}
	d.hold(e)
	d.cacheIfIdle(e)
	d.touch(e)
	d.mayFree(e)
}

// hold gives an asset the references that it should have: if it has any itself,
// one to each dependency of its current and its wanted version.
func (d *DB) hold(e *entry) {
	old := e.holding
	if e.holding = old[:0]; e.header.Refs > 0 {
		if len(old) > 0 {
			e.holding = nil // old is still needed
		}
		for dep := range e.current.dependencies {
			e.holding = append(e.holding, dep)
		}
		if e.wanted != e.current {
			for dep := range e.wanted.dependencies {
				e.holding = append(e.holding, dep)
			}
		}
	}
	for _, dep := range e.holding {
		d.acquire(dep, e.priority)
	}
	for _, dep := range old {
		d.release(dep)
	}
}

func (d *DB) raise(e *entry, p jobs.Priority) {
	if p = clampPriority(p); p <= e.priority || e.header.Refs == 0 {
		return
	}
	e.priority = p
	if e.load != nil && e.load.queued.listed() {
		d.dequeue(e.load)
		d.enqueue(e.load, p)
	}
	for _, dep := range e.holding {
		d.raise(dep, p)
	}
}

func clampPriority(p jobs.Priority) jobs.Priority { return min(max(p, jobs.Low), jobs.Critical) }
