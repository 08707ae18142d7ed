package asset

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/simd"
)

// richMesh has every feature, with values that its components hold exactly.
func richMesh() *MeshData {
	level := func(indices ...[]uint32) Geometry {
		return Geometry{Indices: indices, Error: float32(len(indices[1])), Streams: []Stream{
			{Semantic: Position, Width: 3, Values: []float32{0, 0, 0, 4, 0, 0, 0, 3, 0}},
			{Semantic: Normal, Width: 3, Component: Snorm8, Values: []float32{0, 0, 1, 0, -1, 0, 1, 0, 0}},
			{Semantic: Tangent, Width: 1, Component: Snorm16, Values: []float32{-1, 0, 1}},
			{Semantic: UV, Width: 1, Component: Float16, Values: []float32{0.5, -2, 1024}},
			{Semantic: UV, Set: 1, Width: 1, Component: Unorm16, Values: []float32{0, 1, 0}},
			{Semantic: Color, Width: 1, Component: Uint8, Values: []float32{0, 7, 255}},
			{Semantic: Joints, Width: 1, Component: Uint16, Values: []float32{0, 2, 300}},
			{Semantic: Weights, Width: 1, Component: Unorm8, Values: []float32{1, 1, 0}},
			{Semantic: Position, Morph: 1, Width: 3, Values: []float32{0, 0, -1, 1, 0, 0, 0, 0, 0}},
			{Semantic: Normal, Morph: 1, Width: 3, Values: []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}},
			{Semantic: Position, Morph: 2, Width: 3, Values: []float32{0, 0, 0, 2, 0, 0, 0, 0, 0}},
			{Semantic: Normal, Morph: 2, Width: 3, Values: []float32{9, 8, 7, 6, 5, 4, 3, 2, 1}},
		}}
	}
	return &MeshData{
		Submeshes: []SubmeshData{
			{Slot: "Wood", Material: Named("oak.material"), Variants: []VariantData{{"Wet", Named("wet.material")}, {Name: "Plain"}}},
			{Slot: "Edges", Topology: Lines}, {Topology: Points, Material: Named("oak.material")},
		},
		Morphs: []MorphData{{"Smile", 0.5}, {Name: "Blink"}},
		Levels: []Geometry{level([]uint32{0, 1, 2}, []uint32{}, []uint32{2}), level([]uint32{2, 1, 0}, []uint32{0, 2}, []uint32{})},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMeshRoundTrip(t *testing.T) {
	d := must(richMesh().Draft())
	require.Equal(t, richMesh(), must(ReadMesh(d)))
	require.Equal(t, d, must(must(ReadMesh(d)).Draft()))
	_, err := ReadScene(d)
	require.ErrorContains(t, err, "is a Mesh, not a Scene")
}

func TestMeshBounds(t *testing.T) {
	d := must(richMesh().Draft())
	m := MeshType.Record(d)
	require.Equal(t, simd.Box{Max: simd.Vec3{X: 4, Y: 3}}, m.Bounds)
	require.Equal(t, simd.Box{Min: simd.Vec3{Z: -1}, Max: simd.Vec3{X: 7, Y: 3}}, m.Reach)
	require.Equal(t, simd.Sphere{Center: simd.Vec3{X: 2, Y: 1.5}, Radius: 2.5}, m.Sphere)
	require.Equal(t, []simd.Box{{Min: simd.Vec3{Z: -1}}, simd.EmptyBox(), {Min: simd.Vec3{X: 4}, Max: simd.Vec3{X: 7}}}, m.JointBounds.In(d.Tables))
}

func TestIndicesWidenBeforeTheRestartValue(t *testing.T) {
	for vertices, size := range map[uint32]uint32{65535: 2, 65536: 4, 65537: 4} {
		m := MeshData{Submeshes: make([]SubmeshData, 1), Levels: []Geometry{{
			Streams: []Stream{{Width: 3, Values: make([]float32, 3*vertices)}}, Indices: [][]uint32{{0, 1, vertices - 1}},
		}}}
		d := must(m.Draft())
		require.Equal(t, size, MeshType.Record(d).Levels.In(d.Tables)[0].IndexSize)
		require.Equal(t, m.Levels[0].Indices, must(ReadMesh(d)).Levels[0].Indices)
	}
}

var nan = float32(math.NaN())

func TestComponentsClampAndRound(t *testing.T) {
	for c, want := range map[Component][4]float32{
		Unorm8: {0, 1, 0, 64.0 / 255}, Snorm8: {-1, 1, 0, 32.0 / 127}, Uint8: {0, 255, 0, 0},
		Unorm16: {0, 1, 0, 16384.0 / 65535}, Snorm16: {-1, 1, 0, 8192.0 / 32767}, Uint16: {0, 65535, 0, 0},
	} {
		vertex := make([]byte, 16)
		for i, x := range []float32{-1e30, 1e30, nan, 0.25} {
			c.write(vertex[i*c.Size():], x)
		}
		require.Equal(t, want, Attribute{Component: c, Width: 4}.Read(vertex))
	}
}

func TestMeshDraftRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*MeshData, *Geometry){
		"no geometry":         func(m *MeshData, _ *Geometry) { m.Levels = nil },
		"needs a position":    func(_ *MeshData, g *Geometry) { g.Streams = g.Streams[1:] },
		"2 index lists for 3": func(_ *MeshData, g *Geometry) { g.Indices = g.Indices[1:] },
		"different streams":   func(_ *MeshData, g *Geometry) { g.Streams = g.Streams[:2] },
		"has 0 numbers":       func(_ *MeshData, g *Geometry) { g.Streams[1].Values = nil },
		"morph 2 of 1":        func(m *MeshData, _ *Geometry) { m.Morphs = m.Morphs[1:] },
		"not a finite":        func(_ *MeshData, g *Geometry) { g.Streams[0].Values[4] = nan },
		"index 3 is beyond":   func(_ *MeshData, g *Geometry) { g.Indices[0][1] = 3 },
		"whole primitives":    func(_ *MeshData, g *Geometry) { g.Indices[1] = []uint32{0} },
		"unknown topology":    func(m *MeshData, _ *Geometry) { m.Submeshes[0].Topology = 3 },
		"malformed":           func(_ *MeshData, g *Geometry) { g.Streams[1].Component = 99 },
	} {
		m := richMesh()
		spoil(m, &m.Levels[0])
		_, err := m.Draft()
		require.ErrorContains(t, err, want)
	}
}
