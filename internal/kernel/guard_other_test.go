//go:build !unix

package kernel

import (
	"slices"
	"testing"
)

// guarded only copies items, as there are no guard pages here.
func guarded[T any](_ *testing.T, items []T, _ bool) []T { return slices.Clone(items) }
