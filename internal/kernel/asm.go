//go:build (amd64 || arm64) && !purego && !race

package kernel

import "github.com/quarry/quarry/simd"

//go:noescape
func updateAsm(worlds, out *Worlds, locals *Locals, plans *Plan, blocks int)

//go:noescape
func gatherAsm(dst *Locals, to *uint16, src *simd.Transform, from *uint32, blocks, ahead int)

//go:noescape
func boundAsm(dst, boxes *Boxes, worlds *Worlds, blocks int)

//go:noescape
func cullAsm(visible *uint8, boxes *Boxes, frustum *simd.Frustum, blocks int)
