//go:build !amd64 || purego || race

package textures

import "github.com/quarry/quarry/internal/pixels"

const accelerated = false

// These let the callers compile, and accelerated keeps them from being called.
var (
	halveAsm func(dst, upper, lower *pixels.Color, pairs int)
	leaveAsm func(dst *byte, src *pixels.Color, pairs int, encoded *float32, covered, opaque bool)
)
