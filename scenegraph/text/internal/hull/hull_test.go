package hull

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/simd"
)

// checkHull requires a closed surface with no point more than slack above any face, and returns its volume.
func checkHull(t require.TestingT, points, vertices []simd.Vec3, indices []uint32, slack float32) (volume float32) {
	require.Len(t, indices, 3*(2*len(vertices)-4), "Euler's formula")
	edges := map[[2]uint32]int{}
	for i := 0; i < len(indices); i += 3 {
		a, b, c := vertices[indices[i]], vertices[indices[i+1]], vertices[indices[i+2]]
		normal := b.Sub(a).Cross(c.Sub(a))
		volume += normal.Dot(a) / 6
		var highest float32
		for _, p := range points {
			highest = max(highest, normal.Normalize().Dot(p.Sub(a)))
		}
		require.LessOrEqual(t, highest, slack)
		for j := range 3 {
			edges[[2]uint32{indices[i+j], indices[i+(j+1)%3]}]++
		}
	}
	for edge := range edges {
		require.Equal(t, 1, edges[[2]uint32{edge[1], edge[0]}])
	}
	return volume
}

func TestASolidLatticeGivesItsCorners(t *testing.T) {
	var points []simd.Vec3
	for i := range 2 * 125 {
		points = append(points, simd.Vec3{X: float32(i % 5), Y: float32(i / 5 % 5), Z: float32(i / 25 % 5)})
	}
	vertices, indices, err := Of(points)
	require.NoError(t, err)
	assert.Len(t, vertices, 8)
	assert.InDelta(t, 64, checkHull(t, points, vertices, indices, 0), 1e-4)
}

func TestEveryPointOfASphereIsOnItsHull(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	points := make([]simd.Vec3, 500)
	for i := range points {
		points[i] = simd.Vec3{X: float32(random.NormFloat64()), Y: float32(random.NormFloat64()), Z: float32(random.NormFloat64())}.Normalize()
	}
	vertices, indices, err := Of(points)
	require.NoError(t, err)
	assert.Len(t, vertices, len(points))
	assert.InDelta(t, 4.1, checkHull(t, points, vertices, indices, 1e-5), 0.09)
}

// Points on a small lattice are mostly repeated, collinear or coplanar.
func TestDegeneratePoints(t *testing.T) {
	anyPoint := rapid.Map(rapid.IntRange(0, 124), func(i int) simd.Vec3 {
		return simd.Vec3{X: float32(i % 5), Y: float32(i / 5 % 5), Z: float32(i / 25)}
	})
	rapid.Check(t, func(t *rapid.T) {
		points := rapid.SliceOfN(anyPoint, 4, 60).Draw(t, "points")
		vertices, indices, err := Of(append(points, points...))
		if err == nil {
			require.Positive(t, checkHull(t, points, vertices, indices, 1e-5))
			return
		}
		for _, a := range points {
			for _, b := range points {
				normal := a.Sub(points[0]).Cross(b.Sub(points[0]))
				for _, c := range points {
					require.Zero(t, normal.Dot(c.Sub(points[0])), "called flat")
				}
			}
		}
	})
}

func TestFlatPointsHaveNoHull(t *testing.T) {
	for _, points := range [][]simd.Vec3{nil, make([]simd.Vec3, 5), {{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}}, {{}, {X: 1, Z: 1}, {Y: 1}, {X: 1, Y: 1, Z: 1}}} {
		_, _, err := Of(points)
		assert.ErrorIs(t, err, ErrFlat)
	}
}
