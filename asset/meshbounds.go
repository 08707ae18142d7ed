package asset

import (
	"math"

	"github.com/quarry/quarry/simd"
)

// measure sets the mesh's bounding volumes.
func (g *Geometry) measure(d *Draft, mesh *Mesh) {
	positions := g.Positions()
	reach := make([]simd.Box, len(positions))
	mesh.Bounds, mesh.Reach = simd.EmptyBox(), simd.EmptyBox()
	for v, p := range positions {
		reach[v] = simd.Box{Min: p, Max: p}
		mesh.Bounds = mesh.Bounds.Include(p)
	}
	for _, s := range g.Streams {
		if s.Morph > 0 && s.Semantic == Position {
			for v, delta := range s.vectors() {
				reach[v].Min = reach[v].Min.Add(delta.Min(simd.Vec3{}))
				reach[v].Max = reach[v].Max.Add(delta.Max(simd.Vec3{}))
			}
		}
	}
	mesh.Sphere.Center = mesh.Bounds.Center()
	for v, p := range positions {
		mesh.Reach = mesh.Reach.Union(reach[v])
		mesh.Sphere.Radius = max(mesh.Sphere.Radius, p.Sub(mesh.Sphere.Center).Length())
	}
	joints, unweighted := g.jointBounds(reach)
	if mesh.JointBounds = Append(&d.Tables, joints); len(joints) > 0 && !unweighted.Empty() {
		mesh.Unweighted = Append(&d.Tables, []simd.Box{unweighted})
	}
}

// jointBounds returns a box for each joint, and one for the vertices that have none.
// A skinned vertex is an average of where its joints would take it, so the boxes of
// the posed joints hold it.
func (g *Geometry) jointBounds(reach []simd.Box) (boxes []simd.Box, unweighted simd.Box) {
	weighted := make([]bool, len(reach))
	for set := 0; ; set++ {
		joints, weights := g.Stream(Joints, set), g.Stream(Weights, set)
		if joints == nil || weights == nil || joints.Width != weights.Width {
			break
		}
		for i, weight := range weights.Values {
			if weight == 0 {
				continue
			}
			joint := int(nearest(joints.Values[i], 0, math.MaxUint16))
			for len(boxes) <= joint {
				boxes = append(boxes, simd.EmptyBox())
			}
			boxes[joint] = boxes[joint].Union(reach[i/weights.Width])
			weighted[i/weights.Width] = true
		}
	}
	unweighted = simd.EmptyBox()
	for v, box := range reach {
		if !weighted[v] {
			unweighted = unweighted.Union(box)
		}
	}
	return boxes, unweighted
}
