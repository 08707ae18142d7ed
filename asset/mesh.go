package asset

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// Topology is what a submesh's indices describe. Strips, fans and loops are
// expanded on import.
type Topology uint32

// The topologies.
const (
	Triangles Topology = iota
	Lines
	Points
)

// Corners returns the indices in one primitive.
func (t Topology) Corners() int { return 3 - int(t) }

// A Mesh is interleaved vertices and their indices, as a GPU takes them, at one
// or more levels of detail. Its dependency n+1 is the material of submesh n, or
// a gap for the default material. Make one with [MeshData].
type Mesh struct {
	Base
	Bounds simd.Box    // of the vertices, without morphs or skinning
	Reach  simd.Box    // Bounds, widened for every morph at any weight from 0 to 1
	Sphere simd.Sphere // of the vertices
	Stride uint32      // bytes in a vertex

	// MorphWidth is the floats that a morph has for each vertex: 3 for a change of
	// position, 6 with one of the normal, 9 with one of the tangent too.
	MorphWidth uint32

	Attributes  Span[Attribute] // one is Position set 0, of width 3
	Submeshes   Span[Submesh]
	Levels      Span[MeshLevel] // full detail first
	Morphs      Span[Morph]
	JointBounds Span[simd.Box] // for each joint, the Reach of the vertices that it moves
	Variants    Span[MaterialVariant]
	Unweighted  Span[simd.Box] // with JointBounds, the Reach of the vertices that no joint moves, if there are any
}

// A Submesh is the primitives of a mesh that share a material.
type Submesh struct {
	Slot     Text // the name by which an instance overrides its material
	Topology Topology
}

// A MeshLevel is one level of detail. It shares no Part with another, and its
// ranges together have at most IndexCount indices.
type MeshLevel struct {
	Vertices    Part // VertexCount times the Stride
	Indices     Part // IndexCount times IndexSize; each is below VertexCount
	Deltas      Part // float32s: for each morph, MorphWidth for each vertex
	VertexCount uint32
	IndexCount  uint32
	IndexSize   uint32           // 2 or 4 bytes
	Error       float32          // how far the surface may be from full detail, in the mesh's units
	Ranges      Span[IndexRange] // one for each submesh
}

// An IndexRange is a run of a level's indices, counted in indices.
type IndexRange struct{ First, Count uint32 }

// A Morph is a morph target, or blend shape.
type Morph struct {
	Name   Text
	Weight float32 // what an instance starts with
}

// A MaterialVariant is the material of one submesh in a named look (KHR_materials_variants).
type MaterialVariant struct {
	Name     Text   // of the look
	Submesh  uint32 // a position among the submeshes, from 0
	Material Ref    // zero for the default
}

// Attribute returns the attribute with the given meaning, if the mesh has it.
func (m *Mesh) Attribute(tables []byte, semantic Semantic, set int) (Attribute, bool) {
	for _, a := range m.Attributes.In(tables) {
		if a.Semantic == semantic && int(a.Set) == set {
			return a, true
		}
	}
	return Attribute{}, false
}

// Index returns index i of the level, from the data of its Indices part.
func (l *MeshLevel) Index(indices []byte, i int) uint32 {
	if l.IndexSize == 2 {
		return uint32(raw.Slice[uint16](indices)[i])
	}
	return raw.Slice[uint32](indices)[i]
}

const maxStride = 2048

