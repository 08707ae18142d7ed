package scenegraph

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/pool"
	"github.com/quarry/quarry/simd"
)

// drawables is the part of a Graph that lists mesh instances for culling.
type drawables struct {
	all       []handle.Handle
	boxes     []kernel.Boxes // their world bounds
	skinned   []handle.Handle
	unbounded []handle.Handle // instances that need new bounds, even if nothing moves

	groups      []group
	groupIDs    map[groupKey]uint32
	spareGroups []uint32

	shareSkins func(lo, hi int)
}

// A group is all the uses of one submesh with one material.
type group struct {
	groupKey
	uses int
}

type groupKey struct {
	mesh, material handle.Handle
	submesh        int
}

func (g *Graph) addDrawable(m *meshInstance) {
	m.drawable = uint32(len(g.all))
	if g.all = append(g.all, m.self); len(g.boxes) < blocksFor(len(g.all)) {
		g.boxes = append(g.boxes, kernel.Boxes{})
	}
	g.setBounds(m, simd.EmptyBox())
}

func (g *Graph) removeDrawable(m *meshInstance) {
	g.ungroup(m)
	g.setSkinned(m, false)
	last := g.meshInstances.Slot(g.all[len(g.all)-1].Payload())
	center, extent := g.boxes[last.drawable/lanes].Get(last.drawable)
	last.drawable, g.all[m.drawable] = m.drawable, last.self
	g.boxes[last.drawable/lanes].Set(last.drawable, center, extent)
	g.all = g.all[:len(g.all)-1]
	g.boxes = g.boxes[:blocksFor(len(g.all))]
}

func (g *Graph) setSkinned(m *meshInstance, skinned bool) {
	switch {
	case skinned && m.skinned == 0:
		g.skinned = append(g.skinned, m.self)
		m.skinned = uint32(len(g.skinned))
	case !skinned && m.skinned != 0:
		last := g.skinned[len(g.skinned)-1]
		g.skinned[m.skinned-1], g.meshInstances.Slot(last.Payload()).skinned = last, m.skinned
		g.skinned, m.skinned = g.skinned[:len(g.skinned)-1], 0
	}
}

// regroup files each submesh of an instance under its mesh and material.
func (g *Graph) regroup(m *meshInstance) {
	ids := pool.NewList[uint32](g.slab, int(g.meshes.Slot(m.mesh.Payload()).Submeshes.Count))
	for submesh := range ids.In(g.slab) {
		key := groupKey{m.mesh, g.material(m, submesh), submesh}
		id, known := g.groupIDs[key]
		if !known {
			if last := len(g.spareGroups) - 1; last >= 0 {
				id, g.spareGroups = g.spareGroups[last], g.spareGroups[:last]
			} else {
				id, g.groups = uint32(len(g.groups)), append(g.groups, group{})
			}
			g.groupIDs[key], g.groups[id].groupKey = id, key
		}
		g.groups[id].uses++
		ids.In(g.slab)[submesh] = id
	}
	g.ungroup(m)
	m.groups = ids
}

func (g *Graph) ungroup(m *meshInstance) {
	for _, id := range m.groups.In(g.slab) {
		if g.groups[id].uses--; g.groups[id].uses == 0 {
			delete(g.groupIDs, g.groups[id].groupKey)
			g.spareGroups = append(g.spareGroups, id)
		}
	}
	m.groups.Free(g.slab)
	m.groups = 0
}

// needBounds has the next Update bound an instance. A staged node is about to move anyway.
func (g *Graph) needBounds(m *meshInstance) {
	if !g.node(m.node).place.staged() {
		g.unbounded = append(g.unbounded, m.self)
		g.touch()
	}
}

// boundMoved bounds the rigid instances of a tile's moved nodes.
func (g *Graph) boundMoved(t *tile) {
	for words := t.moved.used & t.drawn.used; words != 0; words &= words - 1 {
		word := uint32(bits.TrailingZeros64(words))
		for set := t.moved.words[word] & t.drawn.words[word]; set != 0; set &= set - 1 {
			i := word*wordBits + uint32(bits.TrailingZeros64(set))
			var world simd.Affine
			t.world(i, &world)
			n, drawn := g.nodes.Slot(t.slots[i]), false
			for _, child := range g.slab.Handles(g.header(n).Children) {
				if m := g.meshInstances.Get(child); m != nil {
					if drawn = true; m.skin == 0 {
						g.setBounds(m, g.meshes.Slot(m.mesh.Payload()).Reach.Transform(world))
					}
				}
			}
			if !drawn {
				g.setDrawn(n, false)
			}
		}
	}
}

// updateBounds bounds the instances that boundMoved does not, once all worlds are known.
func (g *Graph) updateBounds() {
	for _, h := range g.unbounded {
		if m := g.meshInstances.Get(h); m != nil {
			g.bound(m)
		}
	}
	g.unbounded = g.unbounded[:0]
	const grain = 64
	if len(g.skinned) > 0 {
		g.share(len(g.skinned), grain, g.shareSkins)
	}
}

func (g *Graph) boundSkins(lo, hi int) {
	stirred := func(h handle.Handle) bool { return g.HasMoved(h) || !g.Has(h) }
	for _, h := range g.skinned[lo:hi] {
		if m := g.meshInstances.Slot(h.Payload()); g.HasMoved(m.node) || slices.ContainsFunc(m.joints.In(g.slab), stirred) {
			g.bound(m)
		}
	}
}

func (g *Graph) bound(m *meshInstance) {
	if mesh := g.meshes.Slot(m.mesh.Payload()); g.deforms(m) {
		g.setBounds(m, g.skinnedBounds(m, mesh))
	} else {
		g.setBounds(m, mesh.Reach.Transform(g.World(m.node)))
	}
}

// deforms reports whether an instance has both a skin and vertices that follow one.
func (g *Graph) deforms(m *meshInstance) bool {
	return m.skin != 0 && g.meshes.Slot(m.mesh.Payload()).JointBounds.Count > 0
}

// setBounds stores an empty box as NaN, which no frustum holds.
func (g *Graph) setBounds(m *meshInstance, box simd.Box) {
	center := box.Center()
	if box.Empty() {
		center.X = float32(math.NaN())
	}
	g.boxes[m.drawable/lanes].Set(m.drawable, center, box.Extent())
}

// Bounds returns, as of the last Update, the world box of a mesh instance, or of
// all those at and below a transform, hidden ones too. It allows for skinning and morphs.
func (g *Graph) Bounds(h handle.Handle) simd.Box {
	bounds := simd.EmptyBox()
	include := func(h handle.Handle) {
		if m := g.meshInstances.Get(h); m != nil {
			if center, extent := g.boxes[m.drawable/lanes].Get(m.drawable); center == center && extent == extent { //nolint:gocritic,staticcheck // a test for NaN
				bounds = bounds.Union(simd.Box{Min: center.Sub(extent), Max: center.Add(extent)})
			}
		}
	}
	include(h)
	for n := range g.Walk(h) {
		for child := range g.Children(n) {
			include(child)
		}
	}
	return bounds
}
