package jpeg

import (
	"bytes"
	"errors"
	"image"
	stdjpeg "image/jpeg"
	"sync"
)

// Codes of up to quickBits are decoded by one lookup.
const quickBits = 9

type huffman struct {
	quick   [1 << quickBits]struct{ length, symbol uint8 }
	limit   [17]int32 // by length: the first code that is too large
	offset  [17]int32 // by length: what turns a code into an index of symbols
	symbols []byte
}

var errBadTable = errors.New("a Huffman table is damaged")

func readHuffmanTables(tables *[2][4]*huffman, body []byte) error {
	for len(body) > 0 {
		class, slot := body[0]>>4, body[0]&15
		if class > 1 || slot > 3 || len(body) < 17 {
			return errBadTable
		}
		h, counts, symbols := new(huffman), body[1:17], body[17:]
		var code, index int32
		for i, count := range counts {
			length := i + 1
			h.limit[length], h.offset[length] = code+int32(count), index-code
			if h.limit[length] > 1<<length || int(index)+int(count) > len(symbols) {
				return errBadTable
			}
			for ; code < h.limit[length]; code, index = code+1, index+1 {
				if spare := quickBits - length; spare >= 0 {
					for prefix := code << spare; prefix < (code+1)<<spare; prefix++ {
						h.quick[prefix].length, h.quick[prefix].symbol = uint8(length), symbols[index]
					}
				}
			}
			code <<= 1
		}
		h.symbols, body = symbols[:index], symbols[index:]
		tables[class][slot] = h
	}
	return nil
}

// standardTables returns the tables of annex K, which frames from Motion JPEG
// cameras take for granted. They are the ones that image/jpeg writes.
var standardTables = sync.OnceValue(func() (tables [2][4]*huffman) {
	var file bytes.Buffer
	err := stdjpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil)
	for d := (decoder{data: file.Bytes()}); err == nil; {
		var marker byte
		var body []byte
		if marker, body, err = d.nextSegment(); marker == huffmanTables {
			err = readHuffmanTables(&tables, body)
		}
	}
	return tables
})

// A bitReader reads the coded data of a scan. From the next marker on it gives
// zeros, so its user need check overran and damaged only now and then.
type bitReader struct {
	data    []byte
	at      int
	bits    uint64 // the next bit is the highest
	count   int
	padding int // zeros added past the marker
	damaged bool
}

func (r *bitReader) overran() bool { return r.count < r.padding }

func (r *bitReader) fill() {
	for ; r.count <= 56; r.count += 8 {
		switch rest := r.data[r.at:]; {
		case len(rest) > 0 && rest[0] != 0xff:
			r.bits |= uint64(rest[0]) << (56 - r.count)
			r.at++
		case len(rest) > 1 && rest[1] == 0:
			r.bits |= 0xff << (56 - r.count)
			r.at += 2
		default:
			r.padding += 8
		}
	}
}

// take returns the next n bits, at most 16.
func (r *bitReader) take(n uint8) int32 {
	if r.count < 16 {
		r.fill()
	}
	value := r.bits >> 48 >> ((16 - n) & 31)
	r.bits <<= n & 31
	r.count -= int(n)
	return int32(value)
}

// signed returns a number of the size class n, whose negative half starts with a zero bit.
func (r *bitReader) signed(n uint8) int32 {
	value, span := r.take(n), int32(1)<<(n&31)
	return value + (value-span>>1)>>31&(1-span)
}

func (r *bitReader) symbol(h *huffman) uint8 {
	if r.count < 16 {
		r.fill()
	}
	if entry := h.quick[r.bits>>(64-quickBits)]; entry.length > 0 {
		r.bits <<= entry.length & 31
		r.count -= int(entry.length)
		return entry.symbol
	}
	for length := uint8(quickBits + 1); length <= 16; length++ {
		if int32(r.bits>>(64-length)) < h.limit[length] {
			return h.symbols[r.take(length)+h.offset[length]]
		}
	}
	r.damaged = true
	return 0
}
