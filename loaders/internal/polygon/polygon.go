// Package polygon cuts the faces of model files into triangles.
package polygon

import (
	"fmt"
	"math"

	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// Triangulate appends to dst exactly len(corners)-2 triangles that cover the
// polygon, as positions in corners and with the polygon's winding. Fewer than
// three corners give none.
//
// A convex polygon becomes a fan from its first corner, without allocating. Any
// other may be concave, touch itself, as one with a bridge to a hole does, or
// repeat corners. One that is not flat is cut as seen along its mean normal. One
// that crosses itself has no right answer, but still gets its triangles. The
// result is the same on every machine.
//
// A tangled polygon can take more than linear time, so the work is charged to a.
// The only error is that a has run out.
func Triangulate(dst []uint32, corners []simd.Vec3, a *allowance.Allowance) ([]uint32, error) {
	if len(corners) > 3 {
		if v := viewOf(corners); !v.convex(corners) {
			dst, err := clip(dst, v, corners, a)
			if err != nil {
				return nil, fmt.Errorf("a polygon of %d corners: %w", len(corners), err)
			}
			return dst, nil
		}
	}
	for i := 2; i < len(corners); i++ {
		dst = append(dst, 0, uint32(i-1), uint32(i))
	}
	return dst, nil
}

// A point is a corner in the plane.
type point [2]float64

// turn is positive if a, b, c run counter-clockwise, and zero if they are in line.
func turn(a, b, c point) float64 {
	return float64((b[0]-a[0])*(c[1]-a[1])) - float64((b[1]-a[1])*(c[0]-a[0]))
}

// A view is a parallel projection in which a polygon runs counter-clockwise. It
// looks along normal, onto the plane of the two axes that the normal is least along.
type view struct {
	x, y, depth int
	slant       point // how far x and y move for a unit of depth
}

func viewOf(corners []simd.Vec3) view {
	var normal [3]float64
	origin := widen(corners[0])
	for i := 2; i < len(corners); i++ {
		b, c := widen(corners[i-1]), widen(corners[i])
		for axis := range normal {
			x, y := (axis+1)%3, (axis+2)%3
			normal[axis] += turn(point{origin[x], origin[y]}, point{b[x], b[y]}, point{c[x], c[y]})
		}
	}
	var v view
	for axis := range normal {
		if math.Abs(normal[axis]) > math.Abs(normal[v.depth]) {
			v.depth = axis
		}
	}
	if v.x, v.y = (v.depth+1)%3, (v.depth+2)%3; normal[v.depth] < 0 {
		v.x, v.y = v.y, v.x
	}
	if normal[v.depth] != 0 && warped(corners, normal) {
		v.slant = point{normal[v.x] / normal[v.depth], normal[v.y] / normal[v.depth]}
	}
	return v
}

// warped reports whether the corners lie well off one plane. A flat polygon is
// seen along an axis instead of its normal, which adds no rounding, so that
// corners in line stay in line.
func warped(corners []simd.Vec3, normal [3]float64) bool {
	const tolerance = 1e-3 // of the polygon's size
	var height, size float64
	origin := widen(corners[0])
	for _, corner := range corners[1:] {
		var along float64
		for axis, x := range widen(corner) {
			along += float64((x - origin[axis]) * normal[axis])
			size = max(size, math.Abs(x-origin[axis]))
		}
		height = max(height, math.Abs(along))
	}
	return height > tolerance*size*(math.Abs(normal[0])+math.Abs(normal[1])+math.Abs(normal[2]))
}

func widen(p simd.Vec3) [3]float64 { return [3]float64{float64(p.X), float64(p.Y), float64(p.Z)} }

func (v view) project(corner simd.Vec3) point {
	p := widen(corner)
	return point{p[v.x] - float64(v.slant[0]*p[v.depth]), p[v.y] - float64(v.slant[1]*p[v.depth])}
}

// convex reports whether the polygon turns left at every corner, and goes round once.
func (v view) convex(corners []simd.Vec3) bool {
	first, a, b := v.project(corners[0]), v.project(corners[len(corners)-2]), v.project(corners[len(corners)-1])
	for i, corner := range corners {
		c := v.project(corner)
		if turn(a, b, c) <= 0 || (i >= 2 && turn(first, b, c) <= 0) {
			return false
		}
		a, b = b, c
	}
	return true
}
