//go:build !purego && !race

package kernel

import "github.com/quarry/quarry/simd"

// frameAccelerated is accelerated for posing, skinning and clustering, which have only AVX2.
var frameAccelerated = accelerated

//go:noescape
func lerpAsm(dst, a, b *float32, t float32, blocks int)

//go:noescape
func slerpAsm(dst, a, b *float32, turns *turnBlock, weights *[2]series, blocks int)

//go:noescape
func skinAsm(dst *simd.Affine, worlds *WorldRef, binds *simd.Affine, count int)

//go:noescape
func encloseAsm(box *simd.Box, hulls *Hull, worlds *WorldRef, count int)

//go:noescape
func clusterAsm(box *simd.Box, boxes *Boxes, set uint64, blocks int)
