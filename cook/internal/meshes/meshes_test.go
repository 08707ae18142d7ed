package meshes_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/meshes"
	"github.com/quarry/quarry/simd"
)

func ExampleCook() {
	quad, _ := mesh([]uint32{0, 1, 2, 3, 4, 5}, stream(asset.Position, 3, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0)).Draft()
	d, _ := meshes.Cook(quad, meshes.Settings{})
	m, _ := asset.ReadMesh(d)
	fmt.Println(m.Levels[0].Indices, m.Levels[0].Stream(asset.Normal, 0).Values)
	// Output: [[0 1 2 0 2 3]] [0 0 1 0 0 1 0 0 1 0 0 1]
}

func hash(d *asset.Draft) string {
	return fmt.Sprintf("%x", sha256.Sum256(slices.Concat(d.Record, d.Tables, slices.Concat(d.Parts...))))[:16]
}

// A change of these hashes needs a new Version. To check another machine:
// GOARCH=arm64 go test -exec "$PWD/.ci/arm64".
func TestBytesAreTheSameEverywhere(t *testing.T) {
	slanted := field{asset.Normal, 0, func(x, y float32, _ bool) []float32 { return []float32{x, wave(y), 3} }}
	var got []string
	for _, m := range []*asset.MeshData{sheet(30, hill, mirrored, joints, elbow, swell), sheet(50, hill, slanted, mirrored), sheet(18, plain, mirrored)} {
		for _, s := range []meshes.Settings{{Levels: 4}, everything} {
			d, err := meshes.Cook(draft(t, m), s)
			require.NoError(t, err)
			got = append(got, hash(d))
		}
	}
	assert.Equal(t, []string{
		"66cefe0e0a29e872", "44d5d0584f80e257", "dcb4523a3b1e696b", "aea431a352cc24a7", "2cf9400318fbf9ae", "d722dd512d98e959",
	}, got)
}

func TestKeepsAllButTheGeometry(t *testing.T) {
	m := sheet(8, hill, up, swell)
	m.Submeshes = []asset.SubmeshData{
		{Slot: "skin", Material: asset.Named("a.material"), Variants: []asset.VariantData{{Name: "red", Material: asset.Named("b.material")}}},
		{Slot: "wire", Topology: asset.Lines}, {Topology: asset.Points}, {Slot: "empty"},
	}
	m.Levels[0].Indices = append(m.Levels[0].Indices, []uint32{200, 7, 7, 100}, []uint32{50}, nil)
	src := draft(t, m).As(asset.Named("a.glb#mesh/A"))
	src.Props, src.Deps = asset.Props{{Name: "health", Value: int64(4)}}, append(src.Deps, asset.Named("extra.bin"))
	before := hash(src)

	d, err := meshes.Cook(src, everything)
	require.NoError(t, err)
	assert.Equal(t, before, hash(src))
	assert.Equal(t, []any{src.Dep(), src.Props, src.Deps}, []any{d.Dep(), d.Props, d.Deps})
	got, err := asset.ReadMesh(d)
	require.NoError(t, err)
	assert.Equal(t, m.Submeshes, got.Submeshes)
	assert.Equal(t, m.Morphs, got.Morphs)
	require.Greater(t, len(got.Levels), 1)
	for _, g := range got.Levels {
		assert.Equal(t, corners(&m.Levels[0], 1), corners(&g, 1))
		assert.Equal(t, corners(&m.Levels[0], 2), corners(&g, 2))
	}
}

func TestWeldingLooksAtEveryStream(t *testing.T) {
	torn := field{asset.Position, 1, func(_, _ float32, left bool) []float32 {
		return map[bool][]float32{true: {0, 0, 1}, false: {0, 0, 0}}[left]
	}}
	assert.Len(t, cooked(t, sheet(4, plain, up), meshes.Settings{}).Levels[0].Positions(), 25)
	assert.Len(t, cooked(t, sheet(4, plain, up, mirrored), meshes.Settings{}).Levels[0].Positions(), 30)
	assert.Len(t, cooked(t, sheet(4, plain, up, torn), meshes.Settings{}).Levels[0].Positions(), 30)
}

