// Package stock holds cooked assets outside any pak on disk, and the changes to a set of them.
package stock

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// Locals are the new places of some nodes of one scene.
type Locals = map[asset.Key]simd.Transform

// Changes are what has happened to a set of assets, with nothing that a later change has
// made void. The zero value has none.
type Changes struct {
	Assets map[handle.ID]pak.Entry // the zero Entry for one that is dropped
	Moves  map[handle.ID]Locals    // by scene, and later than its element of Assets
}

// Empty reports whether nothing has happened.
func (c *Changes) Empty() bool { return len(c.Assets)+len(c.Moves) == 0 }

// Put adds or replaces an asset, and forgets its moves.
func (c *Changes) Put(e pak.Entry) { c.set(e.Dep().ID, e) }

// Drop takes away an asset and its moves.
func (c *Changes) Drop(id handle.ID) { c.set(id, pak.Entry{}) }

func (c *Changes) set(id handle.ID, e pak.Entry) {
	if c.Assets == nil {
		c.Assets = map[handle.ID]pak.Entry{}
	}
	c.Assets[id] = e
	delete(c.Moves, id)
}

// Find returns an asset, unless it is unknown or dropped.
func (c *Changes) Find(id handle.ID) (pak.Entry, bool) {
	e := c.Assets[id]
	return e, e.Pak() != nil
}

// Move gives nodes of a scene new locals.
func (c *Changes) Move(scene handle.ID, locals Locals) {
	if len(locals) == 0 {
		return
	}
	if c.Moves == nil {
		c.Moves = map[handle.ID]Locals{}
	}
	if c.Moves[scene] == nil {
		c.Moves[scene] = Locals{}
	}
	maps.Copy(c.Moves[scene], locals)
}

// Add follows c with later changes, of which it keeps no map.
func (c *Changes) Add(later Changes) {
	for id, e := range later.Assets {
		c.set(id, e)
	}
	for scene, locals := range later.Moves {
		c.Move(scene, locals)
	}
}

// Has reports whether anything has happened to an asset.
func (c *Changes) Has(id handle.ID) bool {
	_, known := c.Assets[id]
	return known || c.Moves[id] != nil
}

// IDs yields each asset that anything has happened to, once.
func (c *Changes) IDs() iter.Seq[handle.ID] {
	return func(yield func(handle.ID) bool) {
		for id := range c.Assets {
			if !yield(id) {
				return
			}
		}
		for id := range c.Moves {
			if _, known := c.Assets[id]; !known && !yield(id) {
				return
			}
		}
	}
}

// Apply is Add for changes that stand for a state, in which a drop leaves no trace.
func (c *Changes) Apply(later Changes) {
	c.Add(later)
	for id, e := range later.Assets {
		if e.Pak() == nil {
			delete(c.Assets, id)
		}
	}
}

// Take returns the changes, and leaves none.
func (c *Changes) Take() (taken Changes) {
	taken, *c = *c, Changes{}
	return taken
}

// CheckLocal returns an error unless a node can have a local.
func CheckLocal(local simd.Transform) error {
	for _, x := range raw.Slice[float32](raw.Of(&local)) {
		if math.IsNaN(float64(x - x)) {
			return fmt.Errorf("its transform has %g, which is not a finite number", x)
		}
	}
	if local.Rotation == (simd.Quat{}) {
		return errors.New("its rotation is all zeros: start from simd.Identity")
	}
	return nil
}
