package simd_test

import (
	"fmt"

	"github.com/quarry/quarry/simd"
)

func ExampleTransform() {
	table := simd.At(10, 0, 0)
	table.Rotation = simd.Euler(0, 180, 0)
	lamp := table.Affine().Mul(simd.At(1, 2, 0).Affine())
	fmt.Println(lamp.Column(3))
	// Output: {9 2 0}
}

func ExampleAffine_Decompose() {
	slanted := simd.Affine{{1, 1, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}
	outer, inner, sheared := slanted.Decompose()
	p := outer.Affine().Mul(inner.Affine()).Point(simd.Vec3{Y: 1})
	fmt.Printf("%t %.3f %.3f\n", sheared, p.X, p.Y)
	// Output: true 1.000 1.000
}
