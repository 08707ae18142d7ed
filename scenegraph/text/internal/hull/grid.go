package hull

import (
	"math"

	"github.com/quarry/quarry/simd"
)

// A point is a place on the grid, or a vector between two.
type point [3]int64

// steps is the grid's size along each axis. A triple product is then under 6 × 2^60.
const steps = 1 << 20

// snap stretches the grid over the points' bounds, and moves each point onto it.
// Stretching does not change which points make the hull.
func snap(points []simd.Vec3) []point {
	if len(points) == 0 {
		return nil
	}
	low, high := points[0], points[0]
	for _, p := range points {
		low, high = low.Min(p), high.Max(p)
	}
	snapped := make([]point, len(points))
	for i, p := range points {
		snapped[i] = point{step(p.X, low.X, high.X), step(p.Y, low.Y, high.Y), step(p.Z, low.Z, high.Z)}
	}
	return snapped
}

func step(x, low, high float32) int64 {
	if low == high {
		return 0
	}
	return int64(math.Round((float64(x) - float64(low)) / (float64(high) - float64(low)) * steps))
}

func (p point) sub(q point) point { return point{p[0] - q[0], p[1] - q[1], p[2] - q[2]} }

func (p point) dot(q point) int64 { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] }

func (p point) cross(q point) point {
	return point{p[1]*q[2] - p[2]*q[1], p[2]*q[0] - p[0]*q[2], p[0]*q[1] - p[1]*q[0]}
}

// size is the largest magnitude among p's coordinates, which unlike its length cannot overflow.
func (p point) size() int64 { return max(p[0], -p[0], p[1], -p[1], p[2], -p[2]) }
