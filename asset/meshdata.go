package asset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// MeshData is a mesh in the form that is easy to make and to change.
type MeshData struct {
	Submeshes []SubmeshData
	Morphs    []MorphData
	Levels    []Geometry // full detail first; all have the same streams in the same order
}

// SubmeshData describes a [Submesh].
type SubmeshData struct {
	Slot     string
	Material Dep // zero for the default material
	Topology Topology
	Variants []VariantData
}

// VariantData describes a [MaterialVariant].
type VariantData struct {
	Name     string
	Material Dep
}

// MorphData describes a [Morph]. Its deltas are streams.
type MorphData struct {
	Name   string
	Weight float32
}

// Geometry is the vertices and indices of one level of detail.
type Geometry struct {
	Streams []Stream   // one is Position set 0, of width 3
	Indices [][]uint32 // a list for each submesh
	Error   float32    // as in a MeshLevel
}

// A Stream is one attribute of every vertex.
type Stream struct {
	Semantic  Semantic
	Set       int       // which of several with that Semantic, from 0 to 255
	Morph     int       // 0 for the mesh itself; n+1 for the deltas of morph n, which have width 3
	Width     int       // numbers for each vertex
	Component Component // how Draft stores them; deltas are always Float32
	Values    []float32 // vertex by vertex
}

// Stream returns a stream of the mesh itself, or nil.
func (g *Geometry) Stream(semantic Semantic, set int) *Stream {
	for i := range g.Streams {
		if s := &g.Streams[i]; s.Semantic == semantic && s.Set == set && s.Morph == 0 {
			return s
		}
	}
	return nil
}

// Positions returns the position stream, in place.
func (g *Geometry) Positions() []simd.Vec3 {
	if s := g.Stream(Position, 0); s != nil {
		return s.vectors()
	}
	return nil
}

func (s *Stream) vectors() []simd.Vec3 { return raw.Slice[simd.Vec3](raw.Bytes(s.Values)) }

// Draft packs m into an unnamed Mesh draft, with its bounds, and with 16-bit
// indices where they fit.
func (m *MeshData) Draft() (*Draft, error) {
	if len(m.Levels) == 0 {
		return nil, errors.New("the mesh has no geometry")
	}
	for i := range m.Levels {
		if err := m.checkLevel(&m.Levels[i]); err != nil {
			return nil, err
		}
	}
	d, mesh := MeshType.New()
	var attributes []Attribute
	for _, s := range m.Levels[0].Streams {
		if s.Morph > 0 {
			mesh.MorphWidth = max(mesh.MorphWidth, 3+3*uint32(s.Semantic))
			continue
		}
		attributes = append(attributes, Attribute{s.Semantic, uint8(s.Set), s.Component, uint8(s.Width), mesh.Stride})
		mesh.Stride += uint32(raw.Align(s.Width*s.Component.Size(), 4))
	}
	if len(m.Morphs) > 0 {
		mesh.MorphWidth = max(mesh.MorphWidth, 3)
	}
	mesh.Attributes = Append(&d.Tables, attributes)
	m.packNames(d, mesh)
	levels := make([]MeshLevel, len(m.Levels))
	for i := range levels {
		levels[i] = m.Levels[i].pack(d, mesh, attributes)
	}
	mesh.Levels = Append(&d.Tables, levels)
	m.Levels[0].measure(d, mesh)
	return d, mesh.check(d.Shape())
}

