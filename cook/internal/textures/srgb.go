package textures

import (
	"math"
	"sync"
)

// mul rounds its product, which stops the compiler from fusing it with a sum on the
// machines that can. Every product of floats in this package goes through it.
func mul[F float32 | float64](a, b F) F {
	return F(a * b) //nolint:unconvert // the conversion is what rounds
}

// A transfer converts between sRGB and linear light. Its tables are built from the
// operations that IEEE 754 rounds exactly, since math.Pow differs between machines.
type transfer struct {
	linear  [1 << 16]float32         // by 16-bit sRGB value
	encoded [encodeSteps + 2]float32 // by the square root of the linear value
}

const encodeSteps = 4096

var srgb = sync.OnceValue(func() *transfer {
	t := new(transfer)
	r := 1.0
	for i := len(t.linear) - 1; i >= 0; i-- {
		v := float64(i) / 0xffff
		t.linear[i] = float32(v / 12.92)
		if v > 0.04045 {
			base := (v + 0.055) / 1.055
			square := mul(base, base)
			r = root(square, 5, r)
			t.linear[i] = float32(mul(square, r)) // base^2.4
		}
	}
	r = 1
	for i := len(t.encoded) - 1; i > 0; i-- {
		s := float64(i) / encodeSteps
		r = root(s, 6, r)
		t.encoded[i] = float32(mul(1.055, s/r) - 0.055) // s/r is (s²)^(1/2.4)
	}
	return t
})

// root returns the nth root of v, by Newton's method from a close guess.
func root(v float64, n int, guess float64) float64 {
	for range 3 {
		power := guess
		for range n - 2 {
			power = mul(power, guess)
		}
		guess += (v/power - guess) / float64(n)
	}
	return guess
}

// decode takes a value from 0 to 1.
func (t *transfer) decode(v float32) float32 { return t.linear[uint16(mul(v, 0xffff)+0.5)] }

func (t *transfer) encode(v float32) float32 {
	switch {
	case v <= 0.0031308:
		return mul(v, 12.92)
	case v >= 1:
		return 1
	}
	at := mul(sqrt(v), encodeSteps)
	i := int(at)
	return t.encoded[i] + mul(at-float32(i), t.encoded[i+1]-t.encoded[i])
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