func TestCookingTwice(t *testing.T) {
	once := cooked(t, sheet(16, hill, mirrored, joints, elbow), everything)
	require.Len(t, once.Levels, 5)
	assert.Equal(t, hash(draft(t, once)), hash(draft(t, cooked(t, once, meshes.Settings{}))))
	assert.Equal(t, hash(draft(t, once)), hash(draft(t, cooked(t, once, meshes.Settings{Compact: true}))))
	assert.Len(t, cooked(t, once, meshes.Settings{Levels: 1}).Levels, 2)
}

func TestRefusals(t *testing.T) {
	_, err := meshes.Cook(asset.MaterialType.Draft(asset.DefaultMaterial()), everything)
	assert.ErrorContains(t, err, "not a Mesh")
	_, err = meshes.Cook(draft(t, mesh([]uint32{0, 0, 0}, stream(asset.Position, 3, 0, 0, 0), stream(asset.Normal, 2, 0, 1))), everything)
	assert.EqualError(t, err, "a normal needs 3 numbers, and has 2")
	_, err = meshes.Cook(draft(t, sheet(8, hill)), meshes.Settings{Limits: asset.Limits{Bytes: 4000}})
	assert.ErrorAs(t, err, new(*asset.LimitError))
	d := draft(t, sheet(1, plain))
	copy(d.Parts[0], []byte{0xff, 0xff, 0xff, 0xff})
	_, err = meshes.Cook(d, everything)
	assert.EqualError(t, err, "a position is not a finite number")
}

// Soups have degenerate and repeated triangles, edges with many, and values that are not finite.
func TestSoupsKeepEveryTriangle(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	numbers := []float32{0, 1, 0.5, -1, 0.001, 1e-40, math.MaxFloat32, -math.MaxFloat32, float32(math.Inf(1)), float32(math.NaN())}
	for round := range 400 {
		vertices := 1 + r.IntN(60)
		random := func(semantic asset.Semantic, morph, width, kinds int) asset.Stream {
			s := asset.Stream{Semantic: semantic, Morph: morph, Width: width}
			for range vertices * width {
				s.Values = append(s.Values, numbers[r.IntN(kinds)])
			}
			return s
		}
		m := mesh(nil, random(asset.Position, 0, 3, 1+round%8))
		g := &m.Levels[0]
		for semantic, width := range []int{asset.Normal: 3, asset.Tangent: 4, asset.UV: 2, asset.Color: 4, asset.Joints: 4, asset.Weights: 4} {
			if width > 0 && r.IntN(2) == 0 {
				kinds := 1 + r.IntN(len(numbers))
				if asset.Semantic(semantic) == asset.Joints {
					kinds = 2
				}
				g.Streams = append(g.Streams, random(asset.Semantic(semantic), 0, width, kinds))
			}
		}
		if round%5 == 0 {
			m.Morphs, g.Streams = make([]asset.MorphData, 1), append(g.Streams, random(asset.Position, 1, 3, 5))
		}
		for range 3 * r.IntN(120) {
			g.Indices[0] = append(g.Indices[0], r.Uint32N(uint32(vertices)))
		}
		lossless, full := cooked(t, m, meshes.Settings{}).Levels[0], cooked(t, m, everything).Levels[0]
		require.Equal(t, corners(g, 0), corners(&lossless, 0))
		count := map[[3]simd.Vec3]int{}
		for sign, g := range map[int]*asset.Geometry{1: g, -1: &full} {
			for c := range slices.Chunk(corners(g, 0), 3) {
				count[[3]simd.Vec3(c)] += sign
			}
		}
		for c, n := range count {
			require.Zero(t, n, c)
		}
		for _, v := range full.Indices[0] {
			require.NotZero(t, vector(value(&full, asset.Normal, v)), round)
		}
	}
}

func BenchmarkMillionTriangles(b *testing.B) {
	src := draft(b, cooked(b, sheet(708, hill, up), meshes.Settings{}))
	mapped, _ := asset.ReadMesh(src)
	uvs := stream(asset.UV, 2)
	for _, p := range mapped.Levels[0].Positions() {
		uvs.Values = append(uvs.Values, p.X, p.Y)
	}
	mapped.Levels[0].Streams = append(mapped.Levels[0].Streams, uvs)
	src = draft(b, mapped)
	for _, s := range []meshes.Settings{{}, {Optimize: true, Compact: true}, everything} {
		b.Run(fmt.Sprintf("optimize=%v/levels=%d", s.Optimize, s.Levels), func(b *testing.B) {
			for b.Loop() {
				_, err := meshes.Cook(src, s)
				require.NoError(b, err)
			}
		})
	}
}
