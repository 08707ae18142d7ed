package db

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
)

// State is how far an asset's bulk data is from being usable.
type State uint32

// The states.
const (
	NotLoaded State = iota // found, and never asked for
	Loading
	Ready // usable, at some level of detail
	Failed
	Evicted // it was Ready, and loads again when it is next asked for
)

// String returns the state in lower case, as in "not loaded".
func (s State) String() string {
	if s > Evicted {
		return fmt.Sprintf("State(%d)", uint32(s))
	}
	return [...]string{"not loaded", "loading", "ready", "failed", "evicted"}[s]
}

// A Pool looks up the records of one type. It is one word, and meant to be copied. Make one with [View].
type Pool[T any] struct{ view pool.View[T] }

// Get returns the record that h leads to, or nil if h is zero, stale or of another type.
// The record is read-only, and valid until the next Update.
func (p Pool[T]) Get(h handle.Handle) *T { return p.view.Get(h) }

// View returns the fastest way from handles to the records of one type. Keep it
// for as long as the database is open. The type must be in the database's registry.
func View[T any](d *DB, t asset.Type[T]) Pool[T] {
	if info := d.registry.Info(t.ID()); info == nil || info.Name != t.Name() {
		panic(fmt.Sprintf("db: the type %s is not in Options.Registry", t.Name()))
	}
	return Pool[T]{pool.ViewOf[T](d.store, t.ID())}
}

// Get returns an asset's record, in any state, or nil if h is stale or of another type.
// It is read-only, and valid until the next Update. The type must be in the database's registry.
func Get[T any](d *DB, t asset.Type[T], h handle.Handle) *T { return View(d, t).Get(h) }

// Record is Get for code that handles every type alike: it returns the record's bytes,
// borrowed, or nil if h is stale.
func (d *DB) Record(h handle.Handle) []byte {
	if header := d.store.Header(h); header != nil {
		return d.store.Record(header)
	}
	return nil
}

// State returns an asset's state; for a stale handle that is NotLoaded. It is safe
// at any time.
func (d *DB) State(h handle.Handle) (s State) {
	d.with(h, func(e *entry) { s = e.state() })
	return s
}

// Identify returns an asset's ID and name, or the zero Dep if h is not an asset.
func (d *DB) Identify(h handle.Handle) asset.Dep {
	if e := d.entry(h); e != nil {
		return e.Dep
	}
	return asset.Dep{}
}

// Tables returns what the spans in an asset's record address, in any state, or nil if h is
// stale. It is borrowed.
func (d *DB) Tables(h handle.Handle) []byte {
	if e := d.entry(h); e != nil {
		return e.current.shape.Tables
	}
	return nil
}

// Parts returns an asset's bulk data, or nil unless it is Ready. It is also nil once the
// asset is on a [GPU] alone. What a pak stores uncompressed is used in place, in the mapping.
// The list and the data are borrowed.
func (d *DB) Parts(h handle.Handle) [][]byte {
	if e := d.entry(h); e != nil {
		return e.parts
	}
	return nil
}

// Part returns one of an asset's Parts, or nil if it has no such part in memory.
func (d *DB) Part(h handle.Handle, p asset.Part) []byte { return p.In(d.Parts(h)) }

// Dep returns the dependency that a Ref in an asset's record names, or zero.
func (d *DB) Dep(h handle.Handle, r asset.Ref) handle.Handle {
	if e := d.entry(h); e != nil && r != 0 && uint64(r) <= uint64(len(e.current.deps)) && e.current.deps[r-1] != nil {
		return e.current.deps[r-1].handle
	}
	return 0
}

// Revision returns a count that rises whenever an asset's content is replaced.
func (d *DB) Revision(h handle.Handle) uint32 {
	if e := d.entry(h); e != nil {
		return e.header.Revision
	}
	return 0
}

// Props returns a copy of an asset's custom properties. If h is not an asset the error is ErrStale.
func (d *DB) Props(h handle.Handle) (asset.Props, error) {
	switch e := d.entry(h); {
	case e == nil:
		return nil, ErrStale
	case e.runtime():
		return slices.Clone(e.current.props), nil
	default:
		return e.current.source.Props()
	}
}

// Draft returns a Ready asset as a draft. Its tables and parts are borrowed.
// If the asset is on a [GPU] alone, Draft waits while it reads a copy from the pak.
func (d *DB) Draft(h handle.Handle) (*asset.Draft, error) {
	props, err := d.Props(h)
	if err != nil {
		return nil, err
	}
	e := d.entry(h)
	if state := e.state(); state != Ready {
		return nil, fmt.Errorf("%v is %v", e.Dep, state)
	}
	if e.dropped {
		return e.resident.source.Draft()
	}
	v := e.current
	draft := &asset.Draft{
		Type: v.typeName, Version: v.number, Record: slices.Clone(v.record), Tables: v.shape.Tables,
		Parts: slices.Clone(e.parts), Deps: v.depList(), Props: props,
	}
	return draft.As(e.Dep), nil
}

func (v *version) depList() []asset.Dep {
	deps := make([]asset.Dep, len(v.deps))
	for i, dep := range v.deps {
		if dep != nil {
			deps[i] = dep.Dep
		}
	}
	return deps
}

// Usable returns h if that asset is Ready, and otherwise its type's placeholder:
// one for an asset that has failed, and another for one that is yet to come. A
// placeholder is always Ready. For a stale handle it returns zero.
func (d *DB) Usable(h handle.Handle) handle.Handle {
	header := d.store.Header(h)
	if header == nil {
		return 0
	}
	state := State(header.State())
	if state == Ready || isNode(header.Type) {
		return h
	}
	slot := &d.placeholders[2*int(header.Type)]
	if state == Failed {
		slot = &d.placeholders[2*int(header.Type)+1]
	}
	if slot.Load() == 0 {
		d.mu.Lock()
		defer d.mu.Unlock()
		if slot.Load() == 0 {
			slot.Store(uint64(d.newPlaceholder(d.registry.Info(header.Type), state == Failed)))
		}
	}
	return handle.Handle(slot.Load())
}
