// Package meshopt decodes the bitstreams of KHR_meshopt_compression, which
// include those of EXT_meshopt_compression.
package meshopt

import (
	"errors"
	"fmt"
)

var (
	errShort = errors.New("the compressed data ends too soon")
	errLong  = errors.New("the compressed data goes on after its last element")
)

// Decode fills dst with elements of stride bytes each. Mode and filter are spelled
// as in glTF. The streams have no checksum, so not all damage is noticed.
func Decode(dst, src []byte, stride int, mode, filter string) error {
	if len(src) == 0 {
		return errShort
	}
	if stride <= 0 || len(dst)%stride != 0 {
		return fmt.Errorf("%d bytes are not whole elements of %d", len(dst), stride)
	}
	var decodeIndices func(dst, src []byte, stride int) error
	switch mode {
	case "ATTRIBUTES":
		if err := decodeAttributes(dst, src, stride); err != nil {
			return err
		}
		return unfilter(dst, stride, filter)
	case "TRIANGLES":
		decodeIndices = decodeTriangles
	case "INDICES":
		decodeIndices = decodeSequence
	default:
		return fmt.Errorf("unknown mode %q", mode)
	}
	if filter != "NONE" || (stride != 2 && stride != 4) {
		return fmt.Errorf("indices cannot have a stride of %d and the filter %q", stride, filter)
	}
	return decodeIndices(dst, src, stride)
}

// A reader gives out the body of a stream, and zeros once that is used up.
type reader struct {
	rest  []byte
	short bool
}

var zeros [maxBlock]byte

// take returns the next n bytes, at most maxBlock, for reading only.
func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.short = true
		return zeros[:n]
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

// varint reads an unsigned LEB128 of up to five bytes.
func (r *reader) varint() (v uint32) {
	for shift := 0; shift < 35; shift += 7 {
		b := r.byte()
		v |= uint32(b&0x7f) << shift
		if b < 0x80 {
			break
		}
	}
	return v
}

// finish returns an error unless exactly the whole body has been read.
func (r *reader) finish() error {
	switch {
	case r.short:
		return errShort
	case len(r.rest) > 0:
		return errLong
	}
	return nil
}

func unzigzag[T uint8 | uint16 | uint32](v T) T { return v>>1 ^ -(v & 1) }

func headerError(header byte) error {
	return fmt.Errorf("the compressed data starts with %#02x, which is no known version of this mode", header)
}
