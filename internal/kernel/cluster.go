package kernel

import (
	"math/bits"

	"github.com/quarry/quarry/simd"
)

// Cluster grows a box to hold those of up to 64 boxes whose bits are set.
// It passes over a coordinate that is not a number.
func Cluster(box *simd.Box, boxes []Boxes, set uint64) {
	if set == 0 {
		return
	}
	blocks := (bits.Len64(set) + Lanes - 1) / Lanes
	if _ = boxes[blocks-1]; frameAccelerated {
		clusterAsm(box, &boxes[0], set, blocks)
	} else {
		clusterGo(box, boxes, set)
	}
}

func clusterGo(box *simd.Box, boxes []Boxes, set uint64) {
	for ; set != 0; set &= set - 1 {
		i := uint(bits.TrailingZeros64(set))
		for axis := range 3 {
			center, extent := boxes[i/Lanes][axis][i%Lanes], boxes[i/Lanes][3+axis][i%Lanes]
			include(box, axis, center-extent, center+extent)
		}
	}
}
