package db

import (
	"time"

	"github.com/quarry/quarry/internal/wiring"
)

// Update is the once-a-frame call. It publishes the loads that have finished,
// evicts down to the budget, runs the callbacks of requests, uploads to the GPU if there
// is one, poses what is animated, and updates the scene graph. It ends the life of all
// memory that was borrowed before it. It never waits for a load, and in a steady frame
// it allocates nothing. Only the owner may call it. After Close it does nothing.
func (d *DB) Update() {
	if d.closed { // only the owner sets it
		return
	}
	if d.events = d.events[:0]; d.overlay != nil {
		d.overlay.Update()
	}
	if d.chores.Load() {
		d.doChores()
	}
	if d.gpu != nil && !d.closed {
		d.gpu.eachFrame()
	}
	if trace := d.options.Jobs.Trace; trace != nil {
		defer func(start time.Time) { trace.Span("frame", "scene graph", "", start, time.Now()) }(time.Now())
	}
	if !d.closed { // a callback may have closed it
		d.animator.Update()
		d.graph.Update()
	}
}

func (d *DB) doChores() {
	start := time.Now()
	wiring.DropDestroyed(d.animator) // or what destroyed instances were playing would escape this eviction
	callbacks := d.publishAndEvict()
	d.refit()
	d.options.Jobs.Trace.Span("frame", "publish and evict", "", start, time.Now())
	for _, callback := range callbacks {
		callback()
	}
}

// publishAndEvict does the chores that need the lock, and returns the callbacks that are due.
func (d *DB) publishAndEvict() (callbacks []func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.publishAll(); d.outdated {
		d.cutCycles()
	}
	d.freeUnneeded()
	d.evict()
	d.freeUnneeded()
	d.passLitter()
	over := d.metrics.Bytes > d.metrics.Budget
	if over && !d.metrics.OverBudget {
		d.nextEvents = append(d.nextEvents, Event{Kind: OverBudget})
	}
	d.metrics.OverBudget = over
	d.events, d.nextEvents = d.nextEvents, d.events
	for _, r := range d.arrived {
		callbacks = r.complete(callbacks)
	}
	d.arrived = nil
	d.chores.Store(false)
	return callbacks
}

// Settle waits for every asset that has references, and makes each Ready or Failed. Only
// the owner may call it.
func (d *DB) Settle() {
	if !d.lock() {
		return
	}
	defer d.refit()
	defer d.mu.Unlock()
	d.publishAll()
	if d.metrics.Queued+d.inFlight == 0 {
		return
	}
	for _, e := range *d.entries.Load() {
		if e != nil {
			d.loadNow(e)
		}
	}
}
