package kernel

import (
	"testing"

	"github.com/quarry/quarry/internal/testenv"
)

func guarded[T any](t *testing.T, items []T, atEnd bool) []T { return testenv.Guarded(t, items, atEnd) }
