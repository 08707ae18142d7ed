package vmem

import (
	"math/bits"
	"os"
	"sync"
	"unsafe"
)

// An Arena hands out blocks from a few large mappings, so that many small
// blocks share huge pages. It is safe for concurrent use, and its zero value is ready.
type Arena struct {
	mu       sync.Mutex
	mappings map[*byte][]byte // chunks, and blocks too large for one
	rest     []byte           // of the newest chunk
	free     [][][]byte       // by class
	idle     int              // bytes in free
	used     int
}

const (
	line       = 64 // blocks are whole cache lines
	firstChunk = 1 << 20
	largeBlock = 1 << 20  // from here on a block has a mapping to itself
	maxIdle    = 16 << 20 // free blocks beyond this many bytes give up their pages
)

// Class rounds a count up to one of eight sizes for each power of two, and
// returns the number of that size and the size.
func Class(n int) (class, size int) {
	if n <= 16 {
		return n, n
	}
	shift := bits.Len(uint(n-1)) - 4
	steps := (n-1)>>shift + 1
	return 8*shift + steps, steps << shift
}

// Alloc returns n zero bytes, aligned to a cache line. Like make, it panics if
// there is no memory.
func (a *Arena) Alloc(n int) []byte {
	if n == 0 {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	class, lines := Class((n + line - 1) / line)
	size := lines * line
	var b []byte
	switch {
	case size >= largeBlock:
		b = a.mapping(n)
	case class < len(a.free) && len(a.free[class]) > 0:
		last := len(a.free[class]) - 1
		b, a.free[class] = a.free[class][last], a.free[class][:last]
		a.idle -= size
		clear(b[:n])
	default:
		if len(a.rest) < size {
			a.rest = a.mapping(a.chunkSize())
		}
		b, a.rest = a.rest[:size:size], a.rest[size:]
	}
	a.used += cap(b)
	return b[:n]
}

// chunkSize keeps a small arena off huge pages, and a heap-backed one modest.
func (a *Arena) chunkSize() int {
	if a.rest == nil || !Mapped {
		return firstChunk
	}
	return 16 * HugePage
}

func (a *Arena) mapping(n int) []byte {
	if a.mappings == nil {
		a.mappings = map[*byte][]byte{}
	}
	b := must(Alloc(n))
	a.mappings[&b[0]] = b
	return b
}

// Free takes back a block, which may have been resliced at its end only.
func (a *Arena) Free(b []byte) {
	if cap(b) == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	b = b[:cap(b)]
	a.used -= len(b)
	if whole := a.mappings[&b[0]]; cap(whole) == len(b) {
		delete(a.mappings, &b[0])
		Free(b)
		return
	}
	class, _ := Class(len(b) / line)
	for len(a.free) <= class {
		a.free = append(a.free, nil)
	}
	a.free[class] = append(a.free[class], b)
	if a.idle += len(b); a.idle > maxIdle && Mapped {
		discardWithin(b)
	}
}

// discardWithin discards the pages that lie wholly inside b.
func discardWithin(b []byte) {
	page := os.Getpagesize()
	start := int(-uintptr(unsafe.Pointer(&b[0])) % uintptr(page))
	if n := (len(b) - start) / page * page; n > 0 {
		Discard(b[start : start+n])
	}
}

// Used returns the bytes in blocks that have not been freed.
func (a *Arena) Used() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used
}

// Close frees every block at once.
func (a *Arena) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, b := range a.mappings {
		Free(b)
	}
	a.mappings, a.rest, a.free, a.idle, a.used = nil, nil, nil, 0, 0
}
