package meshopt

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// An attribute stream is a header byte, blocks of elements, and a tail with the
// element that precedes the first. A block holds a plane of deltas for each byte
// of the element, and a plane is groups of 16 deltas of one width. Version 1 adds
// a control for each plane, and a kind of delta for each channel of four planes.
const (
	attributesV0 = 0xa0
	attributesV1 = 0xa1

	maxStride  = 256
	maxBlock   = 256 // elements
	blockBytes = 8192
	groupSize  = 16
)

// The controls of a plane.
const (
	narrowGroups = iota
	wideGroups
	allZero
	literal
	version0Groups // implied, not stored
)

// groupWidths gives the bits in a delta, by control and by the group's two header bits.
var groupWidths = [...][4]int{narrowGroups: {0, 1, 2, 4}, wideGroups: {1, 2, 4, 8}, version0Groups: {0, 2, 4, 8}}

// The kinds of channel, in the low four bits of its byte. The rest are the rotation of xorDeltas.
const (
	byteDeltas = iota
	shortDeltas
	xorDeltas
)

func decodeAttributes(dst, src []byte, stride int) error {
	if stride%4 != 0 || stride > maxStride {
		return fmt.Errorf("attributes cannot have a stride of %d", stride)
	}
	var modeBytes, leastTail int
	switch src[0] {
	case attributesV0:
		leastTail = 32
	case attributesV1:
		modeBytes, leastTail = stride/4, 24
	default:
		return headerError(src[0])
	}
	bodyEnd := len(src) - max(stride+modeBytes, leastTail)
	if bodyEnd < 1 {
		return errShort
	}
	tail := src[len(src)-stride-modeBytes:]
	previous := tail[:stride]
	var kinds [maxStride / 4]byte
	for channel, kind := range tail[stride:] {
		if kind > shortDeltas && kind&15 != xorDeltas {
			return fmt.Errorf("unknown channel mode %#02x", kind)
		}
		kinds[channel] = kind
	}

	r := reader{rest: src[1:bodyEnd]}
	var planes [4][maxBlock]byte
	for len(dst) > 0 && !r.short {
		count := min(len(dst)/stride, blockBytes/stride&^(groupSize-1), maxBlock)
		block, controls := dst[:count*stride], r.take(modeBytes)
		for channel := range stride / 4 {
			for i := range planes {
				control := version0Groups
				if modeBytes > 0 {
					control = twoBits(controls, 4*channel+i)
				}
				r.plane(&planes[i], count, control)
			}
			value := binary.LittleEndian.Uint32(previous[4*channel:])
			for i := range count {
				value = step(value, [4]byte{planes[0][i], planes[1][i], planes[2][i], planes[3][i]}, kinds[channel])
				binary.LittleEndian.PutUint32(block[i*stride+4*channel:], value)
			}
		}
		previous, dst = block[len(block)-stride:], dst[len(block):]
	}
	return r.finish()
}

func twoBits(packed []byte, i int) int { return int(packed[i/4] >> (i % 4 * 2) & 3) }

// plane reads one byte of the deltas of count elements.
func (r *reader) plane(dst *[maxBlock]byte, count, control int) {
	switch control {
	case allZero:
		clear(dst[:count])
	case literal:
		copy(dst[:], r.take(count))
	default:
		groups := (count + groupSize - 1) / groupSize
		header := r.take((groups + 3) / 4)
		for g := range groups {
			r.group(dst[g*groupSize:][:groupSize], groupWidths[control][twoBits(header, g)])
		}
	}
}

// group reads deltas of the given width. One with all bits set stands for a whole byte that follows them.
func (r *reader) group(dst []byte, width int) {
	packed := r.take(groupSize * width / 8)
	switch width {
	case 0:
		clear(dst)
	case 8:
		copy(dst, packed)
	default:
		escape := byte(1)<<width - 1
		for i := range dst {
			shift := i * width % 8
			if width > 1 { // wider deltas fill a byte from its top
				shift = 8 - width - shift
			}
			if dst[i] = packed[i*width/8] >> shift & escape; dst[i] == escape {
				dst[i] = r.byte()
			}
		}
	}
}

// step returns the four bytes of a channel that follow value.
func step(value uint32, delta [4]byte, kind byte) uint32 {
	le := binary.LittleEndian
	switch kind {
	case byteDeltas:
		for i, d := range delta {
			delta[i] = byte(value>>(8*i)) + unzigzag(d)
		}
		return le.Uint32(delta[:])
	case shortDeltas:
		low, high := uint16(value)+unzigzag(le.Uint16(delta[:])), uint16(value>>16)+unzigzag(le.Uint16(delta[2:]))
		return uint32(low) | uint32(high)<<16
	}
	return value ^ bits.RotateLeft32(le.Uint32(delta[:]), -int(kind>>4))
}
