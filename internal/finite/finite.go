// Package finite looks for NaNs and infinities. Whole scenes and clips pass through it as they load.
package finite

//go:generate go run -C ../kernel/gen ./finite -out ../../finite/highest_amd64.s

import (
	"encoding/binary"
	"slices"

	"github.com/quarry/quarry/internal/raw"
)

// Not reports whether x is NaN or infinite.
func Not(x float32) bool { return x-x != 0 }

// FirstNot returns the position of the first NaN or infinity, or -1.
func FirstNot(numbers []float32) int {
	sound := skipVectors(numbers)
	sound += skipWords(numbers[sound:])
	if i := slices.IndexFunc(numbers[sound:], Not); i >= 0 {
		return sound + i
	}
	return -1
}

// skipWords returns a count of leading numbers that are all finite. It takes eight a step.
func skipWords(numbers []float32) int {
	// Adding 1 to an exponent carries into the sign's place only if it is all ones.
	const exponents, ones, signs = 0x7f800000_7f800000, 0x00800000_00800000, 0x80000000_80000000
	carries := func(pair []byte) uint64 { return binary.NativeEndian.Uint64(pair)&exponents + ones }
	steps := raw.Slice[[32]byte](raw.Bytes(numbers))
	for i := range steps {
		if step := steps[i][:]; (carries(step)|carries(step[8:])|carries(step[16:])|carries(step[24:]))&signs != 0 {
			return 8 * i
		}
	}
	return 8 * len(steps)
}
