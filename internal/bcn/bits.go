package bcn

import "encoding/binary"

var le = binary.LittleEndian

// A bitQueue is the 128 bits of a BC6H or BC7 block. Fields leave at the bottom and
// enter at the top, so writing all 128 bits puts the first field in the lowest.
type bitQueue struct{ lo, hi uint64 }

func loadBits(block []byte) bitQueue { return bitQueue{le.Uint64(block), le.Uint64(block[8:])} }

func (q *bitQueue) store(block []byte) {
	le.PutUint64(block, q.lo)
	le.PutUint64(block[8:], q.hi)
}

func (q *bitQueue) read(n int) int {
	v := q.lo & (1<<uint(n) - 1)
	q.write(0, n)
	return int(v)
}

// write appends the low n bits of v, where n is below 32.
func (q *bitQueue) write(v, n int) {
	down, up := uint(n)&63, uint(63-n)&63
	q.lo = q.lo>>down | q.hi<<up<<1
	q.hi = q.hi>>down | uint64(v)<<up<<1
}

// indices picks, for each pixel of a block, a point between its endpoints.
type indices [16]uint8

func (q *bitQueue) readIndices(dst *indices, bits int, anchors uint16) {
	for i := range dst {
		dst[i] = uint8(q.read(bits - int(anchors>>i&1)))
	}
}

func (q *bitQueue) writeIndices(src *indices, bits int, anchors uint16) {
	for row := 0; row < 16; row += 4 {
		var packed, n int
		for i := row; i < row+4; i++ {
			packed |= int(src[i]) << (n & 31)
			n += bits - int(anchors>>i&1)
		}
		q.write(packed, n)
	}
}

// widen extends a value of 4 to 8 bits to 8 by repeating its top bits.
func widen(v, bits int) uint8 { return uint8(v<<(8-bits) | v>>(2*bits-8)) }
