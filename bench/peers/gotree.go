//go:build peers

package main

import (
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/simd"
)

// A goNode is a scene graph as Go programs usually have one.
type goNode struct {
	local    simd.Transform
	world    simd.Mat4
	parent   *goNode
	children []*goNode
}

// newGoTree returns the root, and then the tree's nodes.
func newGoTree(t shapes.Tree) (*goNode, []*goNode) {
	root, nodes := &goNode{world: simd.Identity().Affine().Mat4()}, make([]*goNode, len(t.Parents))
	for i, p := range t.Parents {
		parent := root
		if p >= 0 {
			parent = nodes[p]
		}
		nodes[i] = &goNode{local: t.Locals[i], parent: parent}
		parent.children = append(parent.children, nodes[i])
	}
	return root, nodes
}

// update recomputes the worlds below n.
func (n *goNode) update() {
	for _, child := range n.children {
		p, q, s := &child.local.Position, &child.local.Rotation, &child.local.Scale
		x2, y2, z2 := q.X+q.X, q.Y+q.Y, q.Z+q.Z
		local := simd.Mat4{
			(1 - q.Y*y2 - q.Z*z2) * s.X, (q.X*y2 + q.W*z2) * s.X, (q.X*z2 - q.W*y2) * s.X, 0,
			(q.X*y2 - q.W*z2) * s.Y, (1 - q.X*x2 - q.Z*z2) * s.Y, (q.Y*z2 + q.W*x2) * s.Y, 0,
			(q.X*z2 + q.W*y2) * s.Z, (q.Y*z2 - q.W*x2) * s.Z, (1 - q.X*x2 - q.Y*y2) * s.Z, 0,
			p.X, p.Y, p.Z, 1,
		}
		a, m := &n.world, &child.world
		for c := 0; c <= 12; c += 4 {
			x, y, z, w := local[c], local[c+1], local[c+2], local[c+3]
			m[c] = a[0]*x + a[4]*y + a[8]*z + a[12]*w
			m[c+1] = a[1]*x + a[5]*y + a[9]*z + a[13]*w
			m[c+2] = a[2]*x + a[6]*y + a[10]*z + a[14]*w
			m[c+3] = a[3]*x + a[7]*y + a[11]*z + a[15]*w
		}
		if len(child.children) > 0 {
			child.update()
		}
	}
}
