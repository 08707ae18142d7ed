//go:build !race

package vmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Mapped says whether memory comes from mappings rather than the Go heap.
const Mapped = true

func reserve(n int, _ bool) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(n), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), n), nil
}

func release(b []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&b[0])), 0, windows.MEM_RELEASE) // fails only on a range that was never mapped
}
