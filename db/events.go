package db

import (
	"fmt"

	"github.com/quarry/quarry/handle"
)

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

// String returns the kind in lower case, as in "over budget".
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
// before it. The slice is read-only, and lasts until the next.
func (d *DB) Events() []Event { return d.events }

func (d *DB) emit(kind EventKind, e *entry) {
	if !e.hidden {
		d.nextEvents = append(d.nextEvents, Event{kind, e.handle})
		d.chores.Store(true)
	}
}
