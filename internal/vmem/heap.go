//go:build race || !(unix || windows)

package vmem

import "unsafe"

// Mapped says whether memory comes from mappings rather than the Go heap.
const Mapped = false

func reserve(n int, _ bool) ([]byte, error) {
	b := make([]byte, n+pageSize)
	skip := int(-uintptr(unsafe.Pointer(&b[0])) % pageSize)
	return b[skip : skip+n : skip+n], nil
}

func release([]byte) {}
