package polygon

import (
	"cmp"
	"slices"
)

// dents is a k-d tree of corners. The root of a slice is its middle element,
// and the halves on either side are its subtrees.
type dents []dent

type dent struct {
	at     point
	corner int
	lo, hi point // the bounds of the subtree
}

func (d dents) arrange() {
	if len(d) == 0 {
		return
	}
	lo, hi := d[0].at, d[0].at
	for i := range d {
		for axis, x := range d[i].at {
			lo[axis], hi[axis] = min(lo[axis], x), max(hi[axis], x)
		}
	}
	axis := 0
	if hi[1]-lo[1] > hi[0]-lo[0] {
		axis = 1
	}
	slices.SortFunc(d, func(a, b dent) int { return cmp.Compare(a.at[axis], b.at[axis]) })
	mid := len(d) / 2
	d[mid].lo, d[mid].hi = lo, hi
	d[:mid].arrange()
	d[mid+1:].arrange()
}

// anyIn reports whether match holds for a corner in or on the counter-clockwise triangle t.
func (d dents) anyIn(t *[3]point, match func(corner int) bool) bool {
	if len(d) == 0 {
		return false
	}
	mid := len(d) / 2
	root := &d[mid]
	return touches(t, root.lo, root.hi) &&
		(touches(t, root.at, root.at) && match(root.corner) || d[:mid].anyIn(t, match) || d[mid+1:].anyIn(t, match))
}

// touches reports whether the triangle t and the box from lo to hi share a point.
func touches(t *[3]point, lo, hi point) bool {
	for axis := range lo {
		if lo[axis] > max(t[0][axis], t[1][axis], t[2][axis]) || hi[axis] < min(t[0][axis], t[1][axis], t[2][axis]) {
			return false
		}
	}
	for i, a := range t {
		b, leftmost := t[(i+1)%3], lo
		if b[1] < a[1] {
			leftmost[0] = hi[0]
		}
		if b[0] > a[0] {
			leftmost[1] = hi[1]
		}
		if turn(a, b, leftmost) < 0 {
			return false
		}
	}
	return true
}
