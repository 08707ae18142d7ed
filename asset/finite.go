package asset

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/quarry/quarry/internal/raw"
)

func notFinite(x float32) bool { return x-x != 0 }

// firstNotFinite returns the position of the first NaN or infinity, or -1.
func firstNotFinite(numbers []float32) int {
	// Adding 1 to an exponent carries into the sign's place only if it is all ones.
	// Whole scenes pass through here as they load, so this takes eight numbers a step.
	const exponents, ones, signs = 0x7f800000_7f800000, 0x00800000_00800000, 0x80000000_80000000
	carries := func(pair []byte) uint64 { return binary.NativeEndian.Uint64(pair)&exponents + ones }
	steps := raw.Slice[[32]byte](raw.Bytes(numbers))
	sound := 0
	for ; sound < len(steps); sound++ {
		step := steps[sound][:]
		if (carries(step)|carries(step[8:])|carries(step[16:])|carries(step[24:]))&signs != 0 {
			break
		}
	}
	if i := slices.IndexFunc(numbers[8*sound:], notFinite); i >= 0 {
		return 8*sound + i
	}
	return -1
}

// checkFinite returns an error if any of the numbers is NaN or infinite.
func checkFinite(numbers ...float32) error {
	if i := slices.IndexFunc(numbers, notFinite); i >= 0 {
		return fmt.Errorf("%g is not a finite number", numbers[i])
	}
	return nil
}

// floatsOf views values that are made only of float32s.
func floatsOf[T any](values []T) []float32 { return raw.Slice[float32](raw.Bytes(values)) }
