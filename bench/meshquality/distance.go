//go:build peers

package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/quarry/quarry/simd"
)

// This file shares no code with the simplifier, so that it can judge it.

type triangle [3]simd.Vec3

func (t triangle) normal() simd.Vec3 { return t[1].Sub(t[0]).Cross(t[2].Sub(t[0])) }

func (t triangle) distance(p simd.Vec3) float32 {
	n, over, nearest := t.normal().Normalize(), true, float32(math.MaxFloat32)
	for i, a := range t {
		edge, gap := t[(i+1)%3].Sub(a), p.Sub(a)
		over = over && edge.Cross(gap).Dot(n) > 0
		if along := gap.Dot(edge); along > 0 {
			gap = gap.Sub(edge.Scale(min(along/edge.Dot(edge), 1)))
		}
		nearest = min(nearest, gap.Length())
	}
	if over {
		return min(nearest, n.Scale(p.Sub(t[0]).Dot(n)).Length())
	}
	return nearest
}

// A tree holds triangles in nested boxes.
type tree struct {
	box       simd.Box
	triangles []triangle
	halves    []*tree
}

func newTree(triangles []triangle) *tree {
	t := &tree{box: simd.EmptyBox(), triangles: triangles}
	for _, c := range triangles {
		t.box = t.box.Include(c[0]).Include(c[1]).Include(c[2])
	}
	if len(triangles) > 2 {
		axis := simd.Vec3{Z: 1}
		if e := t.box.Extent(); e.X > max(e.Y, e.Z) {
			axis = simd.Vec3{X: 1}
		} else if e.Y > e.Z {
			axis = simd.Vec3{Y: 1}
		}
		along := func(c triangle) float32 { return c[0].Add(c[1]).Add(c[2]).Dot(axis) }
		slices.SortFunc(triangles, func(a, b triangle) int { return cmp.Compare(along(a), along(b)) })
		t.halves = []*tree{newTree(triangles[:len(triangles)/2]), newTree(triangles[len(triangles)/2:])}
	}
	return t
}

func (t *tree) gap(p simd.Vec3) float32 { return p.Max(t.box.Min).Min(t.box.Max).Sub(p).Length() }

// distance returns how far p is from the triangles, or limit if that is less.
func (t *tree) distance(p simd.Vec3, limit float32) float32 {
	switch {
	case t.gap(p) >= limit:
		return limit
	case t.halves == nil:
		for _, c := range t.triangles {
			limit = min(limit, c.distance(p))
		}
		return limit
	case t.halves[0].gap(p) < t.halves[1].gap(p):
		return t.halves[1].distance(p, t.halves[0].distance(p, limit))
	}
	return t.halves[0].distance(p, t.halves[1].distance(p, limit))
}

// A surface is a mesh, and points spread evenly over its area.
type surface struct {
	*tree
	samples []simd.Vec3
}

const samples = 5000

func newSurface(positions []simd.Vec3, indices []uint32) surface {
	var triangles []triangle
	var area float64
	for t := range slices.Chunk(indices, 3) {
		triangles = append(triangles, triangle{positions[t[0]], positions[t[1]], positions[t[2]]})
		area += float64(triangles[len(triangles)-1].normal().Length())
	}
	s, random, due := surface{tree: newTree(triangles)}, rand.New(rand.NewPCG(1, 2)), 0.5
	for _, t := range triangles {
		for due += samples * float64(t.normal().Length()) / area; due >= 1; due-- {
			u, v := random.Float32(), random.Float32()
			if u+v > 1 {
				u, v = 1-u, 1-v
			}
			s.samples = append(s.samples, t[0].Add(t[1].Sub(t[0]).Scale(u)).Add(t[2].Sub(t[0]).Scale(v)))
		}
	}
	return s
}

// deviation returns the root mean square and the greatest distance from the
// samples of each surface to the other, as fractions of a's diagonal.
func deviation(a, b surface) (rms, greatest float64) {
	for _, pair := range [][2]surface{{a, b}, {b, a}} {
		for _, p := range pair[0].samples {
			d := float64(pair[1].distance(p, math.MaxFloat32) / (2 * a.box.Extent().Length()))
			rms, greatest = rms+d*d, max(greatest, d)
		}
	}
	return math.Sqrt(rms / float64(len(a.samples)+len(b.samples))), greatest
}
