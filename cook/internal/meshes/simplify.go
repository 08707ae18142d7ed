package meshes

import (
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/meshopt"
	"github.com/quarry/quarry/simd"
)

// A level must save this many triangles, and a quarter of those of the one before.
const leastSaving = 16

// simplify returns up to most simpler levels, each with about half the triangles of the one before.
func (l *level) simplify(most int) ([]*level, error) {
	if most <= 0 {
		return nil, nil
	}
	lists := l.triangles()
	indices := slices.Concat(lists...)
	count := len(indices) / 3
	if count < 2*leastSaving {
		return nil, nil
	}
	simplifier := meshopt.NewSimplifier(&l.Geometry, lists)
	full, facets := meshopt.NewSurface(l.Positions(), indices), l.facets()
	var levels []*level
	for distance := l.Error; len(levels) < most; {
		left := simplifier.Reduce(count / 2)
		if left == 0 || count-left < max(leastSaving, count/4) {
			break
		}
		count = left
		next := &level{asset.Geometry{Streams: l.Streams, Indices: slices.Clone(l.Indices)}, l.submeshes, l.tangentSets, l.limits}
		var bent [][2]int // the submesh and first corner of each facet whose normals no longer fit
		for i, list := range lists {
			if list == nil {
				continue
			}
			next.Indices[i] = nil
			for origin, t := range simplifier.Triangles(i) {
				if facets.bent([3]uint32(list[origin:]), t) {
					bent = append(bent, [2]int{i, len(next.Indices[i])})
				}
				next.Indices[i] = append(next.Indices[i], t[:]...)
			}
		}
		simple := meshopt.NewSurface(l.Positions(), slices.Concat(next.triangles()...))
		distance = min(max(distance, meshopt.Distance(full, simple)), math.MaxFloat32)
		next.Error = distance
		meshopt.OrderForFetch(&next.Geometry)
		if err := next.flatten(bent); err != nil {
			return nil, err
		}
		levels = append(levels, next)
	}
	return levels, nil
}

// facets knows which triangles of a level are shaded flat.
type facets struct {
	positions []simd.Vec3
	normals   *asset.Stream
	hard      []bool // for each vertex, whether another in its place has a different normal
}

// sameDirection is the cosine of an angle of about 1.5°, which is more than 8-bit normals are off by.
const sameDirection = 0.9997

func (l *level) facets() facets {
	f := facets{l.Positions(), l.Stream(asset.Normal, 0), make([]bool, len(l.Positions()))}
	site, first := meshopt.Weld(*l.Stream(asset.Position, 0))
	for v := range uint32(len(site)) {
		if w := first[site[v]]; w != v && f.normal(v).Dot(f.normal(w)) < sameDirection {
			f.hard[w] = true
		}
	}
	for v := range f.hard {
		f.hard[v] = f.hard[first[site[v]]]
	}
	return f
}

func (f facets) normal(v uint32) simd.Vec3 { return vector(row(f.normals, v)).Normalize() }

func (f facets) flat(t [3]uint32) bool {
	n := meshopt.Normal(f.positions[t[0]], f.positions[t[1]], f.positions[t[2]])
	return min(n.Dot(f.normal(t[0])), n.Dot(f.normal(t[1])), n.Dot(f.normal(t[2]))) >= sameDirection
}

// bent reports whether a triangle was a facet, and is no longer shaded as one.
func (f facets) bent(was, is [3]uint32) bool {
	return was != is && (f.hard[was[0]] || f.hard[was[1]] || f.hard[was[2]]) && f.flat(was) && !f.flat(is)
}

// flatten gives some triangles vertices of their own, and shades those afresh.
func (l *level) flatten(triangles [][2]int) error {
	if len(triangles) == 0 {
		return nil
	}
	kept, origin := len(l.Positions()), sequence(len(l.Positions()))
	for _, t := range triangles {
		corners := l.Indices[t[0]][t[1]:][:3]
		for i, v := range corners {
			corners[i], origin = uint32(len(origin)), append(origin, v)
		}
	}
	if err := l.gather(origin, asset.Normal); err != nil {
		return err
	}
	clear(l.Stream(asset.Normal, 0).Values[3*kept:])
	if err := l.shade(); err != nil {
		return err
	}
	meshopt.OrderForFetch(&l.Geometry)
	return nil
}
