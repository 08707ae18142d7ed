//go:build !amd64 || purego || race

package kernel

import "github.com/quarry/quarry/simd"

const frameAccelerated = false

// These let the callers compile, and frameAccelerated keeps them from being called.

func lerpAsm(_, _, _ *float32, _ float32, _ int)                   {}
func slerpAsm(_, _, _ *float32, _ *turnBlock, _ *[2]series, _ int) {}
func skinAsm(*simd.Affine, *WorldRef, *simd.Affine, int)           {}
func encloseAsm(*simd.Box, *Hull, *WorldRef, int)                  {}
func clusterAsm(*simd.Box, *Boxes, uint64, int)                    {}
