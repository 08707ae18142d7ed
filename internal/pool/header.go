// Package pool stores assets: one pool of hot headers, a pool of payloads for
// each type, and slabs of child handles. Pools grow without moving, hold no Go
// pointers, and reuse slots through freelists.
//
// A database owns its [Store], and looks records up through a [View].
package pool

import (
	"sync/atomic"
	"unsafe"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// A Header is the hot data of an asset or a node, in one aligned cache line.
// Names and other cold data are wherever Origin and Item lead its owner.
type Header struct {
	ID     handle.ID // zero for a spawned node, which derives one when asked
	handle uint64    // in a free slot, only the reuse count of the next occupant
	Refs   int32     // guarded by the database's lock
	state  uint32

	Type     asset.TypeID
	Storage  asset.Storage
	Flags    uint8
	Revision uint32 // a node has none, and uses this as Leading

	Origin, Item uint32

	// Children are in the slab of the header's side. Gaps counts the zero handles among them.
	Children Range
	Gaps     uint32
}

const cacheLine = 64

var _ = [1]struct{}{}[unsafe.Sizeof(Header{})-cacheLine]

// Handle returns the handle that leads to h.
func (h *Header) Handle() handle.Handle { return handle.Handle(h.handle) }

// Leading points to the number of gaps with which a node's children begin.
func (h *Header) Leading() *uint32 { return &h.Revision }

// State returns the asset's db.State, which a node does not have. It is safe at any time.
func (h *Header) State() uint32 { return atomic.LoadUint32(&h.state) }

// SetState changes the asset's state.
func (h *Header) SetState(s uint32) { atomic.StoreUint32(&h.state, s) }
