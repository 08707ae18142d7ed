package scenegraph

import (
	"math"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A tile that has rigid mesh instances gets two more columns: the box around each
// node's meshes, and that box in the world, which the update computes along with the
// worlds. A skinned instance follows joints in any tile, so it is bounded afterwards.

// boundsTable is the part of a Graph that holds what the tiles do not.
type boundsTable struct {
	unbounded []handle.Handle // nodes whose instances have changed

	skinned    []handle.Handle
	skinBoxes  []kernel.Boxes
	shareSkins func(lo, hi int)
}

// needBounds has the next Update bound a node anew, even if nothing moves.
func (g *Graph) needBounds(n *node) {
	if n.place.staged() {
		g.staged.Items[n.place.position()].slot |= stagedDrawn
	} else {
		g.unbounded = append(g.unbounded, n.self)
		g.touch()
	}
}

// reach returns the box, in a node's own space, around its rigid instances.
func (g *Graph) reach(n *node) simd.Box {
	reach := simd.EmptyBox()
	for _, child := range g.slab.Handles(g.header(n).Children) {
		if m := g.meshInstances.Get(child); m != nil && m.skinned == 0 {
			reach = reach.Union(g.meshes.Slot(m.mesh.Payload()).Reach)
		}
	}
	return reach
}

// measureNode stores the reach of a tile's node, and whether it has any.
func (g *Graph) measureNode(t *tile, i uint32) {
	reach := g.reach(g.nodes.Slot(t.slots[i]))
	if reach.Empty() {
		t.drawn.remove(i)
		return
	}
	if blocks := len(t.plans); t.boxes == nil {
		t.boxMemory = g.arena.Alloc(2 * blocks * raw.Size[kernel.Boxes]())
		columns := raw.Slice[kernel.Boxes](t.boxMemory)
		t.reaches, t.boxes = columns[:blocks], columns[blocks:]
	}
	t.drawn.add(i)
	t.reaches[i/lanes].Set(i, reach.Center(), reach.Extent())
}

// measureTile measures the nodes of a new tile that were staged as drawn.
func (g *Graph) measureTile(t *tile) {
	for lo, hi := t.drawn.run(0); lo < tileSize; lo, hi = t.drawn.run(hi) {
		for i := lo; i < hi; i++ {
			g.measureNode(t, i)
		}
	}
}

// bound computes the world boxes of a run of blocks.
func (t *tile) bound(first, end int) {
	if t.boxes != nil {
		kernel.Bound(t.boxes[first:end], t.reaches[first:], t.worlds[int(t.base)+first:])
	}
}

// updateBounds bounds what the tiles' own updates have not, once all worlds are known.
func (g *Graph) updateBounds() {
	for _, h := range g.unbounded {
		if n := g.nodes.Get(h); n != nil {
			t, i := g.tiles[n.place.tile()], n.place.index()
			g.measureNode(t, i)
			t.bound(int(i/lanes), int(i/lanes)+1)
		}
	}
	g.unbounded = g.unbounded[:0]
	const grain = 64
	if len(g.skinned) > 0 {
		g.share(len(g.skinned), grain, g.shareSkins)
	}
}

// setSkinned puts an instance on the list of skinned ones, as yet unbounded, or takes it off.
func (g *Graph) setSkinned(m *meshInstance, skinned bool) {
	if m.skinned != 0 {
		i, end := m.skinned-1, uint32(len(g.skinned)-1)
		center, extent := g.skinBoxes[end/lanes].Get(end)
		g.skinBoxes[i/lanes].Set(i, center, extent)
		g.skinned[i] = g.skinned[end]
		g.meshInstances.Slot(g.skinned[i].Payload()).skinned = i + 1
		g.skinned, m.skinned = g.skinned[:end], 0
	}
	if skinned {
		g.skinned = append(g.skinned, m.self)
		m.skinned, m.bounded = uint32(len(g.skinned)), 0
		g.touch()
	}
	if g.skinBoxes = resize(g.skinBoxes, blocksFor(len(g.skinned))); skinned {
		g.setSkinBox(m, simd.EmptyBox())
	}
}

func (g *Graph) boundSkins(lo, hi int) {
	stirred := func(h handle.Handle) bool { return g.HasMoved(h) || !g.Has(h) }
	for _, h := range g.skinned[lo:hi] {
		if m := g.meshInstances.Slot(h.Payload()); m.bounded == 0 || g.HasMoved(m.node) || slices.ContainsFunc(m.joints.In(g.slab), stirred) {
			g.setSkinBox(m, g.skinnedBounds(m))
			m.bounded = 1
		}
	}
}

// setSkinBox stores an empty box as NaN, which no frustum holds.
func (g *Graph) setSkinBox(m *meshInstance, box simd.Box) {
	center := box.Center()
	if box.Empty() {
		center.X = float32(math.NaN())
	}
	g.skinBoxes[(m.skinned-1)/lanes].Set(m.skinned-1, center, box.Extent())
}

// Bounds returns the box, under World, of a mesh instance, or of all those at and
// below a transform, hidden ones too. It allows for skinning and morphs, and leaves
// out what is not a number.
func (g *Graph) Bounds(h handle.Handle) simd.Box {
	bounds := g.instanceBounds(h)
	for n := range g.Walk(h) {
		for child := range g.Children(n) {
			bounds = bounds.Union(g.instanceBounds(child))
		}
	}
	return bounds
}

func (g *Graph) instanceBounds(h handle.Handle) (box simd.Box) {
	switch m := g.meshInstances.Get(h); {
	case m == nil:
		return simd.EmptyBox()
	case m.skinned != 0:
		box = g.skinnedBounds(m)
	default:
		box = g.meshes.Slot(m.mesh.Payload()).Reach.Transform(g.World(m.node))
	}
	if size := box.Extent(); math.IsNaN(float64(size.X + size.Y + size.Z)) {
		return simd.EmptyBox()
	}
	return box
}
