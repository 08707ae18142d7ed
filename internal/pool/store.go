package pool

import (
	"fmt"
	"iter"
	"sync/atomic"
	"unsafe"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/vmem"
)

// A Store is the pools of one database. Lookups are safe at any time. Changes go
// through one of its two sides, which need no lock between them.
type Store struct {
	// Nodes makes transforms and mesh instances, for the scene graph.
	// Assets makes everything else, for the database.
	Nodes, Assets Side

	registry    *asset.Registry
	limits      asset.Limits
	arena       vmem.Arena
	tables      []byte // the page tables
	headers     *pageTable
	headerPages atomic.Uint32
	payloads    []payloads // by TypeID
}

// payloads is the pool of one type.
type payloads struct {
	pages   *pageTable
	size    uintptr
	storage asset.Storage
	used    uint32 // slots ever handed out
	free    []uint32
}

// NewStore returns empty pools for the registry's types. Close frees them.
func NewStore(registry *asset.Registry, limits asset.Limits) *Store {
	types := registry.Types()
	s := &Store{registry: registry, limits: limits, payloads: make([]payloads, 1+len(types))}
	s.tables = vmem.Sparse(len(s.payloads)*raw.Size[pageTable]() + 2*raw.Size[slabTable]())
	slabs := raw.Slice[slabTable](s.tables[:2*raw.Size[slabTable]()])
	tables := raw.Slice[pageTable](s.tables[2*raw.Size[slabTable]():])
	s.headers = &tables[0]
	for _, t := range types {
		s.payloads[t.ID] = payloads{pages: &tables[t.ID], size: uintptr(t.Size), storage: t.Storage}
	}
	s.Nodes = Side{store: s, Slab: Slab{arena: &s.arena, pages: &slabs[0]}}
	s.Assets = Side{store: s, Slab: Slab{arena: &s.arena, pages: &slabs[1]}}
	return s
}

// Close frees every pool. Nothing from s may be used afterwards.
func (s *Store) Close() {
	s.arena.Close()
	vmem.Free(s.tables)
	s.tables, s.headers, s.payloads = nil, nil, nil
}

// Registry returns the types that s has pools for.
func (s *Store) Registry() *asset.Registry { return s.registry }

// Bytes returns the memory that the pools and slabs hold.
func (s *Store) Bytes() int { return s.arena.Used() }

// ViewOf returns the view of a type's pool as Ts. It panics unless a T has the
// size of that type's record.
func ViewOf[T any](s *Store, t asset.TypeID) View[T] {
	if int(t) >= len(s.payloads) || int(s.payloads[t].size) != raw.Size[T]() {
		panic(fmt.Sprintf("pool: %T is not the record of type %d in this registry", *new(T), t))
	}
	return View[T]{s.payloads[t].pages}
}

// Header returns the header that h leads to, or nil if h is zero or stale.
func (s *Store) Header(h handle.Handle) *Header {
	if h.Payload() == 0 || atomic.LoadPointer(&s.headers[h.Header()>>pageBits]) == nil {
		return nil
	}
	if header := s.Live(h); atomic.LoadUint64(&header.handle) == uint64(h) {
		return header
	}
	return nil
}

// Live is Header for a handle that is known to be valid.
func (s *Store) Live(h handle.Handle) *Header {
	return (*Header)(s.headers.slot(h.Header(), cacheLine))
}

// Record returns the payload of a live asset as bytes, back link included.
func (s *Store) Record(header *Header) []byte {
	p := &s.payloads[header.Type]
	return unsafe.Slice((*byte)(p.pages.slot(header.Handle().Payload(), p.size)), p.size)
}

// All yields every live handle of a type. It must not overlap the making of one.
func (s *Store) All(t asset.TypeID) iter.Seq[handle.Handle] {
	return func(yield func(handle.Handle) bool) {
		p := &s.payloads[t]
		for slot := uint32(1); slot < p.used; slot++ {
			if h := *(*handle.Handle)(p.pages.slot(slot, p.size)); h != 0 && !yield(h) {
				return
			}
		}
	}
}
