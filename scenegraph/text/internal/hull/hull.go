// Package hull finds the convex hull of points in space.
//
// It is Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on an integer grid. Every
// test of a point against a plane is then exact, so repeated, collinear and
// coplanar points need no tolerance, and every machine gives the same hull.
package hull

import (
	"errors"
	"slices"

	"github.com/quarry/quarry/simd"
)

// ErrFlat is the error for points that enclose no volume.
var ErrFlat = errors.New("the points lie in one plane, so they have no hull")

// Of returns the hull of finite points: some of them, and triangles that are
// counter-clockwise from outside. Along each axis it is true to a millionth of
// the points' extent.
func Of(points []simd.Vec3) (vertices []simd.Vec3, indices []uint32, err error) {
	b := builder{points: snap(points), startingAt: make([]*face, len(points))}
	if !b.start() {
		return nil, nil, ErrFlat
	}
	for i := 0; i < len(b.faces); i++ { // the list grows
		if f := b.faces[i]; !f.buried && len(f.outside) > 0 {
			b.extend(f)
		}
	}
	numbers := make([]uint32, len(points)) // from 1
	for _, f := range b.faces {
		if f.buried {
			continue
		}
		for _, corner := range f.corners {
			if numbers[corner] == 0 {
				vertices = append(vertices, points[corner])
				numbers[corner] = uint32(len(vertices))
			}
			indices = append(indices, numbers[corner]-1)
		}
	}
	return vertices, indices, nil
}

type face struct {
	corners [3]int
	across  [3]*face // the neighbour beyond the edge that starts at each corner
	normal  point
	outside []int // points above this face that no other face has claimed
	buried  bool
}

type builder struct {
	points     []point
	faces      []*face
	startingAt []*face // by point: the latest face to have it as its first corner
}

func (b *builder) newFace(p, q, r int) *face {
	f := &face{corners: [3]int{p, q, r}, normal: b.points[q].sub(b.points[p]).cross(b.points[r].sub(b.points[p]))}
	b.faces = append(b.faces, f)
	return f
}

// height is positive above f, and proportional to the distance.
func (b *builder) height(f *face, i int) int64 {
	return f.normal.dot(b.points[i].sub(b.points[f.corners[0]]))
}

// best returns the candidate with the highest score. Ties go by position, so
// that the middle of an edge or a face never wins.
func (b *builder) best(candidates []int, score func(int) int64) (winner int, most int64) {
	winner, most = candidates[0], score(candidates[0])
	for _, i := range candidates {
		if s := score(i); s > most || (s == most && slices.Compare(b.points[i][:], b.points[winner][:]) > 0) {
			winner, most = i, s
		}
	}
	return winner, most
}

// thinnest is how many steps of the grid a plane can seem to span through rounding alone.
const thinnest = 8

// start makes a triangle with two sides, and raises a tetrahedron on it.
func (b *builder) start() bool {
	if len(b.points) < 4 {
		return false
	}
	all := make([]int, len(b.points))
	for i := range all {
		all[i] = i
	}
	p, _ := b.best(all, func(int) int64 { return 0 })
	offset := func(i int) point { return b.points[i].sub(b.points[p]) }
	q, _ := b.best(all, func(i int) int64 { return offset(i).dot(offset(i)) })
	r, _ := b.best(all, func(i int) int64 { return offset(i).cross(offset(q)).size() })
	front, back := b.newFace(p, q, r), b.newFace(p, r, q)
	front.across, back.across = [3]*face{back, back, back}, [3]*face{front, front, front}
	// Points in the triangle's own plane are above neither side, so all are offered to the tetrahedron.
	for _, side := range b.faces {
		if apex, height := b.best(all, func(i int) int64 { return b.height(side, i) }); height > thinnest*side.normal.size() {
			b.raise(side, apex)
			b.assign(all, b.faces)
			return true
		}
	}
	return false
}

// extend adds to the hull the point that is farthest above f.
func (b *builder) extend(f *face) {
	apex, _ := b.best(f.outside, func(i int) int64 { return b.height(f, i) })
	first := len(b.faces)
	for _, buried := range b.raise(f, apex) {
		b.assign(buried.outside, b.faces[first:])
		buried.outside = nil
	}
}

// raise replaces the faces that apex is above, of which f is one, with a cone
// from their horizon to apex. It returns the faces that it has buried.
func (b *builder) raise(f *face, apex int) []*face {
	first, buried := len(b.faces), []*face{f}
	f.buried = true
	for i := 0; i < len(buried); i++ {
		for edge, next := range buried[i].across {
			switch {
			case next.buried:
			case b.height(next, apex) > 0:
				next.buried, buried = true, append(buried, next)
			default:
				from, to := buried[i].corners[edge], buried[i].corners[(edge+1)%3]
				side := b.newFace(from, to, apex)
				side.across[0], next.across[slices.Index(next.corners[:], to)] = next, side
				b.startingAt[from] = side
			}
		}
	}
	for _, side := range b.faces[first:] {
		next := b.startingAt[side.corners[1]]
		side.across[1], next.across[2] = next, side
	}
	return buried
}

// assign gives each point to the first of the faces that it is above, if any.
func (b *builder) assign(points []int, faces []*face) {
	for _, i := range points {
		for _, f := range faces {
			if !f.buried && b.height(f, i) > 0 {
				f.outside = append(f.outside, i)
				break
			}
		}
	}
}
