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
	marked bool
	count  int // of the marked nodes in the subtree
}

// mark sets whether searches find the node at a place.
func (k tree) mark(place int, marked bool) {
	if k[place].marked == marked {
		return
	}
	change := -1
	if k[place].marked = marked; marked {
		change = 1
	}
	for {
		mid := len(k) / 2
		switch k[mid].count += change; {
		case place < mid:
			k = k[:mid]
		case place > mid:
			k, place = k[mid+1:], place-mid-1
		default:
			return
		}
	}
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

// A search is for corners in or on a counter-clockwise triangle, other than at its first and last points.
type search struct {
	triangle [3]point
	steps    int // nodes looked at
}

// anyIn reports whether match holds for a marked corner that s finds.
func (k tree) anyIn(s *search, match func(corner int) bool) bool {
	mid := len(k) / 2
	if len(k) == 0 || k[mid].count == 0 {
		return false
	}
	s.steps++
	root, t := &k[mid], &s.triangle
	atEnd := root.at == t[0] || root.at == t[2]
	if atEnd && root.lo == root.hi { // an outline may come back to one point any number of times
		return false
	}
	return touches(t, root.lo, root.hi) &&
		(root.marked && !atEnd && touches(t, root.at, root.at) && match(root.corner) || k[:mid].anyIn(s, match) || k[mid+1:].anyIn(s, match))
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
