// Package simd holds the vector, quaternion and affine types that Quarry's
// SIMD kernels work on. Conventions are glTF's: metres, Y up, right-handed.
//
// Every product here is rounded before it is added to anything, which stops the
// compiler from fusing the two. Results are therefore the same on every machine,
// and safe to store in a pak.
package simd

import "math"

// Vec3 is a point or a direction.
type Vec3 struct{ X, Y, Z float32 }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Scale returns v times s.
func (v Vec3) Scale(s float32) Vec3 {
	return Vec3{float32(v.X * s), float32(v.Y * s), float32(v.Z * s)}
}

// Dot returns the dot product of v and w.
func (v Vec3) Dot(w Vec3) float32 { return float32(v.X*w.X) + float32(v.Y*w.Y) + float32(v.Z*w.Z) }

// Cross returns the cross product of v and w.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		float32(v.Y*w.Z) - float32(v.Z*w.Y),
		float32(v.Z*w.X) - float32(v.X*w.Z),
		float32(v.X*w.Y) - float32(v.Y*w.X),
	}
}

// Length returns the length of v.
func (v Vec3) Length() float32 { return float32(v.wide().length()) }

// Normalize returns v at length 1, or the zero vector if v has no length.
func (v Vec3) Normalize() Vec3 {
	w := v.wide()
	length := w.length()
	if length == 0 {
		return Vec3{}
	}
	return w.scale(1 / length).narrow()
}

// Min returns the smaller of each pair of components.
func (v Vec3) Min(w Vec3) Vec3 { return Vec3{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z)} }

// Max returns the larger of each pair of components.
func (v Vec3) Max(w Vec3) Vec3 { return Vec3{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z)} }

// wide is a Vec3 in double precision, for sums that could overflow or cancel.
type wide [3]float64

func (v Vec3) wide() wide   { return wide{float64(v.X), float64(v.Y), float64(v.Z)} }
func (v wide) narrow() Vec3 { return Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

func (v wide) add(w wide) wide { return wide{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }

func (v wide) scale(s float64) wide {
	return wide{float64(v[0] * s), float64(v[1] * s), float64(v[2] * s)}
}

func (v wide) dot(w wide) float64 {
	return float64(v[0]*w[0]) + float64(v[1]*w[1]) + float64(v[2]*w[2])
}

func (v wide) cross(w wide) wide {
	return wide{
		float64(v[1]*w[2]) - float64(v[2]*w[1]),
		float64(v[2]*w[0]) - float64(v[0]*w[2]),
		float64(v[0]*w[1]) - float64(v[1]*w[0]),
	}
}

func (v wide) length() float64 { return math.Sqrt(v.dot(v)) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
