// Package vmem allocates memory that the garbage collector neither scans nor
// paces on, and that C may read: anonymous mappings. On wasm, which has none,
// and under the race detector, which would not see them, it uses the Go heap.
//
// Such memory must never hold the only pointer to a Go object.
package vmem

import (
	"fmt"
	"sync/atomic"

	"github.com/quarry/quarry/internal/raw"
)

const (
	pageSize = 4 << 10
	// HugePage is the size from which memory is faulted in by huge pages, where the OS has them.
	HugePage = 2 << 20
)

var live atomic.Int64

// Live returns how many allocations have not been freed, for tests of leaks.
func Live() int64 { return live.Load() }

// Alloc returns n zero bytes, aligned to a page. Pages take memory once touched.
func Alloc(n int) ([]byte, error) { return allocate(n, n >= HugePage) }

// Sparse is Alloc for a table of which little will be touched. Like make, it
// panics if there is no memory.
func Sparse(n int) []byte { return must(allocate(n, false)) }

func allocate(n int, huge bool) ([]byte, error) {
	b, err := reserve(raw.Align(max(n, 1), pageSize), huge)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", n, err)
	}
	live.Add(1)
	return b[:n], nil
}

// Free gives back what Alloc or Sparse returned.
func Free(b []byte) {
	live.Add(-1)
	release(b[:cap(b)])
}

func must(b []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return b
}
