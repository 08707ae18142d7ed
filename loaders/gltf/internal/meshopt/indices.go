package meshopt

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	trianglesV1 = 0xe1
	sequenceV1  = 0xd1
)

func putIndex(dst []byte, stride, i int, index uint32) {
	if stride == 2 {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(index))
	} else {
		binary.LittleEndian.PutUint32(dst[4*i:], index)
	}
}

// decodeSequence reads indices of any topology, each a delta from one of two earlier ones.
func decodeSequence(dst, src []byte, stride int) error {
	const padding = 4
	count := len(dst) / stride
	switch {
	case src[0] != sequenceV1:
		return headerError(src[0])
	case len(src) < 1+count+padding:
		return errShort
	}
	r := reader{rest: src[1 : len(src)-padding]}
	var last [2]uint32
	for i := range count {
		v := r.varint()
		last[v&1] += unzigzag(v >> 1)
		putIndex(dst, stride, i, last[v&1])
	}
	return r.finish()
}

// A history is the last 16 things pushed.
type history[T any] struct {
	ring   [16]T
	pushed uint
	misled bool // something was asked for that was never pushed
}

func (h *history[T]) push(item T) {
	h.ring[h.pushed%16] = item
	h.pushed++
}

// recent returns the item that was pushed age pushes before the last.
func (h *history[T]) recent(age byte) T {
	h.misled = h.misled || uint(age) >= h.pushed
	return h.ring[(h.pushed-1-uint(age))%16]
}

type triangleDecoder struct {
	reader
	edges    history[[2]uint32]
	vertices history[uint32]
	next     uint32 // the lowest index not yet used in order
	last     uint32 // the latest index that was out of order
}

// decodeTriangles reads a header, a code for each triangle, further data for some, and a table of common codes.
func decodeTriangles(dst, src []byte, stride int) error {
	const tableSize = 16
	count := len(dst) / stride / 3
	switch {
	case len(dst) != 3*count*stride:
		return fmt.Errorf("%d indices are not whole triangles", len(dst)/stride)
	case src[0] != trianglesV1:
		return headerError(src[0])
	case len(src) < 1+count+tableSize:
		return errShort
	}
	table := src[len(src)-tableSize:]
	d := triangleDecoder{reader: reader{rest: src[1+count : len(src)-tableSize]}}
	for i, code := range src[1 : 1+count] {
		var triangle [3]uint32
		switch {
		case code < 0xf0:
			triangle = d.onEdge(code>>4, code&15)
		case code < 0xfe:
			pair := table[code&15]
			triangle = d.apart([3]byte{inOrder, pair >> 4, pair & 15})
		default:
			pair := d.byte()
			if pair == 0 {
				d.next = 0
			}
			triangle = d.apart([3]byte{(code & 1) * explicit, pair >> 4, pair & 15})
		}
		for corner, index := range triangle {
			putIndex(dst, stride, 3*i+corner, index)
		}
	}
	if d.edges.misled || d.vertices.misled {
		return errors.New("a compressed triangle refers to one before the first")
	}
	return d.finish()
}

// Where a corner comes from. Other values count back among recent vertices.
const (
	inOrder    = 0
	beforeLast = 13 // only for a triangle on a known edge
	afterLast  = 14 // likewise
	explicit   = 15
)

// fresh returns a corner that is not among the recent vertices.
func (d *triangleDecoder) fresh(source byte) uint32 {
	switch source {
	case inOrder:
		d.next++
		return d.next - 1
	case beforeLast:
		d.last--
	case afterLast:
		d.last++
	default:
		d.last += unzigzag(d.varint())
	}
	return d.last
}

// onEdge returns a triangle that shares a recent edge.
func (d *triangleDecoder) onEdge(age, source byte) [3]uint32 {
	edge := d.edges.recent(age)
	var apex uint32
	if source == inOrder || source >= beforeLast {
		apex = d.fresh(source)
		d.vertices.push(apex)
	} else {
		apex = d.vertices.recent(source)
	}
	d.edges.push([2]uint32{apex, edge[1]})
	d.edges.push([2]uint32{edge[0], apex})
	return [3]uint32{edge[0], edge[1], apex}
}

// apart returns a triangle whose corners are given one by one.
func (d *triangleDecoder) apart(sources [3]byte) (triangle [3]uint32) {
	isFresh := func(source byte) bool { return source == inOrder || source == explicit }
	for i, source := range sources {
		if isFresh(source) {
			triangle[i] = d.fresh(source)
		} else {
			triangle[i] = d.vertices.recent(source - 1)
		}
	}
	for i, source := range sources {
		if isFresh(source) {
			d.vertices.push(triangle[i])
		}
		d.edges.push([2]uint32{triangle[(i+1)%3], triangle[i]})
	}
	return triangle
}
