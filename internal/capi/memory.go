package capi

// #include "bridge.h"
// #cgo noescape libquarry_vet
// #cgo nocallback libquarry_vet
import "C"

import (
	"sync"
	"unsafe"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
)

// A block is an array of pointer-free Ts in C's memory. Its zero value is empty.
type block[T any] struct{ items []T }

// room returns n items that hold anything. Even for none, they have an address.
func (b *block[T]) room(n int) []T {
	if b.items == nil || n > len(b.items) {
		size := max(n, 2*len(b.items), 1)
		b.free()
		bytes := size * raw.Size[T]()
		b.items = unsafe.Slice((*T)(C.malloc(C.size_t(bytes))), size)
		clear(raw.Bytes(b.items)) // the collector must not find garbage where a T has a C pointer
	}
	return b.items[:n]
}

func (b *block[T]) copyOf(items []T) []T {
	copied := b.room(len(items))
	copy(copied, items)
	return copied
}

// keep returns a copy of a struct of callbacks. Its user pointer may be any number, which Go
// must never hold as a pointer, so it is copied as bytes.
func (b *block[T]) keep(callbacks *T) *T {
	kept := &b.room(1)[0]
	copy(raw.Of(kept), raw.Of(callbacks))
	return kept
}

// house moves a slice into b, unless it is there. So a slice that Go code fills again and
// again is copied only after it has outgrown its room.
func (b *block[T]) house(s *[]T) *T {
	if b.items == nil || unsafe.SliceData(*s) != &b.items[0] {
		*s = b.copyOf(*s)
	}
	return &b.items[0]
}

func (b *block[T]) free() {
	C.free(unsafe.Pointer(unsafe.SliceData(b.items)))
	b.items = nil
}

// loans are copies of what lies on Go's heap, for C to borrow until the next update. They are
// found by content, so asking again costs no memory, and what every frame asks for is copied once.
type loans struct {
	mu     sync.Mutex
	copies map[string]*loan // each key views its copy
}

type loan struct {
	block[byte]
	wanted bool // since the last update
}

// lend returns a copy of data, with a NUL after it.
func (l *loans) lend(data string) unsafe.Pointer {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := l.copies[data]
	if found == nil {
		found = new(loan)
		copied := found.room(len(data) + 1)
		l.copies[raw.String(copied[:copy(copied, data)])] = found
	}
	found.wanted = true
	return unsafe.Pointer(&found.items[0])
}

func (l *loans) text(s string) *C.char { return (*C.char)(l.lend(s)) }

func (l *loans) handles(items []handle.Handle) C.quarry_handles {
	return C.quarry_handles{items: lend[C.quarry_handle](l, items), count: C.size_t(len(items))}
}

// lend returns a copy of an array, as one of the C type that has the same layout.
func lend[To, From any](l *loans, items []From) *To {
	return (*To)(l.lend(raw.String(raw.Bytes(items))))
}

// recall frees the copies that have not been asked for since it last ran.
func (l *loans) recall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, loan := range l.copies {
		if !loan.wanted {
			delete(l.copies, key)
			loan.free()
		}
		loan.wanted = false
	}
}

func (l *loans) free() {
	l.recall()
	l.recall()
}

// vet panics if a struct has a pointer to Go's heap. Of itself, cgo checks only arguments and results.
func vet[T any](value T) {
	C.libquarry_vet(unsafe.Pointer(&value)) //nolint:gocritic // it faults the code that cgo writes here
}

// deliver fills in a struct of the caller's that has pointers. The collector looks at those that
// a store overwrites, and here they may be anything, so they are first wiped as plain bytes.
func deliver[T any](to *T, value T) {
	vet(value)
	clear(raw.Of(to))
	*to = value
}
