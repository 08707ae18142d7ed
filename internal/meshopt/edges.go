package meshopt

import (
	"cmp"
	"iter"
	"slices"
)

// A corner is a position in a list of triangles. It also stands for the edge
// that leaves it, towards the corner after it.
func after(corner uint32) uint32 {
	if corner%3 == 2 {
		return corner - 2
	}
	return corner + 1
}

func before(corner uint32) uint32 {
	if corner%3 == 0 {
		return corner + 2
	}
	return corner - 1
}

// edges yields, for each pair of joined vertices, the corners whose edges join
// them in either direction, in ascending order.
func edges(indices []uint32, vertexCount int) iter.Seq[[]uint32] {
	lower := func(c uint32) uint32 { return min(indices[c], indices[after(c)]) }
	upper := func(c uint32) uint32 { return max(indices[c], indices[after(c)]) }
	return func(yield func([]uint32) bool) {
		starts, sorted := make([]uint32, vertexCount+2), make([]uint32, len(indices))
		for c := range uint32(len(indices)) {
			starts[lower(c)+2]++
		}
		for v := range vertexCount {
			starts[v+2] += starts[v+1]
		}
		for c := range uint32(len(indices)) {
			next := &starts[lower(c)+1]
			sorted[*next] = c
			*next++
		}
		for v := range vertexCount {
			around := sorted[starts[v]:starts[v+1]]
			slices.SortFunc(around, func(a, b uint32) int { return cmp.Or(cmp.Compare(upper(a), upper(b)), cmp.Compare(a, b)) })
			for len(around) > 0 {
				n := 1
				for n < len(around) && upper(around[n]) == upper(around[0]) {
					n++
				}
				if !yield(around[:n]) {
					return
				}
				around = around[n:]
			}
		}
	}
}
