//go:build !unix

package testenv

import (
	"slices"
	"testing"
)

// Guarded only copies items, as there are no guard pages here.
func Guarded[T any](_ *testing.T, items []T, _ bool) []T { return slices.Clone(items) }
