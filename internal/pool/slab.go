package pool

import (
	"unsafe"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/vmem"
)

// A Range is a run of 64-bit words in a slab.
type Range struct{ Start, Len, Cap uint32 }

// A Slab holds short contiguous lists, chiefly of child handles. Ranges never
// move, so reading one may overlap the making of another.
//
// Short ranges are cut from shared pages and reused through a freelist for each
// size class. A long one has a page table entry to itself, and goes back to the arena.
type Slab struct {
	arena     *vmem.Arena
	pages     *slabTable
	pageCount uint32
	next, end uint32   // the words left in the newest shared page
	free      []uint32 // by class, the first of a list that is linked through the ranges
	long      map[uint32][]byte
	spare     []uint32 // page table entries that long ranges have left
	words     int
}

const (
	slabPageBits  = 14
	slabPageWords = 1 << slabPageBits
	longRange     = slabPageWords / 4
	word          = 8
)

type slabTable [1 << 16]unsafe.Pointer

// Alloc returns an empty range with room for at least n words, which hold anything.
func (s *Slab) Alloc(n int) Range {
	if n == 0 {
		return Range{}
	}
	class, size := vmem.Class(n)
	r := Range{Cap: uint32(size)}
	s.words += size
	switch {
	case size > longRange:
		block := s.arena.Alloc(size * word)
		r.Start = s.addPage(block)
		if s.long == nil {
			s.long = map[uint32][]byte{}
		}
		s.long[r.Start] = block
	case class < len(s.free) && s.free[class] != 0:
		r.Start = s.free[class]
		s.free[class] = *(*uint32)(s.address(r.Start))
	default:
		if s.end-s.next < r.Cap {
			s.next = s.addPage(s.arena.Alloc(slabPageWords * word))
			s.end = s.next + slabPageWords
		}
		r.Start = s.next
		s.next += r.Cap
	}
	return r
}

// allocChildren gives each header a range with room for its count of children.
func (s *Slab) allocChildren(headers []Header, counts []uint32) {
	for i, n := range counts[:len(headers)] {
		// Most are short, and cut from a page as they come. A short class is its size.
		switch {
		case n == 0:
		case n <= vmem.ExactClasses && n <= s.end-s.next && (int(n) >= len(s.free) || s.free[n] == 0):
			headers[i].Children = Range{Start: s.next, Cap: n}
			s.next, s.words = s.next+n, s.words+int(n)
		default:
			headers[i].Children = s.Alloc(int(n))
		}
	}
}

// addPage returns the start of a new page. Page 0 is never used, so no range starts at 0.
func (s *Slab) addPage(memory []byte) uint32 {
	var page uint32
	if last := len(s.spare) - 1; last >= 0 {
		page, s.spare = s.spare[last], s.spare[:last]
	} else {
		s.pageCount++
		page = s.pageCount
	}
	s.pages[page] = unsafe.Pointer(&memory[0])
	return page << slabPageBits
}

// Free takes back a range.
func (s *Slab) Free(r Range) {
	s.words -= int(r.Cap)
	switch {
	case r.Cap > longRange:
		s.arena.Free(s.long[r.Start])
		delete(s.long, r.Start)
		s.spare = append(s.spare, r.Start>>slabPageBits)
	case r.Cap > 0:
		class, _ := vmem.Class(int(r.Cap))
		for len(s.free) <= class {
			s.free = append(s.free, 0)
		}
		*(*uint32)(s.address(r.Start)), s.free[class] = s.free[class], r.Start
	}
}

// Words returns the room in ranges that have not been freed.
func (s *Slab) Words() int { return s.words }

func (s *Slab) address(start uint32) unsafe.Pointer {
	return unsafe.Add(s.pages[start>>slabPageBits], start%slabPageWords*word)
}

// Handles returns the contents of a range, in place.
func (s *Slab) Handles(r Range) []handle.Handle {
	if r.Cap == 0 {
		return nil
	}
	return unsafe.Slice((*handle.Handle)(s.address(r.Start)), r.Len)
}

// Append adds a handle to a range, moving it if it is full.
func (s *Slab) Append(r *Range, h handle.Handle) {
	if r.Len == r.Cap {
		s.Resize(r, int(r.Len+r.Len/2+1))
	}
	s.Fill(r, h)
}

// Fill is Append for a range that is known to have room.
func (s *Slab) Fill(r *Range, h handle.Handle) {
	if r.Len == r.Cap {
		panic("pool: the range is full")
	}
	*(*handle.Handle)(unsafe.Add(s.address(r.Start), uintptr(r.Len)*word)) = h
	r.Len++
}

// Resize moves a range to one with room for n words, which is at least its length.
func (s *Slab) Resize(r *Range, n int) {
	moved := s.Alloc(n)
	moved.Len = r.Len
	copy(s.Handles(moved), s.Handles(*r))
	s.Free(*r)
	*r = moved
}

// A List is an array of pointer-free Ts in a slab, in one 32-bit reference. Its
// length stands in the word before it. The zero List is empty.
type List[T any] uint32

// NewList returns a list of n zero Ts.
func NewList[T any](s *Slab, n int) List[T] {
	if n == 0 {
		return 0
	}
	l := List[T](s.Alloc(listWords[T](n)).Start)
	*(*uint64)(s.address(uint32(l))) = uint64(n)
	clear(l.In(s))
	return l
}

// CopyList returns a list of a copy of items.
func CopyList[T any](s *Slab, items []T) List[T] {
	l := NewList[T](s, len(items))
	copy(l.In(s), items)
	return l
}

func listWords[T any](n int) int { return 1 + (n*raw.Size[T]()+word-1)/word }

// In returns the items, in place.
func (l List[T]) In(s *Slab) []T {
	if l == 0 {
		return nil
	}
	p := s.address(uint32(l))
	return unsafe.Slice((*T)(unsafe.Add(p, word)), *(*uint64)(p))
}

// Free takes back the list.
func (l List[T]) Free(s *Slab) {
	if l != 0 {
		_, size := vmem.Class(listWords[T](len(l.In(s))))
		s.Free(Range{Start: uint32(l), Cap: uint32(size)})
	}
}
