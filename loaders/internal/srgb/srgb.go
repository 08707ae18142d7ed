// Package srgb decodes sRGB values, with the same bits on every machine.
package srgb

import "math"

// Linear undoes the sRGB curve. Values above 1 are light, not colour, and are kept.
func Linear(encoded float32) float32 {
	switch {
	case encoded <= 0.04045:
		return encoded / 12.92
	case encoded >= 1:
		return encoded
	}
	// math.Pow differs between machines. x^2.4 is x² times the fifth root of x², which
	// Newton's method finds.
	x := (float64(encoded) + 0.055) / 1.055
	root := math.Sqrt(x)
	for range 5 {
		root = (float64(4*root) + x*x/(root*root*root*root)) / 5
	}
	return float32(x * x * root)
}
