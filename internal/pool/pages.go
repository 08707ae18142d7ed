package pool

import (
	"sync/atomic"
	"unsafe"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/vmem"
)

const (
	pageBits   = 12
	pageSlots  = 1 << pageBits
	tablePages = handle.MaxSlots / pageSlots
)

// A pageTable has an entry for every page that a handle can address, so it
// never moves and needs no bounds check. Only the entries in use take memory.
type pageTable [tablePages]unsafe.Pointer

// slot returns the address of a slot that is known to exist.
func (t *pageTable) slot(slot uint32, size uintptr) unsafe.Pointer {
	return unsafe.Add(t[slot%handle.MaxSlots>>pageBits], uintptr(slot%pageSlots)*size)
}

func (t *pageTable) add(slot uint32, page []byte) {
	atomic.StorePointer(&t[slot>>pageBits], unsafe.Pointer(&page[0]))
}

// A View looks up the records of one type. It is small, and meant to be copied
// and kept for as long as its database is open.
type View[T any] struct{ pages *pageTable }

// Get returns the record that h leads to, or nil if h is zero, stale or of
// another type. The record is read-only, and valid until the next Update.
func (v View[T]) Get(h handle.Handle) *T {
	// A lookup costs what its instructions do, so the table is read without a check for
	// nil, and with a plain load: what is read through a pointer cannot come before it.
	// Only the race detector has to be told so.
	var record *T
	entry := (*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(v.pages), uintptr(h>>(32+pageBits)%tablePages)*unsafe.Sizeof(record)))
	var p unsafe.Pointer
	if vmem.Mapped {
		p = *entry
	} else {
		p = atomic.LoadPointer(entry)
	}
	if p != nil {
		if p = unsafe.Add(p, uintptr(h>>32%pageSlots)*unsafe.Sizeof(*record)); atomic.LoadUint64((*uint64)(p)) != uint64(h) {
			p = nil
		}
	}
	return (*T)(p)
}

// Slot returns the record in a payload slot that is known to be in use.
func (v View[T]) Slot(slot uint32) *T {
	var record *T
	return (*T)(v.pages.slot(slot, unsafe.Sizeof(*record)))
}

// Slots is Slot for the n records that one call of [Side.NewNodes] has made.
func (v View[T]) Slots(first uint32, n int) []T { return unsafe.Slice(v.Slot(first), n) }
