package asset

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/internal/finite"
	"github.com/quarry/quarry/internal/raw"
)

// checkFinite returns an error if any of the numbers is NaN or infinite.
func checkFinite(numbers ...float32) error {
	if i := slices.IndexFunc(numbers, finite.Not); i >= 0 {
		return fmt.Errorf("%g is not a finite number", numbers[i])
	}
	return nil
}

// floatsOf views values that are made only of float32s.
func floatsOf[T any](values []T) []float32 { return raw.Slice[float32](raw.Bytes(values)) }
