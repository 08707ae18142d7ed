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
	return g.setLocal(h, local.Position, local.Rotation, local.Scale)
}

// setLocal takes a transform in three pieces, which the compiler keeps in registers.
// A whole one would pass through the stack twice, and cost half as much again.
func (g *Graph) setLocal(h handle.Handle, p simd.Vec3, q simd.Quat, s simd.Vec3) bool {
	n := g.nodes.Get(h)
	if n == nil {
		return false
	}
	if n.place.staged() {
		g.stagedLocals.Items[n.place.position()] = simd.Transform{Position: p, Rotation: q, Scale: s}
		return true
	}
	t, i := g.tiles[n.place.tile()], n.place.index()
	b, lane := &t.locals[i/lanes], i%lanes
	b[0][lane], b[1][lane], b[2][lane] = p.X, p.Y, p.Z
	b[3][lane], b[4][lane], b[5][lane], b[6][lane] = q.X, q.Y, q.Z, q.W
	b[7][lane], b[8][lane], b[9][lane] = s.X, s.Y, s.Z
	g.markDirty(t, i)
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
