package vmem

import (
	"math/bits"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/quarry/quarry/internal/raw"
)

// An Arena hands out blocks from a few large mappings, so that many small
// blocks share huge pages. It is safe for concurrent use, and its zero value is ready.
type Arena struct {
	mu     sync.Mutex
	chunks [][]byte
	split  int              // how many chunks have been taken off huge pages
	large  map[*byte][]byte // blocks that have a mapping to themselves
	rest   []byte           // of the newest chunk
	ahead  int              // how much of that chunk has been faulted in
	free   []freeBlocks     // by class
	idle   int              // bytes in warm free blocks
	used   int
}

// freeBlocks holds blocks that still have their pages, and those that gave them up.
type freeBlocks struct{ warm, cold [][]byte }

const (
	line       = 64 // blocks are whole cache lines
	firstChunk = 1 << 20
	largeBlock = 2 * HugePage
	maxIdle    = 8 << 20 // free blocks beyond this many bytes give up their pages
)

// ExactClasses is the count up to which a class has one size, which is also its number.
const ExactClasses = 16

// Class rounds a count up to one of eight sizes for each power of two, and
// returns the number of that size and the size.
func Class(n int) (class, size int) {
	if n <= ExactClasses {
		return n, n
	}
	shift := bits.Len(uint(n-1)) - 4
	steps := (n-1)>>shift + 1
	return 8*shift + steps, steps << shift
}

// Alloc returns n zero bytes, aligned to a cache line. Like make, it panics if
// there is no memory.
func (a *Arena) Alloc(n int) []byte {
	b, reused, err := a.take(n)
	if reused {
		clear(b)
	}
	return must(b, err)
}

// Dirty is Alloc for a block that is about to be overwritten, and whose size comes from input.
func (a *Arena) Dirty(n int) ([]byte, error) {
	b, _, err := a.take(n)
	ahead := a.claimAhead()
	for i := 0; i < len(ahead); i += HugePage {
		raw.At[atomic.Uint32](ahead[i:]).Or(0) // a write that cannot undo another thread's
	}
	return b, err
}

// claimAhead returns the pages that the caller is to fault in: those up to one huge page
// beyond the blocks so far. Threads that met in a fresh huge page would each clear one, and all
// but the first in vain. It keeps out of a chunk's end, which may never be used.
func (a *Arena) claimAhead() []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.split == len(a.chunks) {
		return nil
	}
	chunk := a.chunks[len(a.chunks)-1]
	from, to := a.ahead, min(raw.Align(len(chunk)-len(a.rest), HugePage)+HugePage, len(chunk)-largeBlock)
	if to <= from {
		return nil
	}
	a.ahead = to
	return chunk[from:to]
}

func (a *Arena) take(n int) (b []byte, reused bool, err error) {
	if n == 0 {
		return nil, false, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	class, lines := Class((n + line - 1) / line)
	size := lines * line
	switch free := a.class(class); {
	case size >= largeBlock || (!Mapped && size >= firstChunk):
		b, err = a.mapLarge(n)
	case len(free.warm) > 0:
		b, reused = pop(&free.warm), true
		a.idle -= size
	case len(free.cold) > 0:
		b, reused = pop(&free.cold), true
	default:
		b, err = a.carve(size)
	}
	if err != nil {
		return nil, false, err
	}
	a.used += cap(b)
	return b[:n], reused, nil
}

func (a *Arena) class(class int) *freeBlocks {
	for len(a.free) <= class {
		a.free = append(a.free, freeBlocks{})
	}
	return &a.free[class]
}

func pop(blocks *[][]byte) []byte {
	last := len(*blocks) - 1
	b := (*blocks)[last]
	*blocks = (*blocks)[:last]
	return b
}

func (a *Arena) mapLarge(n int) ([]byte, error) {
	b, err := Alloc(n)
	if err == nil {
		if a.large == nil {
			a.large = map[*byte][]byte{}
		}
		a.large[&b[0]] = b
	}
	return b, err
}

// carve cuts a new block from the newest chunk. The first is small, which keeps a small
// arena off huge pages. It takes only small blocks: a hundred faults cost more than a huge page.
func (a *Arena) carve(size int) (b []byte, err error) {
	small := !Mapped || size <= firstChunk/4
	if len(a.rest) < size || (!small && len(a.chunks[len(a.chunks)-1]) == firstChunk) {
		chunk := 16 * HugePage
		if !Mapped || (a.chunks == nil && small) {
			chunk = firstChunk
		}
		if a.rest, err = Alloc(chunk); err != nil {
			return nil, err
		}
		a.chunks, a.ahead = append(a.chunks, a.rest), 0
	}
	b, a.rest = a.rest[:size:size], a.rest[size:]
	return b, nil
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
	if a.large[&b[0]] != nil {
		delete(a.large, &b[0])
		Free(b)
		return
	}
	class, _ := Class(len(b) / line)
	free := a.class(class)
	if a.idle+len(b) <= maxIdle || !Mapped {
		free.warm, a.idle = append(free.warm, b), a.idle+len(b)
		return
	}
	// In time the kernel would fill the holes again, to make huge pages of them.
	for ; a.split < len(a.chunks); a.split++ {
		AvoidHugePages(a.chunks[a.split])
	}
	discardWithin(b)
	free.cold = append(free.cold, b)
}

// discardWithin gives back the pages that lie wholly inside b.
func discardWithin(b []byte) {
	page := os.Getpagesize()
	start := int(-uintptr(unsafe.Pointer(&b[0])) % uintptr(page))
	if n := (len(b) - start) / page * page; n > 0 {
		forget(b[start : start+n])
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
	for _, b := range a.chunks {
		Free(b)
	}
	for _, b := range a.large {
		Free(b)
	}
	a.chunks, a.large, a.rest, a.free = nil, nil, nil, nil
	a.split, a.idle, a.used = 0, 0, 0
}
