//go:build unix && !race

package vmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Mapped says whether memory comes from mappings rather than the Go heap.
const Mapped = true

func reserve(n int, huge bool) ([]byte, error) {
	slack := 0
	if huge {
		slack = HugePage // a huge page must be aligned to its size
	}
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(n+slack), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	b := unsafe.Slice((*byte)(p), n+slack)
	if !huge {
		return b, nil
	}
	start := int(-uintptr(p) % HugePage)
	release(b[:start])
	release(b[min(start+pageCeil(n), len(b)):])
	b = b[start : start+n : start+n]
	preferHugePages(b)
	return b, nil
}

func release(b []byte) {
	if len(b) > 0 {
		_ = unix.MunmapPtr(unsafe.Pointer(&b[0]), uintptr(len(b))) // fails only on a range that was never mapped
	}
}

// pageCeil rounds n up to the OS's pages, which may be larger than pageSize.
func pageCeil(n int) int {
	page := unix.Getpagesize()
	return (n + page - 1) / page * page
}
