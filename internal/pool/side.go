package pool

import (
	"sync/atomic"
	"unsafe"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
)

// A Side makes and frees the assets of some types, for one goroutine at a time.
// It takes whole pages of the header pool, so the two sides never share a slot.
type Side struct {
	Slab Slab

	store     *Store
	next, end uint32 // the header slots left in the newest page
	free      []uint32
	live      atomic.Int64 // count, with what is reserved, for the other side to read
	count     int64
}

// Len returns how many of the side's assets are alive.
func (s *Side) Len() int { return int(s.count) }

// Reserve returns an *asset.LimitError unless n more assets may be made.
func (s *Side) Reserve(n int) error {
	other := &s.store.Nodes
	if s == other {
		other = &s.store.Assets
	}
	s.live.Store(s.count)
	// Retired slots count against the pool's size, though not against the user's limit.
	// Each side may round up to a page.
	fresh := max(int64(n)-int64(len(s.free))-int64(s.end-s.next), 0)
	if slots := (int64(s.store.headerPages.Load())+2)*pageSlots + fresh; fresh > 0 && slots > handle.MaxSlots {
		return &asset.LimitError{Limit: "Assets", Got: slots, Most: handle.MaxSlots}
	}
	if err := s.store.limits.CheckAssets(s.count + other.live.Load() + int64(n)); err != nil {
		return err
	}
	s.live.Store(s.count + int64(n))
	return nil
}

// NewNode makes a node with a zero record, for which Reserve has made room.
// It must not overlap any lookup of that type.
func (s *Side) NewNode(t asset.TypeID) (*Header, handle.Handle) {
	header, payload, h := s.take(t)
	header.handle, *payload = uint64(h), uint64(h)
	return header, h
}

// NewNodes is NewNode for several nodes, each with room for its count of children. It returns
// their headers, and so stops where the next would not lie beside the last. It makes at least one.
func (s *Side) NewNodes(t asset.TypeID, children []uint32) []Header {
	first, h := s.NewNode(t)
	p := &s.store.payloads[t]
	var more uint32
	if h.Header()+1 == s.next && h.Payload()+1 == p.used && len(s.free)+len(p.free) == 0 {
		more = min(uint32(len(children)-1), s.end-s.next, -p.used%pageSlots)
	}
	headers := unsafe.Slice(first, 1+more)
	next, storage, size := uint64(handle.Make(s.next, p.used, 0)), p.storage, p.size
	payload := p.pages.slot(h.Payload(), size)
	for i := 1; i < len(headers); i++ {
		header := &headers[i]
		header.handle, header.Type, header.Storage = next, t, storage
		payload = unsafe.Add(payload, size)
		*(*uint64)(payload) = next
		next += uint64(handle.Make(1, 1, 0))
	}
	s.next, p.used, s.count = s.next+more, p.used+more, s.count+int64(more)
	s.Slab.allocChildren(headers, children)
	return headers
}

// New makes an asset with a copy of record, for which Reserve has made room.
// It may overlap lookups.
func (s *Side) New(t asset.TypeID, record []byte) *Header {
	header, payload, h := s.take(t)
	atomic.StoreUint64(&header.handle, uint64(h))
	s.store.SetRecord(header, record)
	atomic.StoreUint64(payload, uint64(h))
	return header
}

// SetRecord replaces an asset's record but for its back link. A shorter record,
// from an older version, ends in zeros.
func (s *Store) SetRecord(header *Header, record []byte) {
	link := raw.Size[asset.Base]()
	fields := s.Record(header)[link:]
	clear(fields[copy(fields, record[link:]):])
}

func (s *Side) take(t asset.TypeID) (header *Header, payload *uint64, h handle.Handle) {
	p := &s.store.payloads[t]
	headerSlot, payloadSlot := s.takeHeader(), p.take(s.store)
	header = (*Header)(s.store.headers.slot(headerSlot, cacheLine))
	header.Type, header.Storage = t, p.storage
	s.count++
	return header, (*uint64)(p.pages.slot(payloadSlot, p.size)), handle.Make(headerSlot, payloadSlot, header.Handle().Reuse())
}

func (s *Side) takeHeader() uint32 {
	if last := len(s.free) - 1; last >= 0 {
		slot := s.free[last]
		s.free = s.free[:last]
		return slot
	}
	if s.next == s.end {
		s.end = s.store.headerPages.Add(1) * pageSlots
		s.next = max(s.end-pageSlots, 1)
		s.store.headers.add(s.next, s.store.arena.Alloc(pageSlots*cacheLine))
	}
	s.next++
	return s.next - 1
}

func (p *payloads) take(s *Store) uint32 {
	if last := len(p.free) - 1; last >= 0 {
		slot := p.free[last]
		p.free = p.free[:last]
		return slot
	}
	if p.used%pageSlots == 0 {
		page := s.arena.Alloc(pageSlots * int(p.size))
		if p.used == 0 {
			// Slot 0 is reserved. Its back link names another slot, so no handle matches it.
			*raw.At[uint64](page) = ^uint64(0)
			p.used = 1
		}
		p.pages.add(p.used, page)
	}
	p.used++
	return p.used - 1
}

// Free ends an asset's life and frees its range of children. Its handle never
// becomes valid again. Free must not overlap any use of the asset.
func (s *Side) Free(header *Header) {
	h, p := header.Handle(), &s.store.payloads[header.Type]
	s.Slab.Free(header.Children)
	clear(unsafe.Slice((*byte)(p.pages.slot(h.Payload(), p.size)), p.size))
	p.free = append(p.free, h.Payload())
	*header = Header{}
	if h.Reuse() < handle.MaxReuse {
		header.handle = uint64(handle.Make(0, 0, h.Reuse()+1))
		s.free = append(s.free, h.Header())
	}
	s.count--
	s.live.Store(s.count)
}
