package obj

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/meshopt"
	"github.com/quarry/quarry/simd"
)

// smooth gives a normal to each corner that has none and is in a smoothing group:
// the mean of the group's faces at that vertex, weighted by their angles there.
func (m *model) smooth() {
	type shared struct{ position, group uint32 }
	numbers, given := map[shared]uint32{}, uint32(len(m.normals))
	bare := func(c corner) bool { return m.normals[c.normal] == simd.Vec3{} }
	var outline []simd.Vec3
	for _, e := range m.elements {
		corners := m.cornersOf(&e)
		if e.smoothing == 0 || e.topology != asset.Triangles || !slices.ContainsFunc(corners, bare) {
			continue
		}
		outline = m.outline(outline[:0], &e)
		normal, n := faceNormal(outline), len(outline)
		for i, c := range corners {
			if !bare(c) {
				continue
			}
			sum := given - 1 + numberOf(numbers, shared{c.position, e.smoothing})
			if corners[i].normal = sum; int(sum) == len(m.normals) {
				m.normals = append(m.normals, simd.Vec3{})
			}
			angle := meshopt.Angle(outline[(i+n-1)%n].Sub(outline[i]), outline[(i+1)%n].Sub(outline[i]))
			m.normals[sum] = m.normals[sum].Add(normal.Scale(angle))
		}
	}
	for i := given; int(i) < len(m.normals); i++ {
		m.normals[i] = m.normals[i].Normalize()
	}
}

// faceNormal returns the mean normal of a polygon, or zero if its area is zero or overflows.
func faceNormal(outline []simd.Vec3) simd.Vec3 {
	var sum simd.Vec3
	for i := 2; i < len(outline); i++ {
		sum = sum.Add(outline[i-1].Sub(outline[0]).Cross(outline[i].Sub(outline[0])))
	}
	if sum.Sub(sum) != (simd.Vec3{}) {
		return simd.Vec3{}
	}
	return sum.Normalize()
}
