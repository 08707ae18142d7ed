// Package handle defines the two ways to name an asset: a [Handle], which
// reaches it in a running database, and an [ID], which names it for good.
package handle

import "fmt"

// A Handle reaches one asset of one database. Its low half addresses the
// central header pool, and its high half the payload pool of the asset's type:
//
//	 63      58 57            32 31      26 25             0
//	+----------+----------------+----------+----------------+
//	| reuse hi |  payload slot  | reuse lo |  header slot   |
//	+----------+----------------+----------+----------------+
//
// The twelve reuse bits count the earlier occupants of the header slot, so a
// database never issues the same Handle twice. The zero Handle is invalid.
type Handle uint64

const (
	slotBits  = 26
	reuseBits = 6
	reuseMask = 1<<reuseBits - 1

	// MaxSlots is the number of slots that a pool can have, the reserved slot 0 included.
	MaxSlots = 1 << slotBits
	// MaxReuse is the highest reuse count. A header slot that reaches it is retired.
	MaxReuse = 1<<(2*reuseBits) - 1
)

// Make packs a Handle. The slots must be below MaxSlots, and reuse at most MaxReuse.
func Make(header, payload, reuse uint32) Handle {
	low := header | reuse&reuseMask<<slotBits
	high := payload | reuse>>reuseBits<<slotBits
	return Handle(high)<<32 | Handle(low)
}

// Header returns the slot in the header pool.
func (h Handle) Header() uint32 { return uint32(h) & (MaxSlots - 1) }

// Payload returns the slot in the payload pool of the asset's type.
func (h Handle) Payload() uint32 { return uint32(h>>32) & (MaxSlots - 1) }

// Reuse returns how many assets held the header slot before this one.
func (h Handle) Reuse() uint32 {
	return uint32(h)>>slotBits | uint32(h>>32)>>slotBits<<reuseBits
}

// String formats h as header:payload@reuse.
func (h Handle) String() string {
	return fmt.Sprintf("%d:%d@%d", h.Header(), h.Payload(), h.Reuse())
}
