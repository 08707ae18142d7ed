package obj

import (
	"math"
	"slices"

	"github.com/quarry/quarry/loaders/internal/srgb"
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
				x = srgb.Linear(min(x/full, 1))
			}
			colors[i][channel] = x
		}
	}
}
