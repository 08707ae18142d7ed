package polygon_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/loaders/internal/polygon"
	"github.com/quarry/quarry/simd"
)

func ExampleTriangulate() {
	dart := []simd.Vec3{{X: 0, Y: 0}, {X: 2, Y: 1}, {X: 4, Y: 0}, {X: 2, Y: 4}}
	fmt.Println(polygon.Triangulate(nil, dart, ample()))
	// Output: [1 2 3 1 3 0] <nil>
}

func ample() *allowance.Allowance { return allowance.New(asset.Limits{Bytes: 1 << 50}, 0) }

func outline(xy ...float32) (corners []simd.Vec3) {
	for p := range slices.Chunk(xy, 2) {
		corners = append(corners, simd.Vec3{X: p[0], Y: p[1]})
	}
	return corners
}

// requireCover checks that no triangle faces against the polygon. Their signed
// areas always add up to the polygon's, so they then cover it exactly.
func requireCover(t *testing.T, corners []simd.Vec3) {
	t.Helper()
	var normal simd.Vec3
	for i, p := range corners {
		normal = normal.Add(p.Cross(corners[(i+1)%len(corners)]))
	}
	got, err := polygon.Triangulate(nil, corners, ample())
	require.NoError(t, err)
	require.Len(t, got, 3*(len(corners)-2))
	var sum simd.Vec3
	for c := range slices.Chunk(got, 3) {
		area := corners[c[1]].Sub(corners[c[0]]).Cross(corners[c[2]].Sub(corners[c[0]]))
		if sum = sum.Add(area); area.Dot(normal.Normalize()) < -1e-6 {
			t.Fatalf("triangle %v of %v is flipped", c, corners)
		}
	}
	require.InDelta(t, 0, sum.Sub(normal).Length(), 1e-3*float64(normal.Length()))
}

func TestShapesFromEveryStartAndSide(t *testing.T) {
	for name, corners := range map[string][]simd.Vec3{
		"L":        outline(0, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2),
		"in line":  outline(0, 0, 1, 0, 2, 0, 2, 1, 2, 2, 1, 2, 0, 2, 0, 1),
		"keyhole":  outline(0, 0, 3, 0, 3, 3, 0, 3, 0, 0, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1),
		"pinched":  outline(0, 0, 1, 0, 1, 1, 2, 1, 2, 2, 1, 2, 1, 1, 0, 1),
		"corridor": outline(0, 0, 4, 0, 4, 4, 5, 5, 3, 5, 4, 4, 4, 0, 0, 0, -1, 1, -1, -1),
		"spike":    outline(0, 0, 4, 0, 4, 2, 1, 2, 4, 2, 4, 4, 0, 4),
		"repeats":  outline(0, 0, 0, 0, 2, 1, 2, 1, 2, 1, 4, 0, 2, 4, 0, 0),
		"line":     outline(0, 0, 1, 1, 3, 3, 2, 2, 5, 5),
		"point":    outline(1, 1, 1, 1, 1, 1, 1, 1),
		"warped":   {{}, {X: 2, Y: 1, Z: 1}, {X: 4}, {X: 2, Y: 4, Z: -1}},
	} {
		t.Run(name, func(t *testing.T) {
			for range 6 {
				for range corners {
					corners = append(corners[1:], corners[0])
					requireCover(t, corners)
				}
				slices.Reverse(corners)
				for i, p := range corners {
					corners[i] = simd.Vec3{X: p.Y, Y: p.Z, Z: p.X}
				}
			}
		})
	}
}

// maze returns the outline of a random tree of grid cells, which touches itself
// along every wall between two cells that are not joined.
func maze(r *rand.Rand, cells int) []simd.Vec3 {
	ring, used := outline(0, 0, 1, 0, 1, 1, 0, 1), map[simd.Vec3]bool{{X: 1, Y: 1}: true}
	for range cells {
		i := r.IntN(len(ring))
		a, b := ring[i], ring[(i+1)%len(ring)]
		out := simd.Vec3{X: b.Y - a.Y, Y: a.X - b.X}
		if cell := a.Add(b).Add(out); !used[cell] {
			used[cell] = true
			ring = slices.Insert(ring, i+1, a.Add(out), b.Add(out))
		}
	}
	return ring
}

func star(r *rand.Rand, n int) []simd.Vec3 {
	corners := make([]simd.Vec3, n)
	for i := range corners {
		y, x := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		corners[i] = simd.Vec3{X: float32(x), Y: float32(y)}.Scale(0.2 + r.Float32())
	}
	return corners
}

func TestRandomOutlines(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		requireCover(t, maze(r, r.IntN(80)))
		requireCover(t, star(r, 4+r.IntN(40)))
	}
	requireCover(t, star(r, 20000))
}

func TestNonsenseStillGetsItsTriangles(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	values := []float32{0, 1, 2, 3, 4, 5, -1, math.MaxFloat32, float32(math.Inf(1)), float32(math.NaN())}
	for round := range 2000 {
		pick := func() float32 { return values[r.IntN(7+round%4)] }
		corners := make([]simd.Vec3, r.IntN(40))
		for i := range corners {
			corners[i] = simd.Vec3{X: pick(), Y: pick(), Z: pick()}
		}
		got, err := polygon.Triangulate([]uint32{7}, corners, ample())
		require.NoError(t, err)
		require.Len(t, got, 1+3*max(len(corners)-2, 0))
	}
}

func TestWorkIsCharged(t *testing.T) {
	const n = 6000
	flower, tangle, r := make([]simd.Vec3, n), make([]simd.Vec3, n), rand.New(rand.NewPCG(7, 8))
	for i := range n {
		if y, x := math.Sincos(2 * math.Pi * float64(i) / n); i%3 != 0 {
			flower[i] = simd.Vec3{X: float32(x), Y: float32(y)}
		}
		tangle[i] = simd.Vec3{X: r.Float32(), Y: r.Float32()}
	}
	_, err := polygon.Triangulate(nil, flower, allowance.New(asset.Limits{Bytes: 1}, n))
	require.NoError(t, err, "petals that meet in one point take less than a byte of a file earns for each corner")
	_, err = polygon.Triangulate(nil, tangle, allowance.New(asset.Limits{Bytes: 1}, n/3))
	require.ErrorAs(t, err, new(*asset.LimitError))
	require.ErrorContains(t, err, "a polygon of 6000 corners")
}

func TestConvexIsAFanWithoutAllocating(t *testing.T) {
	corners, dst := outline(0, 0, 2, 0, 3, 1, 1, 3, -1, 1), make([]uint32, 0, 9)
	require.Zero(t, testing.AllocsPerRun(10, func() { dst, _ = polygon.Triangulate(dst[:0], corners, nil) }))
	require.Equal(t, []uint32{0, 1, 2, 0, 2, 3, 0, 3, 4}, dst)
}

func BenchmarkStar(b *testing.B) {
	for _, n := range []int{1000, 100000} {
		corners := star(rand.New(rand.NewPCG(5, 6)), n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				_, err := polygon.Triangulate(nil, corners, ample())
				require.NoError(b, err)
			}
		})
	}
}
