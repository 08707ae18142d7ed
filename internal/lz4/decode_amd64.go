//go:build !purego && !race

package lz4

import "github.com/klauspost/cpuid/v2"

var accelerated = cpuid.CPU.Supports(cpuid.AVX2)

// decodeOneAsm advances a cursor by whole sequences, as long as they are sound and not
// near the end of either slice. It may scribble on the rest of Dst.
//
//go:noescape
func decodeOneAsm(cursors *cursor)

// decodeTwoAsm does so for two, until either stops.
//
//go:noescape
func decodeTwoAsm(cursors *[2]cursor)

// A period tells the assembly how to repeat a pattern of up to 16 bytes.
type period struct {
	shuffle [32]uint8 // fills a vector with it
	step    uint8     // the most whole periods in a vector, in bytes
	_       [31]byte
}

// periods is indexed by the pattern's length.
var periods [17]period

func init() {
	for n := 1; n < len(periods); n++ {
		p := &periods[n]
		for i := range p.shuffle {
			p.shuffle[i] = uint8(i % n)
		}
		p.step = uint8(len(p.shuffle) / n * n)
	}
}
