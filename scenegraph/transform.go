package scenegraph

import (
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// Local returns a node's position, rotation and scale relative to its parent.
func (g *Graph) Local(h handle.Handle) simd.Transform {
	if n := g.nodes.Get(h); n != nil {
		return g.local(n)
	}
	return simd.Transform{}
}

func (g *Graph) local(n *node) simd.Transform {
	if n.place.staged() {
		return g.stagedLocals.Items[n.place.position()]
	}
	i := n.place.index()
	return g.tiles[n.place.tile()].locals[i/lanes].Get(i)
}

// SetLocal places a node in its parent, as of the next Update, and reports
// whether h is a live transform. The rotation must be a unit quaternion.
// For many nodes each frame, a [Binding] is faster.
func (g *Graph) SetLocal(h handle.Handle, local simd.Transform) bool {
	return g.setLocal(h, &local) // inlined, this spares the local a trip through ten registers
}

func (g *Graph) setLocal(h handle.Handle, local *simd.Transform) bool {
	n := g.nodes.Get(h)
	if n == nil {
		return false
	}
	if n.place.staged() {
		g.stagedLocals.Items[n.place.position()] = *local
		return true
	}
	// Some processors hold every load back until earlier stores have their addresses,
	// so the way to those addresses is short, and is taken before any store.
	t, in, i := g.tiles[n.place.tile()], &g.inputs[n.place.tile()], n.place.index()
	block, dirty := &in.locals[i/lanes], &in.dirty[i]
	*dirty = 1
	block.SetFront(i, local)
	block.SetBack(i, local)
	if bit := uint64(1) << (i / wordBits); t.touched.Load()&bit == 0 {
		g.markTouched(t, bit)
	}
	return true
}

// World returns a node's world matrix as of the last Update. For a node that has
// been made or reparented since, it is CurrentWorld.
func (g *Graph) World(h handle.Handle) (world simd.Affine) {
	if n := g.nodes.Get(h); n != nil {
		g.world(n, &world)
	}
	return world
}

func (g *Graph) world(n *node, m *simd.Affine) {
	if n.place.staged() {
		*m = g.currentWorld(n)
		return
	}
	g.tiles[n.place.tile()].world(n.place.index(), m)
}

// CurrentWorld returns the world matrix that the next Update would give a node,
// to within rounding. If anything has changed it multiplies the locals of all
// the node's ancestors, so it must not overlap their being set.
func (g *Graph) CurrentWorld(h handle.Handle) simd.Affine {
	n := g.nodes.Get(h)
	if n == nil || !g.changed.Load() {
		return g.World(h)
	}
	return g.currentWorld(n)
}

func (g *Graph) currentWorld(n *node) simd.Affine {
	world := g.local(n).Affine()
	for n.parent != 0 {
		n = g.nodes.Slot(n.parent)
		world = g.local(n).Affine().Mul(world)
	}
	return world
}

// Matrices appends the World of each node to dst, as a column-major 4×4.
func (g *Graph) Matrices(dst []simd.Mat4, nodes []handle.Handle) []simd.Mat4 {
	for _, h := range nodes {
		dst = append(dst, g.World(h).Mat4())
	}
	return dst
}
