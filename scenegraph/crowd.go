package scenegraph

import (
	"slices"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A Crowd sets many bindings of one graph, one after another. Instances of a scene that
// were spawned together lie side by side, in the lanes of the same blocks. Given their
// bindings in that order it writes eight at once, which is several times as fast.
//
// The zero Crowd is ready for use, by one goroutine at a time.
type Crowd struct {
	held   []*Binding       // one for each of the first lanes
	locals []simd.Transform // theirs

	// The arguments of the last Gather, and the binding's list that from was made of.
	to            []uint16
	from, pattern []uint32
	stride        int
}

// abreast is a binding's note that it was found to lie beside another, which spares comparing them again.
type abreast struct {
	resolves uint64 // how often this one has been resolved

	leader   *Binding // in lane 0
	leaderAt uint64   // its resolves then
	lane     int
}

// Set is b.Set(locals), but may hold a copy back until Flush. Do not edit or update the graph before that.
func (c *Crowd) Set(b *Binding, locals []simd.Transform) {
	if len(locals) != len(b.nodes) || !c.takes(b) {
		if c.Flush(); len(locals) != len(b.nodes) || !c.takes(b) {
			b.Set(locals)
			return
		}
	}
	if c.held, c.locals = append(c.held, b), append(c.locals, locals...); len(c.held) == lanes {
		c.setAbreast()
		c.release()
	}
}

// Flush sets what has been held back.
func (c *Crowd) Flush() {
	for lane, b := range c.held {
		b.Set(c.locals[lane*len(b.nodes):][:len(b.nodes)])
	}
	c.release()
}

func (c *Crowd) release() {
	clear(c.held)
	c.held, c.locals = c.held[:0], c.locals[:0]
}

// takes reports whether all of a binding's nodes are in the next lane, beside those that are held.
func (c *Crowd) takes(b *Binding) bool {
	lane := len(c.held)
	if lane == 0 {
		return b.looseTile() != nil && !slices.ContainsFunc(b.to, func(i uint16) bool { return i%lanes != 0 })
	}
	first := c.held[0]
	note := abreast{b.resolves, first, first.resolves, lane}
	if b.abreast == note {
		return true
	}
	if b.looseTile() != first.runs[0].tile || len(b.nodes) != len(first.nodes) || !sameBits(b.from, first.from) {
		return false
	}
	for k, i := range first.to {
		if b.to[k] != i+uint16(lane) {
			return false
		}
	}
	b.abreast = note
	return true
}

// looseTile returns the tile that holds all of a binding's nodes, unless they fill a block or may have left.
func (b *Binding) looseTile() *tile {
	if len(b.runs) == 1 {
		if run := &b.runs[0]; run.tile != nil && run.tile.version == run.version && run.blocks == 0 {
			return run.tile
		}
	}
	return nil
}

func sameBits[T any](a, b []T) bool { return string(raw.Bytes(a)) == string(raw.Bytes(b)) }

// setAbreast writes a whole block for each node of the first binding.
func (c *Crowd) setAbreast() {
	first := c.held[0]
	if len(first.nodes) != c.stride || !sameBits(first.from, c.pattern) {
		c.from, c.pattern, c.stride = c.from[:0], append(c.pattern[:0], first.from...), len(first.nodes)
		for _, position := range c.pattern {
			for lane := range lanes {
				c.from = append(c.from, uint32(lane*c.stride)+position)
			}
		}
	}
	c.to = c.to[:0]
	for _, i := range first.to {
		c.to = append(c.to, i/lanes)
	}
	run := boundRun{tile: first.runs[0].tile, blocks: len(c.to)}
	run.set(c.locals, c.from, c.to)
	if touched := first.runs[0].touched; run.tile.touched.Load()&touched != touched {
		first.graph.markTouched(run.tile, touched)
	}
}
