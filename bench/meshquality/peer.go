//go:build peers

package main

// #cgo LDFLAGS: -lmeshoptimizer
// #include <meshoptimizer.h>
import "C"

import (
	"unsafe"

	"github.com/quarry/quarry/simd"
)

func cIndices(indices []uint32) *C.uint { return (*C.uint)(unsafe.SliceData(indices)) }

// misses counts the vertices that a first-in, first-out cache of the given size transforms.
func misses(indices []uint32, vertices, size int) float64 {
	stats := C.meshopt_analyzeVertexCache(cIndices(indices), C.size_t(len(indices)), C.size_t(vertices), C.uint(size), 0, 0)
	return float64(stats.vertices_transformed)
}

func peerOrder(indices []uint32, vertices int) []uint32 {
	out := make([]uint32, len(indices))
	C.meshopt_optimizeVertexCache(cIndices(out), cIndices(indices), C.size_t(len(indices)), C.size_t(vertices))
	return out
}

// peerSimplify stops at the target, or at an error of tolerance times the mesh's longest side.
func peerSimplify(positions []simd.Vec3, indices []uint32, target int, tolerance float64) []uint32 {
	out := make([]uint32, len(indices))
	n := C.meshopt_simplify(cIndices(out), cIndices(indices), C.size_t(len(indices)),
		(*C.float)(&positions[0].X), C.size_t(len(positions)), C.size_t(unsafe.Sizeof(positions[0])),
		C.size_t(3*target), C.float(tolerance), 0, nil)
	return out[:n]
}
