package meshopt_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/meshopt"
	"github.com/quarry/quarry/simd"
)

func TestAngle(t *testing.T) {
	for want := 0.0; want <= math.Pi; want += math.Pi / 256 {
		y, x := math.Sincos(want)
		require.InDelta(t, want, meshopt.Angle(simd.Vec3{X: 3}, simd.Vec3{X: float32(x), Z: float32(y)}), 1e-6)
	}
	assert.Zero(t, meshopt.Angle(simd.Vec3{}, simd.Vec3{X: 1}))
}

func TestWeld(t *testing.T) {
	nan, minusZero := float32(math.NaN()), float32(math.Copysign(0, -1))
	class, first := meshopt.Weld(
		asset.Stream{Width: 2, Values: []float32{0, 1, 1, 0, minusZero, 1, 0, 1, nan, 0, nan, 0}},
		asset.Stream{Width: 1, Values: []float32{5, 5, 5, 6, 5, 5}})
	assert.Equal(t, []uint32{0, 1, 0, 2, 3, 3}, class)
	assert.Equal(t, []uint32{0, 1, 3, 4}, first)
}

func TestOrderForFetch(t *testing.T) {
	g := asset.Geometry{Streams: []asset.Stream{{Width: 3, Values: []float32{0, 0, 0, 1, 1, 1, 2, 2, 2}}}, Indices: [][]uint32{{2}, {0, 2}}}
	meshopt.OrderForFetch(&g)
	assert.Equal(t, [][]uint32{{0}, {1, 0}}, g.Indices)
	assert.Equal(t, []float32{2, 2, 2, 0, 0, 0}, g.Streams[0].Values)
}

func TestOrderForCache(t *testing.T) {
	const side = 64
	var grid, fan [][]uint32
	for v := range uint32(side * (side - 1)) {
		if fan = append(fan, []uint32{0, v, v + 1}); v%side != side-1 {
			grid = append(grid, []uint32{v, v + 1, v + side}, []uint32{v + 1, v + side + 1, v + side})
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(grid), func(i, j int) { grid[i], grid[j] = grid[j], grid[i] })
	lists := [][]uint32{slices.Concat(grid...), slices.Concat(fan...)}
	meshopt.OrderForCache(lists, side*side)
	for i, want := range [][][]uint32{grid, fan} {
		slices.SortFunc(want, slices.Compare)
		require.Equal(t, want, slices.SortedFunc(slices.Chunk(lists[i], 3), slices.Compare))
	}
	var loaded []uint32
	for _, v := range lists[0] {
		if !slices.Contains(loaded[max(len(loaded)-16, 0):], v) {
			loaded = append(loaded, v)
		}
	}
	assert.Less(t, float64(len(loaded))/float64(len(grid)), 0.68, "misses for each triangle")
}

func TestDistanceLooksBothWays(t *testing.T) {
	positions := []simd.Vec3{{}, {X: 4}, {X: 4, Y: 4}, {Y: 4}, {X: 2, Y: 2, Z: 0.5}}
	square := meshopt.NewSurface(positions, []uint32{0, 1, 2, 0, 2, 3})
	tent := meshopt.NewSurface(positions, []uint32{0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4})
	half := meshopt.NewSurface(positions, []uint32{0, 1, 2})
	assert.InDelta(t, 0.5, meshopt.Distance(tent, square), 1e-6)
	assert.InDelta(t, 2, meshopt.Distance(half, square)*math.Sqrt2, 1e-6)
}

func TestTheRimOfATwoSidedSheetStays(t *testing.T) {
	// A square around a middle vertex, whose back has a middle of its own.
	g := &asset.Geometry{Streams: []asset.Stream{{Width: 3, Values: []float32{0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 4, 0, 2, 2, 0, 2, 1, 0}}}}
	s := meshopt.NewSimplifier(g, [][]uint32{{0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 1, 0, 5, 2, 1, 5, 3, 2, 5, 0, 3, 5}})
	assert.Equal(t, 4, s.Reduce(0))
}
