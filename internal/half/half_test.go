package half

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// magnitude is the standard's formula. For the bits of infinity it gives 65,536.
func magnitude(h uint16) float32 {
	exponent, fraction := int(h>>10&31), float64(h&1023)
	if exponent == 0 {
		return float32(math.Ldexp(fraction, -24))
	}
	return float32(math.Ldexp(1024+fraction, exponent-25))
}

const infinity, sign = 0x7c00, 0x8000

func TestEveryFiniteHalf(t *testing.T) {
	for h := range uint16(infinity) {
		value, tie := magnitude(h), (magnitude(h)+magnitude(h+1))/2
		if Float32(h) != value || math.Float32bits(Float32(h|sign)) != math.Float32bits(-value) {
			t.Fatalf("%#x is %g, not %g", h, Float32(h), value)
		}
		for f, want := range map[float32]uint16{value: h, math.Nextafter32(tie, 0): h, tie: h + h&1, math.Nextafter32(tie, 1e9): h + 1} {
			if From(f) != want || From(-f) != want|sign {
				t.Fatalf("%g gives %#x, not %#x", f, From(f), want)
			}
		}
	}
}

func TestInfinityAndNaN(t *testing.T) {
	require.True(t, math.IsInf(float64(Float32(infinity|sign)), -1))
	for _, f := range []float32{65536, 1e5, math.MaxFloat32, float32(math.Inf(1))} {
		require.EqualValues(t, infinity, From(f))
	}
	for h := uint16(infinity + 1); h < sign; h++ {
		require.True(t, math.IsNaN(float64(Float32(h))))
	}
	require.Greater(t, From(math.Float32frombits(0x7f800001)), uint16(infinity), "a NaN whose payload is too small to keep")
}
