package scenegraph

import (
	"math"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/simd"
)

// boundsTable is the part of a Graph that holds what the tiles do not.
type boundsTable struct {
	unbounded []handle.Handle // nodes whose instances have changed
	skeletonTable
}

// drawColumns are what a tile gets with its first rigid mesh instance. They mean
// something only for the nodes that are drawn.
type drawColumns struct {
	reaches  []kernel.Boxes // around each node's meshes, in its own space
	inWorld  []kernel.Boxes // those boxes in the world, which the update computes along with the worlds
	clusters []kernel.Boxes // around each 64 of those, for culling to try first
	briefs   []brief
}

// A brief spares culling a look at a node, its children and their groups.
// The zero brief says nothing.
type brief struct {
	instance handle.Handle // set if the node has just one draw
	group    uint32        // of that
	unseen   bool
}

// blocksPerWord is the blocks of a cluster, whose nodes have one word of a bitset.
const blocksPerWord = wordBits / lanes

// needBounds has the next Update bound a node anew, even if nothing moves.
func (g *Graph) needBounds(n *node) {
	if n.place.staged() {
		g.staged.Items[n.place.position()].slot |= stagedDrawn
	} else {
		g.unbrief(n)
		g.unbounded = append(g.unbounded, n.self)
		g.touch()
	}
}

// briefOf returns a node's brief, or nil if it is not drawn in a tile.
func (g *Graph) briefOf(n *node) *brief {
	if !n.place.staged() {
		if t, i := g.tiles[n.place.tile()], n.place.index(); t.drawn.has(i) {
			return &t.briefs[i]
		}
	}
	return nil
}

// unbrief is for a node whose instances are about to change.
func (g *Graph) unbrief(n *node) {
	if b := g.briefOf(n); b != nil {
		*b = brief{}
	}
}

// rebriefAll is for a node that has been hidden or shown.
func (g *Graph) rebriefAll(n *node) {
	g.rebrief(n)
	for _, child := range g.slab.Handles(g.header(n).Children) {
		if m := g.meshInstances.Get(child); m != nil {
			g.briefMember(m)
		}
	}
}

func (g *Graph) rebrief(n *node) {
	if b := g.briefOf(n); b != nil {
		*b = g.newBrief(n)
	}
}

// newBrief speaks for a node's rigid instances.
func (g *Graph) newBrief(n *node) (b brief) {
	found := false
	for _, child := range g.slab.Handles(g.header(n).Children) {
		if m := g.rigid(child); m != nil {
			if found {
				return brief{unseen: b.unseen}
			}
			b, found = g.instanceBrief(m), true
		}
	}
	return b
}

func (g *Graph) instanceBrief(m *meshInstance) brief {
	if g.store.Live(m.node).Flags&unseen != 0 {
		return brief{unseen: true}
	}
	if groups := m.groups.In(g.slab); len(groups) == 1 {
		return brief{instance: m.self, group: groups[0]}
	}
	return brief{}
}

// rigid returns the mesh instance that a child is, unless it is skinned or something else.
func (g *Graph) rigid(child handle.Handle) *meshInstance {
	if m := g.meshInstances.Get(child); m != nil && !m.skinned {
		return m
	}
	return nil
}

// reach returns the box, in a node's own space, around its rigid instances.
func (g *Graph) reach(n *node) simd.Box {
	reach := simd.EmptyBox()
	for _, child := range g.slab.Handles(g.header(n).Children) {
		if m := g.rigid(child); m != nil {
			reach = reach.Union(g.meshes.Slot(m.mesh.Payload()).Reach)
		}
	}
	return reach
}

// measureNode stores the reach and the brief of a tile's node, and whether it has any reach.
func (g *Graph) measureNode(t *tile, i uint32) {
	n := g.nodes.Slot(t.slots[i])
	reach := g.reach(n)
	if reach.Empty() {
		t.drawn.remove(i)
		return
	}
	if t.boxMemory == nil {
		g.addDrawColumns(t)
	}
	t.drawn.add(i)
	t.reaches[i/lanes].Set(i, reach.Center(), reach.Extent())
	t.briefs[i] = g.newBrief(n)
}

func (g *Graph) addDrawColumns(t *tile) {
	carve := func(c *carver) {
		t.reaches, t.inWorld = cut[kernel.Boxes](c, len(t.plans)), cut[kernel.Boxes](c, len(t.plans))
		t.clusters, t.briefs = cut[kernel.Boxes](c, blocksFor((len(t.slots)+wordBits-1)/wordBits)), cut[brief](c, len(t.slots))
	}
	var measure carver
	carve(&measure)
	t.boxMemory = g.arena.Alloc(measure.used)
	carve(&carver{memory: t.boxMemory})
}

// measureTile measures the nodes of a new tile that were staged as drawn.
func (g *Graph) measureTile(t *tile) {
	for lo, hi := t.drawn.run(0); lo < tileSize; lo, hi = t.drawn.run(hi) {
		for i := lo; i < hi; i++ {
			g.measureNode(t, i)
		}
	}
}

// bound computes the world boxes of a run of blocks, and their clusters.
func (t *tile) bound(first, end int) { t.boundBy(t.worlds[t.base:], first, end) }

// boundBy is bound with a copy of the nodes' worlds.
func (t *tile) boundBy(worlds []kernel.Worlds, first, end int) {
	if t.boxMemory == nil {
		return
	}
	for word := first / blocksPerWord; word*blocksPerWord < end; word++ {
		if drawn, start := t.drawn.words[word], word*blocksPerWord; drawn != 0 {
			lo, hi, box := max(first, start), min(end, start+blocksPerWord), simd.EmptyBox()
			kernel.Bound(t.inWorld[lo:hi], t.reaches[lo:], worlds[lo:])
			kernel.Cluster(&box, t.inWorld[start:], drawn)
			setBox(t.clusters, uint32(word), box)
		}
	}
}

// setBox stores a box that is to hold others, so that it is culled only if they all would be.
// It grows by more than rounding can take, and an empty one is NaN, which no frustum holds.
func setBox(boxes []kernel.Boxes, i uint32, box simd.Box) {
	const margin, huge = 1e-6, math.MaxFloat32
	center, extent := box.Center(), box.Extent()
	size := max(center.X, -center.X) + max(center.Y, -center.Y) + max(center.Z, -center.Z) + extent.X + extent.Y + extent.Z
	switch {
	case box.Empty():
		center.X = float32(math.NaN())
	case size < huge:
		extent = extent.Add(simd.Vec3{X: margin * size, Y: margin * size, Z: margin * size})
	default:
		center, extent = simd.Vec3{}, simd.Vec3{X: huge, Y: huge, Z: huge}
	}
	boxes[i/lanes].Set(i, center, extent)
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
	if len(g.skeletons) > 0 {
		g.share(len(g.skeletons), grain, g.shareSkins)
	}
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
	case m.skinned:
		box = g.skinnedBounds(m)
	default:
		box = g.meshes.Slot(m.mesh.Payload()).Reach.Transform(g.World(m.node))
	}
	if size := box.Extent(); math.IsNaN(float64(size.X + size.Y + size.Z)) {
		return simd.EmptyBox()
	}
	return box
}
