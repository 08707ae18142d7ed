package db

import (
	"fmt"
	"time"

	"github.com/quarry/quarry/handle"
)

// Update is the once-a-frame call. It publishes the loads that have finished,
// evicts down to the budget, runs the callbacks of requests, uploads to the GPU if there
// is one, poses what is animated, and updates the scene graph. It ends the life of all
// memory that was borrowed before it. It never waits for a load, and in a steady frame
// it allocates nothing.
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

// An EventKind is something that happened to the database.
type EventKind uint8

// The kinds of event.
const (
	AssetLoaded   EventKind = iota + 1
	AssetReloaded           // it was Ready, and now has new data
	AssetFailed             // Info has the error; after a failed reload or upload it is still Ready
	AssetEvicted            // its data is gone; so is its handle, if no pak has it
	OverBudget              // the assets that have references no longer fit the budget

	DetailLowered  // a budget now costs detail; GPU.Stats says which
	DetailRestored // all detail is allowed again
	OverGPUBudget  // even the least detail exceeds the GPU memory or the triangles
	DeviceLost     // nothing can be drawn until GPU.Recover
)

func (k EventKind) String() string {
	if k < AssetLoaded || k > DeviceLost {
		return fmt.Sprintf("EventKind(%d)", uint8(k))
	}
	return [...]string{
		"loaded", "reloaded", "failed", "evicted", "over budget",
		"detail lowered", "detail restored", "over GPU budget", "device lost",
	}[k-AssetLoaded]
}

// An Event tells an engine what to upload, replace or free.
type Event struct {
	Kind  EventKind
	Asset handle.Handle // zero for OverBudget and the kinds after it
}

// Events returns, in order, what happened in the last Update and since the one
// before it. The slice lasts until the next.
func (d *DB) Events() []Event { return d.events }

func (d *DB) emit(kind EventKind, e *entry) {
	if !e.hidden {
		d.nextEvents = append(d.nextEvents, Event{kind, e.handle})
		d.chores.Store(true)
	}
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
