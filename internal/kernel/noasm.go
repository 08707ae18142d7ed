//go:build !(amd64 || arm64) || purego || race

package kernel

import "github.com/quarry/quarry/simd"

const (
	accelerated    = false
	instructionSet = ""
)

// These let the callers compile, and accelerated keeps them from being called.
var (
	updateAsm func(worlds, out *Worlds, locals *Locals, plans *Plan, blocks int)
	gatherAsm func(dst *Locals, to *uint16, src *simd.Transform, from *uint32, blocks, ahead int)
	boundAsm  func(dst, boxes *Boxes, worlds *Worlds, blocks int)
	cullAsm   func(visible *uint8, boxes *Boxes, frustum *simd.Frustum, blocks int)
)
