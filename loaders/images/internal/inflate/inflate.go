// Package inflate unpacks a DEFLATE stream (RFC 1951) whose size is known. With both sides whole
// in memory it needs no window and no call for each byte, which makes it about twice as fast as a reader.
package inflate

import "encoding/binary"

// Padding is how many bytes must follow a stream, of any value, since it is read a word ahead.
const Padding = 16

type decoder struct {
	src   []byte
	at    int
	bits  uint64
	count uint // of those

	dst     []byte
	written int

	lengths, distances code
}

// Into fills dst from a stream, and returns how many bytes of src that has. It calls progress
// with the bytes of dst so far, after each block. For any fault or another size, it returns false.
func Into(dst, src []byte, progress func(written int)) (read int, ok bool) {
	d := &decoder{src: src, dst: dst}
	for last := false; !last; progress(d.written) {
		if !d.refill() {
			return 0, false
		}
		last = d.take(1) == 1
		switch d.take(2) {
		case 0:
			ok = d.stored()
		case 1:
			ok = d.useCodes(fixedWidths[:fixedLengths], fixedWidths[fixedLengths:]) && d.symbols()
		case 2:
			ok = d.readCodes() && d.symbols()
		default:
			ok = false
		}
		if !ok {
			return 0, false
		}
	}
	return d.at - int(d.count/8), d.written == len(dst)
}

// refill makes sure of 56 bits.
func (d *decoder) refill() bool {
	if d.at+8 > len(d.src) {
		return false
	}
	d.bits |= binary.LittleEndian.Uint64(d.src[d.at:]) << d.count
	d.at, d.count = d.at+int(63-d.count)/8, d.count|56
	return true
}

func (d *decoder) take(n uint) int {
	value := d.bits & (1<<n - 1)
	d.bits, d.count = d.bits>>n, d.count-n
	return int(value)
}

func (d *decoder) stored() bool {
	d.take(d.count % 8)
	size, complement := d.take(16), d.take(16)
	start := d.at - int(d.count/8)
	if size^complement != 0xffff || size > len(d.src)-start || size > len(d.dst)-d.written {
		return false
	}
	d.written += copy(d.dst[d.written:], d.src[start:start+size])
	d.at, d.bits, d.count = start+size, 0, 0
	return true
}

func (d *decoder) useCodes(lengths, distances []uint8) bool {
	return d.lengths.build(lengths, lengthMeanings[:]) && d.distances.build(distances, distanceMeanings[:])
}

// readCodes reads the widths of a block's two codes, which are in a third.
func (d *decoder) readCodes() bool {
	lengths, distances, given := 257+d.take(5), 1+d.take(5), 4+d.take(4)
	if lengths > 286 || distances > 30 {
		return false
	}
	var ofWidths [19]uint8
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:given] {
		if !d.refill() {
			return false
		}
		ofWidths[symbol] = uint8(d.take(3))
	}
	if !d.lengths.build(ofWidths[:], lengthMeanings[:]) {
		return false
	}
	var widths [286 + 30]uint8
	for i := 0; i < lengths+distances; {
		if !d.refill() {
			return false
		}
		m := d.lengths.find(d.bits)
		d.take(m.width())
		width, run := uint8(0), 1
		switch symbol := m.base(); {
		case m == 0 || symbol == 16 && i == 0:
			return false
		case symbol == 16:
			width, run = widths[i-1], 3+d.take(2)
		case symbol == 17:
			run = 3 + d.take(3)
		case symbol == 18:
			run = 11 + d.take(7)
		default:
			width = uint8(symbol)
		}
		if i+run > lengths+distances {
			return false
		}
		for ; run > 0; i, run = i+1, run-1 {
			widths[i] = width
		}
	}
	return d.useCodes(widths[:lengths], widths[lengths:lengths+distances])
}

// symbols unpacks the rest of a block. It keeps the decoder's state in registers meanwhile.
func (d *decoder) symbols() bool {
	src, at, bits, count, dst, n := d.src, d.at, d.bits, d.count, d.dst, d.written
	for at+8 <= len(src) {
		bits |= binary.LittleEndian.Uint64(src[at:]) << (count & 63)
		at, count = at+int(63-count)>>3, count|56 // enough for a length and a distance
		m := d.lengths.find(bits)
		bits, count = bits>>m.width(), count-m.width()
		if m&literal != 0 && n < len(dst) {
			dst[n] = byte(m.base())
			n++
			continue
		}
		if m&match == 0 {
			d.at, d.bits, d.count, d.written = at, bits, count, n
			return m&endOfBlock != 0
		}
		length := m.base() + int(bits&(1<<m.extra()-1))
		bits, count = bits>>m.extra(), count-m.extra()
		m = d.distances.find(bits)
		bits, count = bits>>m.width(), count-m.width()
		from := n - m.base() - int(bits&(1<<m.extra()-1))
		bits, count = bits>>m.extra(), count-m.extra()
		end := n + length
		switch {
		case m&match == 0 || from < 0 || end > len(dst):
			return false
		case length <= 8 && n-from >= length && n+8 <= len(dst): // what it writes beyond the end is written again
			binary.LittleEndian.PutUint64(dst[n:], binary.LittleEndian.Uint64(dst[from:]))
			n = end
		}
		for n < end {
			n += copy(dst[n:end], dst[from:n])
		}
	}
	return false
}
