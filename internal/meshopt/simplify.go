package meshopt

import (
	"iter"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

// A Simplifier removes triangles from a mesh, least visible first, by moving
// a vertex onto a neighbour. It makes no new vertex, so those that stay keep
// their UVs, colours, skin weights and morphs exactly.
//
// Vertices in one place move together, so no crack opens. A border, a seam or a
// boundary between submeshes is only ever shortened along itself, and no triangle
// comes to span a seam. A seam is a jump in anything but normals and tangents:
// a hard edge is kept by its shape alone, which lets faceted meshes simplify.
// Holes and loose pieces go once they are as small as the error.
type Simplifier struct {
	attributes attributes
	sites      []site
	chart      []uint32 // for each vertex, a number shared by those that differ only in shading

	vertices []uint32 // for each corner
	siteOf   []uint32 // for each corner; none if its triangle is gone
	nextAt   []uint32 // for each corner, another at its site, or none
	submesh  []uint32 // for each triangle
	starts   []int    // for each submesh its first corner, and then the end
	left     int      // triangles

	queue queue
	ring  ring
}

// A site is all the vertices in one place.
type site struct {
	at      vec // from the mesh's centre, in diagonals of its bounding box
	quadric quadric
	corner  uint32 // the first in a list through nextAt, which may hold some that are gone
	degree  uint32 // triangles
	queued  bool
}

// Tolerance is the most error that a step may have by its quadric, as a fraction
// of the diagonal of the mesh's bounding box.
const Tolerance = 0.03

// NewSimplifier starts from the given lists of triangles, one for each submesh,
// over g's vertices. It changes neither.
func NewSimplifier(g *asset.Geometry, lists [][]uint32) *Simplifier {
	s := &Simplifier{vertices: slices.Concat(lists...), starts: []int{0}}
	for i, list := range lists {
		s.submesh, s.starts = append(s.submesh, filled(len(list)/3, uint32(i))...), append(s.starts, s.starts[i]+len(list))
	}
	s.chart, _ = Weld(slices.DeleteFunc(slices.Clone(g.Streams), func(s asset.Stream) bool {
		return s.Semantic == asset.Normal || s.Semantic == asset.Tangent
	})...)

	class, first := Weld(*g.Stream(asset.Position, 0))
	positions := g.Positions()
	centre, diagonal := extent(positions)
	s.siteOf, s.sites = Renumber(s.vertices, class), make([]site, len(first))
	for i, v := range first {
		s.sites[i] = site{at: widen(positions[v]).sub(centre).scale(1 / diagonal), corner: none}
	}
	s.attributes = newAttributes(g, s.vertices, diagonal)
	s.addEdgeQuadrics()
	s.addTriangles()
	for i := range s.sites {
		s.wake(uint32(i))
	}
	return s
}

// extent returns the centre and the diagonal of the bounding box, or 1 for a diagonal of 0.
func extent(positions []simd.Vec3) (centre vec, diagonal float64) {
	box := simd.EmptyBox()
	for _, p := range positions {
		box = box.Include(p)
	}
	lo, hi := widen(box.Min), widen(box.Max)
	if len(positions) == 0 || lo == hi {
		return vec{}, 1
	}
	return lo.add(hi).scale(0.5), hi.sub(lo).length()
}

func (s *Simplifier) at(corner uint32) vec { return s.sites[s.siteOf[corner]].at }

// area returns the normal of a corner's triangle, as long as twice the area.
func (s *Simplifier) area(c uint32) vec {
	return s.at(after(c)).sub(s.at(c)).cross(s.at(before(c)).sub(s.at(c)))
}

// continues reports whether two corners at one site are on the same side of every seam.
func (s *Simplifier) continues(c, d uint32) bool {
	return s.submesh[c/3] == s.submesh[d/3] && s.chart[s.vertices[c]] == s.chart[s.vertices[d]]
}

// folded reports whether two triangles lie nearly back to back, as at the rim of a two-sided leaf.
func (s *Simplifier) folded(c, d uint32) bool { return s.area(c).unit().dot(s.area(d).unit()) < -0.8 }

// How much the outline of a border and of a seam count, against the surface.
const borderWeight, seamWeight = 4.0, 0.5

// addEdgeQuadrics holds borders and seams in place, with planes at right angles to the surface.
func (s *Simplifier) addEdgeQuadrics() {
	for corners := range edges(s.siteOf, len(s.sites)) {
		weight := borderWeight
		if c, d := corners[0], corners[len(corners)-1]; len(corners) == 2 && s.siteOf[c] != s.siteOf[d] && !s.folded(c, d) {
			if weight = seamWeight; s.continues(c, after(d)) && s.continues(after(c), d) {
				continue
			}
		}
		for _, c := range corners {
			along := s.at(after(c)).sub(s.at(c))
			q := plane(along.cross(s.area(c)).unit(), s.at(c), weight*along.dot(along))
			s.sites[s.siteOf[c]].quadric.add(&q)
			s.sites[s.siteOf[after(c)]].quadric.add(&q)
		}
	}
}

// addTriangles links each triangle to its sites, and drops those with two corners at one.
func (s *Simplifier) addTriangles() {
	s.nextAt = make([]uint32, len(s.siteOf))
	for first := uint32(0); int(first) < len(s.siteOf); first += 3 {
		t := s.siteOf[first : first+3]
		if t[0] == t[1] || t[1] == t[2] || t[2] == t[0] {
			t[0], t[1], t[2] = none, none, none
			continue
		}
		area := s.area(first)
		q := plane(area.unit(), s.at(first), area.length())
		for c := first; c < first+3; c++ {
			s.link(c, s.siteOf[c])
			s.sites[s.siteOf[c]].quadric.add(&q)
		}
		s.left++
	}
}

func (s *Simplifier) link(corner, to uint32) {
	site := &s.sites[to]
	s.siteOf[corner], s.nextAt[corner], site.corner = to, site.corner, corner
	site.degree++
}

// around yields the corners at a site, and unlinks those that are gone.
func (s *Simplifier) around(site uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for link := &s.sites[site].corner; *link != none; {
			switch c := *link; {
			case s.siteOf[c] == none:
				*link = s.nextAt[c]
			case yield(c):
				link = &s.nextAt[c]
			default:
				return
			}
		}
	}
}

// wake has a site looked at next, unless it is waiting already.
func (s *Simplifier) wake(i uint32) {
	if site := &s.sites[i]; !site.queued && site.degree > 0 {
		site.queued = true
		s.queue.push(i, 0)
	}
}

// Reduce goes on until at most target triangles are left, or no step is allowed.
// It returns how many are left.
func (s *Simplifier) Reduce(target int) int {
	for s.left > target {
		from := s.queue.pop()
		if from == none {
			break
		}
		// Steps nearby may have changed the cost since the site was queued.
		switch step := s.cheapestStep(from); {
		case step.to == none:
			s.sites[from].queued = false
		case s.queue.due(step.cost):
			s.collapse(from, step)
		default:
			s.queue.push(from, step.cost)
		}
	}
	return s.left
}

// Triangles yields the triangles that are left of a submesh, each with the
// position in the submesh's list of the one that it came from.
func (s *Simplifier) Triangles(submesh int) iter.Seq2[int, [3]uint32] {
	return func(yield func(int, [3]uint32) bool) {
		for c := s.starts[submesh]; c < s.starts[submesh+1]; c += 3 {
			if s.siteOf[c] != none && !yield(c-s.starts[submesh], [3]uint32(s.vertices[c:])) {
				return
			}
		}
	}
}
