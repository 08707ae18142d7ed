//go:build !purego && !race

package textures

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/quarry/quarry/internal/pixels"
)

var accelerated = cpuid.CPU.Supports(cpuid.AVX2)

//go:noescape
func halveAsm(dst, upper, lower *pixels.Color, pairs int)

//go:noescape
func leaveAsm(dst *byte, src *pixels.Color, pairs int, encoded *float32, covered, opaque bool)
