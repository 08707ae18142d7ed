// Package meshopt holds the algorithms that prepare triangle meshes for a GPU:
// welding, tangents, vertex-cache order and simplification.
//
// They take plain slices, trust their indices, and give the same result on every
// machine: each product is rounded before it is added to anything, and the only
// library function in their arithmetic is the square root.
package meshopt

import (
	"math"

	"github.com/quarry/quarry/simd"
)

// vec is a vector in double precision, in which no product of positions overflows.
type vec struct{ x, y, z float64 }

func widen(v simd.Vec3) vec     { return vec{float64(v.X), float64(v.Y), float64(v.Z)} }
func (v vec) narrow() simd.Vec3 { return simd.Vec3{X: float32(v.x), Y: float32(v.y), Z: float32(v.z)} }

func (v vec) add(w vec) vec       { return vec{v.x + w.x, v.y + w.y, v.z + w.z} }
func (v vec) sub(w vec) vec       { return vec{v.x - w.x, v.y - w.y, v.z - w.z} }
func (v vec) scale(s float64) vec { return vec{float64(v.x * s), float64(v.y * s), float64(v.z * s)} }
func (v vec) dot(w vec) float64   { return float64(v.x*w.x) + float64(v.y*w.y) + float64(v.z*w.z) }
func (v vec) length() float64     { return math.Sqrt(v.dot(v)) }

func (v vec) cross(w vec) vec {
	return vec{
		float64(v.y*w.z) - float64(v.z*w.y),
		float64(v.z*w.x) - float64(v.x*w.z),
		float64(v.x*w.y) - float64(v.y*w.x),
	}
}

// unit returns v at length 1, or zero if it has no finite length.
func (v vec) unit() vec {
	if length := v.length(); length > 0 && length <= math.MaxFloat64 {
		return v.scale(1 / length)
	}
	return vec{}
}

// across returns the part of v that is at right angles to the unit vector n.
func (v vec) across(n vec) vec { return v.sub(n.scale(v.dot(n))) }

// Normal returns the unit normal of a counter-clockwise triangle, or zero if it has no area.
func Normal(a, b, c simd.Vec3) simd.Vec3 {
	return widen(b).sub(widen(a)).cross(widen(c).sub(widen(a))).unit().narrow()
}

// Angle returns the angle between two vectors in radians, or 0 if either is zero.
func Angle(a, b simd.Vec3) float32 { return float32(angle(widen(a), widen(b))) }

func angle(a, b vec) float64 {
	if a, b = a.unit(), b.unit(); a == (vec{}) || b == (vec{}) {
		return 0
	}
	// These are twice the sine and cosine of half the angle. Halving twice more
	// gives a tangent below 0.42, where eight terms of the series are good to 1e-7.
	sin, cos := a.sub(b).length(), a.add(b).length()
	t := sin / (2 + cos)
	t /= 1 + math.Sqrt(1+float64(t*t))
	var series float64
	for k := 15.0; k > 0; k -= 2 {
		series = 1/k - float64(series*t*t)
	}
	return float64(8 * t * series)
}
