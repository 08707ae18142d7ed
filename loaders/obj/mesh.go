package obj

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/loaders/internal/polygon"
	"github.com/quarry/quarry/simd"
)

// The most bytes that a mesh takes for a vertex, and for an index.
const widestVertex, widestIndex = 48, 4

// A meshBuilder turns lists of elements into meshes, with a vertex for each distinct corner.
type meshBuilder struct {
	*model
	submeshes []asset.SubmeshData // by material
	limits    asset.Limits
	allowance *allowance.Allowance

	vertices []corner
	first    []uint32          // a position's first vertex, if vertices agrees
	others   map[corner]uint32 // the vertices that are not first

	outline   []simd.Vec3
	triangles []uint32
}

func newMeshBuilder(m *model, submeshes []asset.SubmeshData, limits asset.Limits, a *allowance.Allowance) *meshBuilder {
	return &meshBuilder{model: m, submeshes: submeshes, limits: limits, allowance: a, first: make([]uint32, len(m.positions))}
}

func (b *meshBuilder) build(elements []uint32) (_ *asset.Draft, err error) {
	type kind struct {
		material uint32
		topology asset.Topology
	}
	b.vertices, b.others = b.vertices[:0], map[corner]uint32{}
	var mesh asset.MeshData
	var lists [][]uint32
	var vertices []uint32
	numbers, indexCount := map[kind]uint32{}, 0
	for _, i := range elements {
		e := &b.elements[i]
		n := int(numberOf(numbers, kind{e.material, e.topology})) - 1
		if n == len(lists) {
			submesh := b.submeshes[e.material]
			submesh.Topology = e.topology
			mesh.Submeshes, lists = append(mesh.Submeshes, submesh), append(lists, nil)
			if err := b.allowance.Data(int64(len(submesh.Slot))); err != nil {
				return nil, err
			}
		}
		vertices = vertices[:0]
		for _, c := range b.cornersOf(e) {
			vertices = append(vertices, b.vertex(c))
		}
		indexCount += len(vertices) + (e.topology.Corners()-1)*(len(vertices)-e.topology.Corners())
		if err := b.limits.CheckBytes(int64(len(b.vertices))*widestVertex + int64(indexCount)*widestIndex); err != nil {
			return nil, err
		}
		if lists[n], err = b.appendPrimitives(lists[n], e, vertices); err != nil {
			return nil, fmt.Errorf("line %d: %w", e.line, err)
		}
	}
	mesh.Levels = []asset.Geometry{{Streams: b.streams(), Indices: lists}}
	return mesh.Draft()
}

func (b *meshBuilder) vertex(c corner) uint32 {
	v := b.first[c.position]
	switch next := uint32(len(b.vertices)); {
	case v >= next || b.vertices[v].position != c.position:
		v, b.first[c.position] = next, next
	case b.vertices[v] == c:
		return v
	default:
		if known, ok := b.others[c]; ok {
			return known
		}
		v, b.others[c] = next, next
	}
	b.vertices = append(b.vertices, c)
	return v
}

func (b *meshBuilder) appendPrimitives(dst []uint32, e *element, vertices []uint32) (_ []uint32, err error) {
	switch {
	case len(vertices) == e.topology.Corners() || e.topology == asset.Points:
		dst = append(dst, vertices...)
	case e.topology == asset.Lines:
		for i := range len(vertices) - 1 {
			dst = append(dst, vertices[i], vertices[i+1])
		}
	default:
		b.outline = b.outlineOf(b.outline[:0], e)
		if b.triangles, err = polygon.Triangulate(b.triangles[:0], b.outline, b.allowance); err != nil {
			return nil, err
		}
		for _, i := range b.triangles {
			dst = append(dst, vertices[i])
		}
	}
	return dst, nil
}

// streams returns the positions, and each other stream that some vertex has.
func (b *meshBuilder) streams() []asset.Stream {
	var streams []asset.Stream
	add := func(semantic asset.Semantic, width int, has func(corner) bool, value func([]float32, corner) []float32) {
		if slices.ContainsFunc(b.vertices, has) {
			values := make([]float32, 0, width*len(b.vertices))
			for _, c := range b.vertices {
				values = value(values, c)
			}
			streams = append(streams, asset.Stream{Semantic: semantic, Width: width, Values: values})
		}
	}
	add(asset.Position, 3, func(corner) bool { return true },
		func(dst []float32, c corner) []float32 { return appendVector(dst, b.positions[c.position]) })
	add(asset.Normal, 3, func(c corner) bool { return c.normal != 0 },
		func(dst []float32, c corner) []float32 { return appendVector(dst, b.normals[c.normal]) })
	add(asset.UV, 2, func(c corner) bool { return c.uv != 0 },
		func(dst []float32, c corner) []float32 { return append(dst, b.uvs[c.uv][:]...) })
	add(asset.Color, 4, func(c corner) bool { return b.colors != nil && b.colors[c.position] != white },
		func(dst []float32, c corner) []float32 { return append(dst, b.colors[c.position][:]...) })
	return streams
}

func appendVector(dst []float32, v simd.Vec3) []float32 { return append(dst, v.X, v.Y, v.Z) }
