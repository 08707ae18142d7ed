package obj

import (
	"math"
	"slices"
)

var white = [4]float32{1, 1, 1, 1}

// linearizeColors converts the colours of a file's vertices, in which -1 stands
// for none, from sRGB. They count up to 255 if all are whole and some exceed 1.
func linearizeColors(colors [][4]float32) {
	fractional := func(x float32) bool { return float64(x) != math.Trunc(float64(x)) }
	full := float32(1)
	if slices.ContainsFunc(colors, func(c [4]float32) bool { return slices.Max(c[:]) > 1 }) &&
		!slices.ContainsFunc(colors, func(c [4]float32) bool { return slices.ContainsFunc(c[:], fractional) }) {
		full = 255
	}
	for i := range colors {
		for channel, x := range colors[i] {
			switch {
			case x < 0:
				x = 1
			case channel == 3:
				x = min(x/full, 1)
			default:
				x = linear(float64(min(x/full, 1)))
			}
			colors[i][channel] = x
		}
	}
}

// linear decodes an sRGB value from 0 to 1. It takes the power 2.4 by Newton's
// method for a fifth root, because math.Pow differs between machines.
func linear(x float64) float32 {
	if x <= 0.04045 {
		return float32(x / 12.92)
	}
	x = (x + 0.055) / 1.055
	root := math.Sqrt(x)
	for range 5 {
		root = (float64(4*root) + x*x/(root*root*root*root)) / 5
	}
	return float32(x * x * root)
}
