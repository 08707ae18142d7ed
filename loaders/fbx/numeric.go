package fbx

import (
	"math"

	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// As in package simd, each product in this package is rounded by a conversion
// before it is added to anything, and of package math only the exactly rounded
// functions are used. That makes drafts the same on every machine.

var ones = simd.Vec3{X: 1, Y: 1, Z: 1}

func vec3(v []float64) simd.Vec3 {
	return simd.Vec3{X: float32(v[0]), Y: float32(v[1]), Z: float32(v[2])}
}

// mul multiplies component by component.
func mul(a, b simd.Vec3) simd.Vec3 {
	return simd.Vec3{X: float32(a.X * b.X), Y: float32(a.Y * b.Y), Z: float32(a.Z * b.Z)}
}

// invertible returns a scale with 1 in place of each component that is too small to undo.
func invertible(v simd.Vec3) simd.Vec3 {
	for _, x := range [...]*float32{&v.X, &v.Y, &v.Z} {
		if math.Abs(float64(*x)) < 1e-12 {
			*x = 1
		}
	}
	return v
}

func reciprocal(v simd.Vec3) simd.Vec3 {
	v = invertible(v)
	return simd.Vec3{X: 1 / v.X, Y: 1 / v.Y, Z: 1 / v.Z}
}

// uniform reports whether a scale is the same along each axis, but for the exporter's rounding.
func uniform(v simd.Vec3) bool {
	return float64(max(v.X, v.Y, v.Z)-min(v.X, v.Y, v.Z)) <= 1e-5*math.Abs(float64(v.X))
}

// floats views a value that is made of float32s.
func floats[T any](v T) []float32 { return raw.Slice[float32](raw.Of(&v)) }

func allFinite(values []float32) bool { return finite.FirstNot(values) < 0 }

func saturate(x float64) float32 { return float32(min(max(x, 0), 1)) }

func sincos(degrees float64) (sin, cos float64) {
	q := simd.AxisAngle(simd.Vec3{Z: 1}, 2*float64(degrees))
	return float64(q.Z), float64(q.W)
}

// atan returns degrees. It halves the angle until a short Taylor series is exact.
func atan(x float64) float64 {
	const halvings = 4
	for range halvings {
		x /= 1 + math.Sqrt(1+float64(x*x))
	}
	sum := 0.0
	for n := 11.0; n > 0; n -= 2 {
		sum = 1/n - float64(x*x*sum)
	}
	return float64(sum * x * (1 << halvings * 180 / math.Pi))
}
