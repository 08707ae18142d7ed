package anim

import (
	"sort"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/kernel"
)

// sample writes what a clip drives into a pose, and puts all else at rest.
// The cursors, one for each curve, only speed it up.
func (c *clip) sample(dst pose, time float32, cursors []int) {
	if n := copy(dst, c.base); n < len(dst) {
		copy(dst[n:], c.rig.rest[n:])
	}
	for i := range c.curves {
		cursors[i] = c.curves[i].seek(time, cursors[i])
		c.curves[i].sample(dst, time, cursors[i])
	}
}

// seek returns how many keys are at or before a time, trying a guess and its
// neighbours first. So of two keys at one time, the later holds from then on.
func (c *curve) seek(time float32, guess int) int {
	times := c.times
	for _, n := range [...]int{guess, guess + 1, guess - 1} {
		if n > 0 && n < len(times) && times[n-1] <= time && time < times[n] {
			return n
		}
	}
	return sort.Search(len(times), func(i int) bool { return times[i] > time })
}

func (c *curve) row(i int) []float32 {
	width := len(c.scalars) + 4*len(c.rotations)
	return c.rows[i*width:][:width]
}

// sample evaluates the curve at a time by which the given number of keys have passed.
func (c *curve) sample(dst pose, time float32, passed int) {
	key := max(passed-1, 0)
	between := passed > 0 && passed < len(c.times)
	var span, t float32
	if between {
		span = c.times[passed] - c.times[key]
		t = (time - c.times[key]) / span
	}
	switch {
	case c.interpolation == asset.Cubic:
		c.cubic(dst, key, min(passed, len(c.times)-1), t, span)
	case c.interpolation == asset.Linear && between:
		c.linear(dst, c.row(key), c.row(passed), t)
	default:
		c.hold(dst, c.row(key))
	}
}

func (c *curve) hold(dst pose, row []float32) {
	for i, at := range c.scalars {
		dst[at] = row[i]
	}
	row = row[len(c.scalars):]
	for i, at := range c.rotations {
		*(*quat)(dst[at:]) = quat(row[4*i:])
	}
}

func (c *curve) linear(dst pose, from, to []float32, t float32) {
	n := len(c.scalars)
	a, b := from[:n], to[:n]
	for i, at := range c.scalars {
		dst[at] = a[i] + (b[i]-a[i])*t
	}
	kernel.Slerp(dst, from, to, &c.turns, t)
}

// cubic evaluates the Hermite spline of glTF 2.0, appendix C.
func (c *curve) cubic(dst pose, from, to int, t, span float32) {
	start, leaving, arriving, end := c.row(3*from+1), c.row(3*from+2), c.row(3*to), c.row(3*to+1)
	u := 1 - t
	ofEnd, ofLeaving, ofArriving := t*t*(3-2*t), span*t*u*u, -span*t*t*u
	number := func(i int) float32 {
		return start[i] + (end[i]-start[i])*ofEnd + leaving[i]*ofLeaving + arriving[i]*ofArriving
	}
	for i, at := range c.scalars {
		dst[at] = number(i)
	}
	for i, at := range c.rotations {
		k, q := len(c.scalars)+4*i, (*quat)(dst[at:])
		*q = quat{number(k), number(k + 1), number(k + 2), number(k + 3)}
		q.normalize()
	}
}
