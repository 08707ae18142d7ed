package vmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// forget hands back whole anonymous pages. They may be written again, and until then hold anything.
func forget(b []byte) {
	_, _ = windows.VirtualAlloc(uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), windows.MEM_RESET, windows.PAGE_READWRITE)
}
