package polygon

import (
	"github.com/quarry/quarry/loaders/internal/allowance"
	"github.com/quarry/quarry/simd"
)

// A clipper cuts ears off a polygon until a triangle is left (Meisters,
// "Polygons Have Ears", 1975). Only a corner that is not convex can lie in an
// ear, and cutting one off changes only whether its neighbours are ears.
type clipper struct {
	ring   []link
	left   int // corners still in the ring
	tree   tree
	flat   []int // corners that may have no area, which go before any ear
	queue  []int // corners that may be ears
	cursor int   // a corner in the ring
	out    []uint32

	allowance *allowance.Allowance
	err       error // the allowance's
}

type link struct {
	at         point
	prev, next int
	place      int // in the tree
	cut        bool
	queued     int // how often it is in the queue; only its last turn counts
}

// rescans bounds how often every corner is tried again. A polygon that needs more crosses itself.
const rescans = 16

// What is charged for each corner, and for each node of the tree that a search looks at.
const cornerWork, searchWork = 256, 4

func clip(dst []uint32, v view, corners []simd.Vec3, a *allowance.Allowance) ([]uint32, error) {
	n := len(corners)
	if err := a.Work(allowance.Size(n, cornerWork)); err != nil {
		return nil, err
	}
	c := &clipper{ring: make([]link, n), tree: make(tree, n), left: n, cursor: 1, out: dst, allowance: a}
	for i, corner := range corners {
		c.ring[i] = link{at: v.project(corner), prev: (i + n - 1) % n, next: (i + 1) % n}
		c.tree[i] = node{at: c.ring[i].at, corner: i}
	}
	c.tree.arrange()
	for place := range c.tree {
		i := c.tree[place].corner
		c.ring[i].place = place
		c.update(i)
	}
	for scans := 0; c.left > 3 && c.err == nil; scans++ {
		before := c.left
		if scans < rescans {
			for i, corner := 0, c.cursor; i < c.left; i, corner = i+1, c.ring[corner].next {
				c.consider(corner)
			}
		}
		if c.drain(); c.left == before {
			c.cut(c.leastHarm())
		}
	}
	c.cut(c.cursor)
	return c.out, c.err
}

// update tells the tree whether corner i could now spoil an ear.
func (c *clipper) update(i int) {
	c.tree.mark(c.ring[i].place, !c.ring[i].cut && !(turn(c.triangle(i)) > 0))
}

func (c *clipper) consider(i int) {
	c.ring[i].queued++
	c.queue = append(c.queue, i)
	if c.folded(i) {
		c.flat = append(c.flat, i)
	}
}

// drain cuts off every ear that is waiting, and those that this uncovers.
func (c *clipper) drain() {
	for c.left > 3 && c.err == nil && len(c.flat)+len(c.queue) > 0 {
		if last := len(c.flat) - 1; last >= 0 {
			i := c.flat[last]
			if c.flat = c.flat[:last]; !c.ring[i].cut && c.folded(i) {
				c.cut(i)
			}
			continue
		}
		i := c.queue[0]
		c.queue = c.queue[1:]
		if c.ring[i].queued--; c.ring[i].queued == 0 && !c.ring[i].cut && c.isEar(i) {
			c.cut(i)
		}
	}
}

func (c *clipper) cut(i int) {
	l := &c.ring[i]
	c.out = append(c.out, uint32(l.prev), uint32(i), uint32(l.next))
	c.ring[l.prev].next, c.ring[l.next].prev = l.next, l.prev
	l.cut, c.cursor = true, l.next
	c.left--
	for _, changed := range [...]int{i, l.prev, l.next} {
		c.update(changed)
	}
	c.consider(l.prev)
	c.consider(l.next)
}

// leastHarm picks a corner of a polygon without ears: one nearby with no area,
// else one that keeps the winding.
func (c *clipper) leastHarm() int {
	const nearby = 32
	best := c.cursor
	for i, corner := 0, c.cursor; i < min(c.left, nearby); i, corner = i+1, c.ring[corner].next {
		switch area := turn(c.triangle(corner)); {
		case area == 0:
			return corner
		case area > 0:
			best = corner
		}
	}
	return best
}

func (c *clipper) triangle(i int) (prev, at, next point) {
	l := &c.ring[i]
	return c.ring[l.prev].at, l.at, c.ring[l.next].at
}

// folded reports whether corner i repeats a neighbour or is the tip of a spike.
func (c *clipper) folded(i int) bool {
	a, b, d := c.triangle(i)
	return turn(a, b, d) == 0 && float64((a[0]-b[0])*(d[0]-b[0]))+float64((a[1]-b[1])*(d[1]-b[1])) >= 0
}

func (c *clipper) isEar(i int) bool {
	a, b, d := c.triangle(i)
	if turn(a, b, d) <= 0 {
		return false
	}
	s := search{triangle: [3]point{a, b, d}}
	spoiled := c.tree.anyIn(&s, func(j int) bool {
		before, p, after := c.triangle(j)
		// If the outline comes back to the ear's tip, that matters only if it does so within the ear.
		return p != b || min(turn(a, b, before), turn(b, d, before), turn(a, b, after), turn(b, d, after)) >= 0
	})
	c.err = c.allowance.Work(allowance.Size(s.steps, searchWork))
	return !spoiled
}
