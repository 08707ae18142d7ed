// Package overlay lays changing sets of assets over a database. Changes arrive on any
// goroutine, and are shown together, on the owner's.
package overlay

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// A Supplier gets assets on demand. It hands them to Receive before it returns.
type Supplier interface {
	// Want returns why an asset's file is no good: an [fs.ErrNotExist] if there is none.
	Want(asset.Dep) error
	WantFolder(folder string)
}

// A Layer is one origin of assets. A later one hides an earlier.
type Layer int

// The layers.
const (
	Cooked Layer = iota // from source files, saved or not
	Linked              // from other programs
	Moved               // the moves of this program that no cooked scene has yet
)

// An Overlay is a [wiring.Overlay].
type Overlay struct {
	db       *db.DB
	supplier Supplier
	update   func()
	waiting  atomic.Bool

	mu     sync.Mutex
	layers [Moved + 1]layer

	failing []handle.ID // only the owner uses it
}

type layer struct {
	shown, pending stock.Changes
	names          map[string]handle.ID // by folded name; the asset may have gone or been renamed since
}

// New returns an empty overlay for d, which is to call update in each of its own.
func New(d *db.DB, s Supplier, update func()) *Overlay {
	o := &Overlay{db: d, supplier: s, update: update}
	for i := range o.layers {
		o.layers[i].names = map[string]handle.ID{}
	}
	return o
}

// Receive takes changes for the next Show. An asset that is new can be found at once.
func (o *Overlay) Receive(l Layer, c stock.Changes) {
	if c.Empty() {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.layers[l].pending.Add(c)
	for id := range c.Assets {
		if e, ok := c.Find(id); ok {
			o.layers[l].names[names.Fold(e.Dep().Name)] = id
		}
	}
	o.waiting.Store(true)
}

// Unlist takes away the names of assets whose file is gone. What refers to them still finds them.
func (o *Overlay) Unlist(assets []pak.Entry) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, e := range assets {
		delete(o.layers[Cooked].names, names.Fold(e.Dep().Name))
	}
}

// FindID is [wiring.Overlay]'s.
func (o *Overlay) FindID(id handle.ID) (pak.Entry, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.find(id)
}

func (o *Overlay) find(id handle.ID) (pak.Entry, bool) {
	for i := range slices.Backward(o.layers[:]) {
		if e, ok := o.layers[i].shown.Find(id); ok {
			return e, true
		}
	}
	for i := range slices.Backward(o.layers[:]) {
		if e, ok := o.layers[i].pending.Find(id); ok {
			moves := o.layers[i].shown.Moves[id]
			o.layers[i].shown.Put(e) // so that it stays the same until a Show
			o.layers[i].shown.Move(id, moves)
			return e, true
		}
	}
	return pak.Entry{}, false
}

func (o *Overlay) named(name string) (asset.Dep, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if e, ok := o.called(names.Fold(name)); ok {
		return e.Dep(), true
	}
	return asset.Dep{}, false
}

func (o *Overlay) called(folded string) (pak.Entry, bool) {
	for i := range slices.Backward(o.layers[:]) {
		if id, known := o.layers[i].names[folded]; known {
			if e, ok := o.find(id); ok {
				return e, true
			}
		}
	}
	return pak.Entry{}, false
}

// Demand is [wiring.Overlay]'s.
func (o *Overlay) Demand(dep asset.Dep) error {
	if _, ok := o.FindID(dep.ID); ok {
		return nil
	}
	if err := o.supplier.Want(dep); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Find is [wiring.Overlay]'s.
func (o *Overlay) Find(name string) (asset.Dep, bool) {
	if dep, ok := o.named(name); ok {
		return dep, true
	}
	if _, err := handle.ParseID(name); err == nil || name == "" {
		return asset.Dep{}, false
	}
	err := o.supplier.Want(asset.Named(name))
	if dep, ok := o.named(name); ok {
		return dep, true
	}
	return asset.Named(name), err != nil && !errors.Is(err, fs.ErrNotExist)
}

// Entries is [wiring.Overlay]'s.
func (o *Overlay) Entries(folder string) []pak.Entry {
	o.supplier.WantFolder(folder)
	o.mu.Lock()
	defer o.mu.Unlock()
	prefix, found := names.FolderPrefix(folder), map[handle.ID]pak.Entry{}
	for i := range o.layers {
		for name := range o.layers[i].names {
			if !strings.HasPrefix(name, prefix) {
				continue
			}
			if e, ok := o.called(name); ok && names.Fold(e.Dep().Name) == name {
				found[e.Dep().ID] = e
			}
		}
	}
	return slices.Collect(maps.Values(found))
}

// Update is [wiring.Overlay]'s.
func (o *Overlay) Update() { o.update() }
