package obj

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/internal/polygon"
	"github.com/quarry/quarry/simd"
)

// smooth gives a normal to each corner that has none and is in a smoothing group:
// the mean of the group's faces at that vertex, weighted by their angles there.
func (m *model) smooth() {
	type shared struct{ position, group uint32 }
	numbers, given := map[shared]uint32{}, uint32(len(m.normals))
	bare := func(c corner) bool { return m.normals[c.normal] == simd.Vec3{} }
	var outline, shares []simd.Vec3
	for _, e := range m.elements {
		corners := m.cornersOf(&e)
		if e.smoothing == 0 || e.topology != asset.Triangles || !slices.ContainsFunc(corners, bare) {
			continue
		}
		outline = m.outlineOf(outline[:0], &e)
		shares = polygon.AppendShares(shares[:0], outline)
		for i, c := range corners {
			if !bare(c) {
				continue
			}
			sum := given - 1 + numberOf(numbers, shared{c.position, e.smoothing})
			if corners[i].normal = sum; int(sum) == len(m.normals) {
				m.normals = append(m.normals, simd.Vec3{})
			}
			m.normals[sum] = m.normals[sum].Add(shares[i])
		}
	}
	for i := given; int(i) < len(m.normals); i++ {
		m.normals[i] = m.normals[i].Normalize()
	}
}
