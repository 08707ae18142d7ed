package obj

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// A model is the contents of an OBJ file. Its indices count from 1, as the
// file's do, and 0 means none; so the vertex lists start with a zero entry.
type model struct {
	positions []simd.Vec3
	colors    [][4]float32 // nil, or one for each position
	uvs       [][2]float32
	normals   []simd.Vec3

	corners   []corner
	elements  []element
	nodes     []node      // those that hold something, parents first
	materials []string    // the names that elements use, in order of first use
	libraries []statement // the mtllib lines
}

type corner struct{ position, uv, normal uint32 }

// An element is a face, a line through several corners, or a set of points.
type element struct {
	topology     asset.Topology
	first, count uint32 // of corners
	material     uint32
	smoothing    uint32 // the group, or 0
	line         int
}

// A node is an object or a group.
type node struct {
	name     string
	parent   uint32
	elements []uint32 // positions in model.elements
}

func (m *model) cornersOf(e *element) []corner { return m.corners[e.first:][:e.count] }

// outlineOf appends the positions of e's corners to dst.
func (m *model) outlineOf(dst []simd.Vec3, e *element) []simd.Vec3 {
	for _, c := range m.cornersOf(e) {
		dst = append(dst, m.positions[c.position])
	}
	return dst
}
