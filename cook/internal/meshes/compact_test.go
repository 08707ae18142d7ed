package meshes_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/meshes"
)

func TestCompactFormats(t *testing.T) {
	for _, c := range []struct {
		asset.Stream
		want      asset.Component
		tolerance float64
	}{
		{stream(asset.Normal, 3, 0, -1, 0), asset.Snorm8, 0},
		{stream(asset.Normal, 3, 0.6, -0.8, 0), asset.Snorm16, 2e-5},
		{stream(asset.Tangent, 4, 0.6, 0.8, 0, -1), asset.Snorm8, 4e-3},
		{stream(asset.UV, 2, 0.3, 1), asset.Unorm16, 1e-5},
		{stream(asset.UV, 2, -0.3, 1), asset.Snorm16, 2e-5},
		{stream(asset.UV, 2, 8, -2.5), asset.Float16, 0},
		{stream(asset.UV, 2, 8.3, 0), asset.Float32, 0},
		{stream(asset.Color, 3, 1, 0, 0.2), asset.Unorm8, 0},
		{stream(asset.Color, 3, 1, 0, 0.001), asset.Unorm16, 1e-5},
		{stream(asset.Color, 3, 4, 0, 0), asset.Float32, 0},
		{stream(asset.Joints, 4, 255, 0, 1, 2), asset.Uint8, 0},
		{stream(asset.Joints, 4, 256, 0, 1, 2), asset.Uint16, 0},
		{stream(asset.Weights, 4, 1, 0, 0, 0), asset.Unorm8, 0},
		{stream(asset.Weights, 4, 0.5, 0.5, 0, 0), asset.Unorm16, 1e-5},
	} {
		m := mesh([]uint32{0}, stream(asset.Position, 3, 1, 0, 0), c.Stream)
		m.Submeshes[0].Topology = asset.Points
		g := cooked(t, m, meshes.Settings{Compact: true}).Levels[0]
		assert.Equal(t, asset.Float32, g.Streams[0].Component)
		assert.Equal(t, c.want, g.Stream(c.Semantic, 0).Component, c.Stream)
		assert.InDeltaSlice(t, c.Values, g.Stream(c.Semantic, 0).Values, c.tolerance, c.Stream)
	}
}

func TestWeightsAreNormalised(t *testing.T) {
	g := cooked(t, mesh([]uint32{0, 1, 2}, stream(asset.Position, 3, 0, 0, 0, 1, 0, 0, 0, 1, 0),
		stream(asset.Weights, 2, 3, 1, 0, 0, -1, 0.5)), meshes.Settings{}).Levels[0]
	assert.Equal(t, []float32{0.75, 0.25, 1, 0, 0, 1}, g.Stream(asset.Weights, 0).Values)
}

func TestCompactWeightsSumToExactlyOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := field{asset.Weights, 0, func(_, _ float32, _ bool) []float32 { return []float32{r.Float32(), 0, r.Float32(), r.Float32()} }}
	m := sheet(8, plain, random, random)
	m.Levels[0].Streams[2].Set = 1
	g := cooked(t, m, meshes.Settings{Compact: true}).Levels[0]
	for v := range g.Positions() {
		var sum float64
		for set := range 2 {
			s := g.Stream(asset.Weights, set)
			require.Equal(t, asset.Unorm16, s.Component)
			require.Zero(t, s.Values[4*v+1])
			for _, w := range s.Values[4*v:][:4] {
				sum += math.Round(float64(w) * math.MaxUint16)
			}
		}
		require.EqualValues(t, math.MaxUint16, sum)
	}
}