func (m *MeshData) checkLevel(g *Geometry) error {
	if s := g.Stream(Position, 0); s == nil || s.Width != 3 {
		return errors.New("the mesh needs a position stream of width 3")
	}
	if len(g.Indices) != len(m.Submeshes) {
		return fmt.Errorf("%d index lists for %d submeshes", len(g.Indices), len(m.Submeshes))
	}
	if !slices.EqualFunc(g.Streams, m.Levels[0].Streams, func(a, b Stream) bool {
		return a.Semantic == b.Semantic && a.Set == b.Set && a.Morph == b.Morph && a.Width == b.Width
	}) {
		return errors.New("the levels of detail have different streams")
	}
	vertices := len(g.Positions())
	for _, s := range g.Streams {
		switch {
		case s.Width < 1 || s.Width > 4 || len(s.Values) != vertices*s.Width || s.Set < 0 || s.Set > math.MaxUint8:
			return fmt.Errorf("%v set %d has %d numbers of width %d for %d vertices", s.Semantic, s.Set, len(s.Values), s.Width, vertices)
		case s.Morph < 0 || s.Morph > len(m.Morphs) || (s.Morph > 0 && (s.Semantic > Tangent || s.Width != 3)):
			return fmt.Errorf("a %v stream of width %d cannot belong to morph %d of %d", s.Semantic, s.Width, s.Morph, len(m.Morphs))
		case s.Semantic == Position && slices.ContainsFunc(s.Values, finite.Not):
			return errors.New("a position is not a finite number")
		}
	}
	for _, indices := range g.Indices {
		if len(indices) > 0 && int64(slices.Max(indices)) >= int64(vertices) {
			return fmt.Errorf("index %d is beyond the %d vertices", slices.Max(indices), vertices)
		}
	}
	return nil
}

// packNames stores the submeshes, with their materials, and the morphs.
func (m *MeshData) packNames(d *Draft, mesh *Mesh) {
	var submeshes []Submesh
	for _, s := range m.Submeshes {
		submeshes = append(submeshes, Submesh{AppendText(&d.Tables, s.Slot), s.Topology})
		d.Deps = append(d.Deps, s.Material)
	}
	var variants []MaterialVariant
	deps := indexDeps(d)
	for i, s := range m.Submeshes {
		for _, v := range s.Variants {
			variants = append(variants, MaterialVariant{AppendText(&d.Tables, v.Name), uint32(i), deps.ref(v.Material)})
		}
	}
	var morphs []Morph
	for _, morph := range m.Morphs {
		morphs = append(morphs, Morph{AppendText(&d.Tables, morph.Name), morph.Weight})
	}
	mesh.Submeshes, mesh.Variants, mesh.Morphs = Append(&d.Tables, submeshes), Append(&d.Tables, variants), Append(&d.Tables, morphs)
}

func (g *Geometry) pack(d *Draft, mesh *Mesh, attributes []Attribute) MeshLevel {
	count, stride, width := len(g.Positions()), int(mesh.Stride), int(mesh.MorphWidth)
	vertices := make([]byte, count*stride)
	deltas := make([]float32, count*width*int(mesh.Morphs.Count))
	for _, s := range g.Streams {
		if s.Morph > 0 {
			for v := range count {
				copy(deltas[((s.Morph-1)*count+v)*width+3*int(s.Semantic):], s.Values[3*v:][:3])
			}
			continue
		}
		a := attributes[0]
		attributes = attributes[1:]
		for v := range count {
			for i, x := range s.Values[v*s.Width:][:s.Width] {
				a.Component.write(vertices[v*stride+int(a.Offset)+i*a.Component.Size():], x)
			}
		}
	}
	level := MeshLevel{Vertices: d.AddPart(vertices), VertexCount: uint32(count), Error: g.Error}
	g.packIndices(d, &level)
	if len(deltas) > 0 {
		level.Deltas = d.AddPart(raw.Bytes(deltas))
	}
	return level
}

func (g *Geometry) packIndices(d *Draft, level *MeshLevel) {
	var ranges []IndexRange
	for _, list := range g.Indices {
		ranges = append(ranges, IndexRange{level.IndexCount, uint32(len(list))})
		level.IndexCount += uint32(len(list))
	}
	level.Ranges = Append(&d.Tables, ranges)
	indices := slices.Concat(g.Indices...)
	if level.VertexCount > math.MaxUint16 { // index 65,535 itself would restart a strip
		level.IndexSize, level.Indices = 4, d.AddPart(raw.Bytes(indices))
		return
	}
	short := make([]uint16, len(indices))
	for i, index := range indices {
		short[i] = uint16(index)
	}
	level.IndexSize, level.Indices = 2, d.AddPart(raw.Bytes(short))
}
