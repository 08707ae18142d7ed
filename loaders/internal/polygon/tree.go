package polygon

import (
	"cmp"
	"slices"
)

// tree is a k-d tree of corners. The root of a slice is its middle element,
// and the halves on either side are its subtrees.
type tree []node

type node struct {
	at     point
	corner int
	lo, hi point // the bounds of the subtree
}

func (k tree) arrange() {
	if len(k) == 0 {
		return
	}
	lo, hi := k[0].at, k[0].at
	for i := range k {
		for axis, x := range k[i].at {
			lo[axis], hi[axis] = min(lo[axis], x), max(hi[axis], x)
		}
	}
	axis := 0
	if hi[1]-lo[1] > hi[0]-lo[0] {
		axis = 1
	}
	slices.SortFunc(k, func(a, b node) int { return cmp.Compare(a.at[axis], b.at[axis]) })
	mid := len(k) / 2
	k[mid].lo, k[mid].hi = lo, hi
	k[:mid].arrange()
	k[mid+1:].arrange()
}

// anyIn reports whether match holds for a corner in or on the counter-clockwise triangle t.
func (k tree) anyIn(t *[3]point, match func(corner int) bool) bool {
	if len(k) == 0 {
		return false
	}
	mid := len(k) / 2
	root := &k[mid]
	return touches(t, root.lo, root.hi) &&
		(touches(t, root.at, root.at) && match(root.corner) || k[:mid].anyIn(t, match) || k[mid+1:].anyIn(t, match))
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
