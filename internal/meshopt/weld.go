package meshopt

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/quarry/quarry/asset"
)

// none is no vertex, corner or triangle.
const none = math.MaxUint32

func filled(n int, x uint32) []uint32 { return slices.Repeat([]uint32{x}, n) }

// Weld finds the vertices that are equal in every one of the streams, of which
// there must be at least one. It numbers these classes in order of appearance,
// and returns the class of each vertex and the first vertex of each class.
func Weld(streams ...asset.Stream) (class, first []uint32) {
	class = make([]uint32, len(streams[0].Values)/streams[0].Width)
	hashes := slices.Repeat([]uint64{rand.Uint64()}, len(class)) // so that no file can choose vertices that collide
	for _, s := range streams {
		for v, h := range hashes {
			for _, x := range s.Values[v*s.Width:][:s.Width] {
				h = (bits.RotateLeft64(h, 27) ^ uint64(identity(x))) * 0x9e3779b97f4a7c15
			}
			hashes[v] = h
		}
	}
	size := bits.Len(uint(len(class) + len(class)/2))
	table := filled(1<<size, none)
	for v, h := range hashes {
		slot := h >> (64 - size)
		for table[slot] != none && (hashes[table[slot]] != h || !equal(streams, v, int(table[slot]))) {
			slot = (slot + 1) & (1<<size - 1)
		}
		if table[slot] == none {
			table[slot], class[v] = uint32(v), uint32(len(first))
			first = append(first, uint32(v))
		}
		class[v] = class[table[slot]]
	}
	return class, first
}

// identity returns the bits of x, with the two zeros as one.
func identity(x float32) uint32 {
	if x == 0 {
		return 0
	}
	return math.Float32bits(x)
}

func equal(streams []asset.Stream, v, w int) bool {
	for _, s := range streams {
		for i := range s.Width {
			if identity(s.Values[v*s.Width+i]) != identity(s.Values[w*s.Width+i]) {
				return false
			}
		}
	}
	return true
}

// Gather returns copies of the streams that hold the given vertices, in that order.
func Gather(streams []asset.Stream, vertices []uint32) []asset.Stream {
	streams = slices.Clone(streams)
	for i, s := range streams {
		values := make([]float32, 0, len(vertices)*s.Width)
		for _, v := range vertices {
			values = append(values, s.Values[int(v)*s.Width:][:s.Width]...)
		}
		streams[i].Values = values
	}
	return streams
}

// Renumber returns the indices, each replaced by its entry in numbers.
func Renumber(indices, numbers []uint32) []uint32 {
	out := make([]uint32, len(indices))
	for i, v := range indices {
		out[i] = numbers[v]
	}
	return out
}

// OrderForFetch numbers g's vertices in the order in which its indices first use
// them, and drops the others. It gives g new slices, and leaves the old ones as they are.
func OrderForFetch(g *asset.Geometry) {
	numbers, lists := filled(len(g.Positions()), none), make([][]uint32, len(g.Indices))
	var order []uint32
	for i, list := range g.Indices {
		for _, v := range list {
			if numbers[v] == none {
				numbers[v], order = uint32(len(order)), append(order, v)
			}
		}
		lists[i] = Renumber(list, numbers)
	}
	g.Streams, g.Indices = Gather(g.Streams, order), lists
}
