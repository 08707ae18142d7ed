package meshes_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/meshes"
	"github.com/quarry/quarry/simd"
)

func levels(t *testing.T, m *asset.MeshData, count int) []asset.Geometry {
	t.Helper()
	got := cooked(t, m, meshes.Settings{Levels: count}).Levels
	require.Equal(t, 1+count, len(got))
	return got
}

// worstGap compares stream i of two sheets, at points off their grid.
func worstGap(t *testing.T, a, b *asset.Geometry, i int) (worst float32) {
	t.Helper()
	const n = 23
	for k := range n * n {
		x, y := (float32(k%n)+0.4)/n, (float32(k/n)+0.4)/n
		want := interpolate(t, a, i, x, y)
		for j, got := range interpolate(t, b, i, x, y) {
			worst = max(worst, got-want[j], want[j]-got)
		}
	}
	return worst
}

func TestLevelsHalveAndKnowTheirError(t *testing.T) {
	all := levels(t, sheet(16, hill, up), 3)
	assert.Zero(t, all[0].Error)
	for i := 1; i < len(all); i++ {
		assert.InDelta(t, len(all[i-1].Indices[0])/2, len(all[i].Indices[0]), 3)
		assert.Greater(t, all[i].Error, all[i-1].Error)
		assert.InEpsilon(t, worstGap(t, &all[0], &all[i], 0), all[i].Error, 0.4)
	}
	assert.Less(t, all[3].Error, float32(0.02))
}

func TestBordersSeamsAndSubmeshesStay(t *testing.T) {
	m := sheet(16, plain, up, mirrored)
	g, half := &m.Levels[0], 16*16*3
	m.Submeshes, g.Indices = make([]asset.SubmeshData, 2), [][]uint32{g.Indices[0][:half], g.Indices[0][half:]}
	all := levels(t, m, 4)
	for _, level := range all[1:] {
		assert.Less(t, level.Error, float32(1e-6))
		assert.Less(t, worstGap(t, &all[0], &level, 3), float32(1e-5), "UVs")
		for submesh := range 2 {
			var sum float32
			for c := range slices.Chunk(corners(&level, submesh), 3) {
				require.Positive(t, area(c).Z)
				require.Equal(t, submesh == 0, c[0].Y+c[1].Y+c[2].Y < 1.5)
				sum += area(c).Z
			}
			assert.InDelta(t, 0.5, sum, 1e-6)
		}
	}
}

func TestFlatSheetsKeepWhatSkinsAndMorphsNeed(t *testing.T) {
	all := levels(t, sheet(16, plain, up, joints, elbow), 4)
	assert.Less(t, worstGap(t, &all[0], &all[4], 3), float32(1e-5))
	step := field{asset.Position, 1, func(x, y float32, left bool) []float32 { return elbow.at(x, y, left)[:3] }}
	all = levels(t, sheet(16, plain, up, step), 4)
	assert.Less(t, worstGap(t, &all[0], &all[4], 2), float32(1e-5))
}

func TestFacetsSimplifyAndStayFlat(t *testing.T) {
	for _, g := range levels(t, sheet(16, hill, mirrored), 3) {
		requireFlatShading(t, &g, 0.025)
	}
}

// box returns a closed cube with n×n squares on each side, and hard edges.
func box(n int) *asset.MeshData {
	m, side := mesh(nil, stream(asset.Position, 3)), corners(&sheet(n, plain).Levels[0], 0)
	g := &m.Levels[0]
	for i := range 6 {
		for _, p := range side {
			if i >= 3 {
				p = simd.Vec3{X: p.Y, Y: p.X, Z: -1}
			}
			for range i % 3 {
				p = simd.Vec3{X: p.Z + 1, Y: p.X, Z: p.Y - 1}
			}
			g.Streams[0].Values, g.Indices[0] = append(g.Streams[0].Values, p.X, p.Y, p.Z), append(g.Indices[0], uint32(len(g.Indices[0])))
		}
	}
	return m
}

func TestABoxKeepsItsShapeAndOpensNoCrack(t *testing.T) {
	all := cooked(t, box(8), meshes.Settings{Levels: 20}).Levels
	last := &all[len(all)-1]
	assert.LessOrEqual(t, len(last.Indices[0]), 3*24)
	assert.Less(t, last.Error, float32(1e-6))
	requireFlatShading(t, last, 1e-6)
	edges := map[[2]simd.Vec3]int{}
	for c := range slices.Chunk(corners(last, 0), 3) {
		for i := range c {
			edges[[2]simd.Vec3{c[i], c[(i+1)%3]}]++
		}
	}
	for e := range edges {
		assert.Equal(t, 1, edges[[2]simd.Vec3{e[1], e[0]}], e)
	}
}

func TestALevelThatSavesLittleIsNotMade(t *testing.T) {
	assert.Len(t, cooked(t, box(1), everything).Levels, 1)
	var n float32
	confetti := field{asset.UV, 0, func(_, _ float32, _ bool) []float32 { n++; return []float32{n, 0} }}
	assert.Len(t, cooked(t, sheet(16, plain, confetti), everything).Levels, 1)
}