func (m *Mesh) check(shape Shape) error {
	t, r := shape.Tables, roomIn(shape.Tables)
	err := checkSpans("mesh", m.Attributes.Fits(t), m.Submeshes.Fits(t), m.Levels.Fits(t),
		m.Morphs.Fits(t), m.JointBounds.Fits(t), m.Variants.Fits(t), m.Unweighted.Fits(t))
	switch position, placed := m.Attribute(t, Position, 0); {
	case err != nil:
		return err
	case !placed || position.Width != 3 || m.Levels.Count == 0:
		return errors.New("the mesh has no positions")
	case m.Attributes.Count > m.Stride/4:
		return fmt.Errorf("%d attributes do not fit in a vertex of %d bytes", m.Attributes.Count, m.Stride)
	case m.Stride > maxStride || m.Stride%4 != 0 || m.MorphWidth > 9 || m.MorphWidth%3 != 0 || (m.MorphWidth == 0) != (m.Morphs.Count == 0):
		return fmt.Errorf("a mesh cannot have a stride of %d and %d morphs of width %d", m.Stride, m.Morphs.Count, m.MorphWidth)
	}
	for _, a := range m.Attributes.In(t) {
		if a.Semantic > Weights || a.Component > Uint8 || a.Width < 1 || a.Width > 4 || a.Offset%4 != 0 ||
			uint64(a.Offset)+uint64(int(a.Width)*a.Component.Size()) > uint64(m.Stride) {
			return fmt.Errorf("the %v attribute is malformed, or outside the vertex", a.Semantic)
		}
	}
	for _, s := range m.Submeshes.In(t) {
		if s.Topology > Points {
			return fmt.Errorf("unknown topology %d", s.Topology)
		}
		err = firstError(err, checkSpans("submesh", s.Slot.takes(r)))
	}
	for _, morph := range m.Morphs.In(t) {
		err = firstError(err, checkSpans("morph", morph.Name.takes(r)))
	}
	for _, v := range m.Variants.In(t) {
		err = firstError(err, checkSpans("variant", v.Name.takes(r), v.Submesh < m.Submeshes.Count), shape.CheckRef("variant", v.Material))
	}
	err = firstError(err, shape.CheckRef("material", Ref(m.Submeshes.Count)))
	taken := make([]bool, len(shape.PartSizes))
	for _, level := range m.Levels.In(t) {
		if err = firstError(err, m.checkLevel(&level, shape, r)); err != nil {
			return err
		}
		for _, p := range [...]Part{level.Vertices, level.Indices, level.Deltas} {
			if p != 0 && taken[p-1] {
				return fmt.Errorf("part %d is used twice, and each level of detail needs its own", p)
			} else if p != 0 {
				taken[p-1] = true
			}
		}
	}
	return nil
}

func (m *Mesh) checkLevel(l *MeshLevel, shape Shape, tables *room) error {
	if l.IndexSize != 2 && l.IndexSize != 4 {
		return fmt.Errorf("an index cannot have %d bytes", l.IndexSize)
	}
	if !l.Ranges.takes(tables) || l.Ranges.Count != m.Submeshes.Count {
		return errors.New("a level of detail lacks a range for each submesh")
	}
	submeshes, used := m.Submeshes.In(shape.Tables), uint64(0)
	for i, r := range l.Ranges.In(shape.Tables) {
		used += uint64(r.Count)
		if max(used, uint64(r.First)+uint64(r.Count)) > uint64(l.IndexCount) || r.Count%uint32(submeshes[i].Topology.Corners()) != 0 {
			return fmt.Errorf("submesh %d is not whole primitives of its own within the %d indices", i, l.IndexCount)
		}
	}
	if l.VertexCount == 0 && m.Levels.Count > 1 && m.Morphs.Count > 0 { // each would unpack to a stream, from no data
		return errors.New("a level of detail has morphs and no vertices")
	}
	deltas := uint64(l.VertexCount) * uint64(m.Morphs.Count)
	return firstError(
		shape.CheckPart("vertices", l.Vertices, int64(l.VertexCount)*int64(m.Stride)),
		shape.CheckPart("indices", l.Indices, int64(l.IndexCount)*int64(l.IndexSize)),
		shape.CheckPart("morphs", l.Deltas, int64(min(deltas, 1<<56))*int64(m.MorphWidth)*4))
}

func (m *Mesh) checkData(shape Shape, parts [][]byte) error {
	for _, l := range m.Levels.In(shape.Tables) {
		var highest uint32
		if indices := l.Indices.In(parts); l.IndexSize == 2 {
			highest = highestIndex(raw.Slice[uint16](indices))
		} else {
			highest = highestIndex(raw.Slice[uint32](indices))
		}
		if l.IndexCount > 0 && highest >= l.VertexCount {
			return fmt.Errorf("index %d is beyond the %d vertices", highest, l.VertexCount)
		}
	}
	return nil
}

// highestIndex keeps four maxima, which the CPU can work on at once.
func highestIndex[T uint16 | uint32](indices []T) uint32 {
	var a, b, c, d uint32
	for ; len(indices) >= 8; indices = indices[8:] {
		a = max(a, uint32(indices[0]), uint32(indices[4]))
		b = max(b, uint32(indices[1]), uint32(indices[5]))
		c = max(c, uint32(indices[2]), uint32(indices[6]))
		d = max(d, uint32(indices[3]), uint32(indices[7]))
	}
	for _, i := range indices {
		a = max(a, uint32(i))
	}
	return max(a, b, c, d)
}
