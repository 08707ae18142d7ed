package meshes_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/meshes"
	"github.com/quarry/quarry/simd"
)

var everything = meshes.Settings{Optimize: true, Compact: true, Levels: 4}

func stream(semantic asset.Semantic, width int, values ...float32) asset.Stream {
	return asset.Stream{Semantic: semantic, Width: width, Values: values}
}

func mesh(indices []uint32, streams ...asset.Stream) *asset.MeshData {
	return &asset.MeshData{
		Submeshes: []asset.SubmeshData{{}},
		Levels:    []asset.Geometry{{Streams: streams, Indices: [][]uint32{indices}}},
	}
}

// A field gives an attribute at a point of the unit square. Its left is whether
// the triangle lies left of the middle, so that it can jump there.
type field struct {
	semantic asset.Semantic
	morph    int
	at       func(x, y float32, left bool) []float32
}

// sheet returns n×n squares, in which no two triangles share a vertex.
func sheet(n int, fields ...field) *asset.MeshData {
	m := mesh(nil)
	g := &m.Levels[0]
	for _, f := range fields {
		s := asset.Stream{Semantic: f.semantic, Morph: f.morph}
		g.Indices[0] = g.Indices[0][:0]
		for i := range n * n {
			for _, c := range [][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}} {
				values := f.at(float32(i%n+c[0])/float32(n), float32(i/n+c[1])/float32(n), i%n < n/2)
				s.Width, s.Values = len(values), append(s.Values, values...)
				g.Indices[0] = append(g.Indices[0], uint32(len(g.Indices[0])))
			}
		}
		if g.Streams = append(g.Streams, s); f.morph > len(m.Morphs) {
			m.Morphs = append(m.Morphs, asset.MorphData{Name: "morph"})
		}
	}
	return m
}

// wave is a smooth hill from 0 to 1, in arithmetic that is the same on every machine.
func wave(x float32) float32 { return float32(16 * x * x * (1 - x) * (1 - x)) }

var (
	plain = field{asset.Position, 0, func(x, y float32, _ bool) []float32 { return []float32{x, y, 0} }}
	hill  = field{asset.Position, 0, func(x, y float32, _ bool) []float32 { return []float32{x, y, wave(x) * wave(y) / 4} }}
	up    = field{asset.Normal, 0, func(_, _ float32, _ bool) []float32 { return []float32{0, 0, 1} }}
	// mirrored has a seam down the middle, and its right half is turned over.
	mirrored = field{asset.UV, 0, func(x, y float32, left bool) []float32 {
		if left {
			return []float32{x / 2, 1 - y}
		}
		return []float32{1 - float32(x/2), 1 - y}
	}}
	joints = field{asset.Joints, 0, func(_, _ float32, _ bool) []float32 { return []float32{3, 7, 0, 0} }}
	// elbow passes from one joint to the other between y = 0.4375 and 0.5625.
	elbow = field{asset.Weights, 0, func(_, y float32, _ bool) []float32 {
		w := min(max(float32(8*y)-3.5, 0), 1)
		return []float32{1 - w, w, 0, 0}
	}}
	swell = field{asset.Position, 1, func(x, y float32, _ bool) []float32 { return []float32{0, 0, wave(x) * wave(y) / 2} }}
)

func draft(t testing.TB, m *asset.MeshData) *asset.Draft {
	t.Helper()
	d, err := m.Draft()
	require.NoError(t, err)
	return d
}

func cooked(t testing.TB, m *asset.MeshData, s meshes.Settings) *asset.MeshData {
	t.Helper()
	d, err := meshes.Cook(draft(t, m), s)
	require.NoError(t, err)
	m, err = asset.ReadMesh(d)
	require.NoError(t, err)
	return m
}

func value(g *asset.Geometry, semantic asset.Semantic, v uint32) []float32 {
	s := g.Stream(semantic, 0)
	return s.Values[int(v)*s.Width:][:s.Width]
}

func vector(values []float32) simd.Vec3 { return simd.Vec3{X: values[0], Y: values[1], Z: values[2]} }

// corners returns the position of each index of a submesh.
func corners(g *asset.Geometry, submesh int) (positions []simd.Vec3) {
	for _, v := range g.Indices[submesh] {
		positions = append(positions, g.Positions()[v])
	}
	return positions
}

// area is along a triangle's normal, and as long as its area.
func area(t []simd.Vec3) simd.Vec3 { return t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Scale(0.5) }

// interpolate returns stream i of a sheet at a point, and fails unless a triangle is there.
func interpolate(t *testing.T, g *asset.Geometry, i int, x, y float32) []float32 {
	t.Helper()
	p, s := simd.Vec3{X: x, Y: y}, g.Streams[i]
	for c := range slices.Chunk(slices.Concat(g.Indices...), 3) {
		q := []simd.Vec3{g.Positions()[c[0]], g.Positions()[c[1]], g.Positions()[c[2]]}
		out, inside := make([]float32, s.Width), true
		for k, v := range c {
			share := area([]simd.Vec3{p, q[(k+1)%3], q[(k+2)%3]}).Z / area(q).Z
			inside = inside && share > -1e-5
			for j := range out {
				out[j] += share * s.Values[int(v)*s.Width+j]
			}
		}
		if inside {
			return out
		}
	}
	t.Fatalf("there is a hole at %v, %v", x, y)
	return nil
}
