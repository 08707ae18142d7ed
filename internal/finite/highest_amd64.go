//go:build !purego && !race

package finite

import "github.com/klauspost/cpuid/v2"

const (
	stride  = 32
	longest = 16 << 10 // of one call of the assembly, which cannot be preempted
)

var accelerated = cpuid.CPU.Supports(cpuid.AVX2)

// skipVectors is skipWords in far longer steps.
func skipVectors(numbers []float32) (sound int) {
	for accelerated && len(numbers)-sound >= stride {
		n := min(len(numbers)-sound, longest) / stride * stride
		if !allFinite(numbers[sound:][:n]) {
			break
		}
		sound += n
	}
	return sound
}

//go:noinline
func allFinite(numbers []float32) bool {
	const infinity = 0x7f800000
	return highestAsm(numbers) < infinity<<1
}

// highestAsm returns the highest of the numbers' bits, each shifted left by one.
// Their count is a positive multiple of the stride.
//
//go:noescape
func highestAsm(numbers []float32) uint32
