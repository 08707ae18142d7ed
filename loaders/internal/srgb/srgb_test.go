package srgb

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLinear(t *testing.T) {
	for level := 11; level <= 255; level++ {
		x := float32(level) / 255
		assert.InEpsilon(t, math.Pow((float64(x)+0.055)/1.055, 2.4), Linear(x), 1e-7)
	}
	assert.InEpsilon(t, 0.04/12.92, Linear(0.04), 1e-7)
	assert.Equal(t, float32(3), Linear(3))
}
