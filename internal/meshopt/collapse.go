package meshopt

import (
	"math"
	"slices"
)

// A step moves a site onto a neighbour.
type step struct {
	to    uint32  // none if no step is allowed
	cost  float64 // the mean squared distance to the planes that the site stands for, and the drift
	drift float64 // the squared error in the attributes, as a distance
}

const (
	// A site with more triangles than this takes part in no step until it has lost some, which keeps the time linear.
	mostBlades = 96
	// A triangle may turn by the angle with this cosine in one step.
	leastCosine = 0.2
	// So much of an edge's squared length counts as error, so that flat parts thin out evenly.
	lengthCost = 1e-7

	mostCost = Tolerance * Tolerance
)

// cheapestStep leaves s.ring filled for collapse.
func (s *Simplifier) cheapestStep(from uint32) step {
	best, site := step{to: none, cost: math.Inf(1)}, &s.sites[from]
	if site.degree > mostBlades {
		return best
	}
	s.gather(from)
	r := &s.ring
	if r.features != 0 && r.features != 2 {
		return best
	}
	weight := max(site.quadric.weight, 1e-30)
	for i := range r.neighbours {
		n := &r.neighbours[i]
		n.cost = math.Inf(1)
		if to := &s.sites[n.site]; (n.feature || r.features == 0) && to.degree <= mostBlades {
			edge := to.at.sub(site.at)
			n.cost = site.quadric.at(to.at)/weight + float64(lengthCost*edge.dot(edge))
		}
	}
	for {
		n := &neighbour{cost: math.Inf(1)}
		for i := range r.neighbours {
			if r.neighbours[i].cost < n.cost {
				n = &r.neighbours[i]
			}
		}
		if n.cost >= best.cost || n.cost > mostCost {
			return best
		}
		if move := s.sites[n.site].at.sub(site.at); s.keepsFacing(n.site, move) && s.keepsPieces(n) && s.keepsSeams(n.site) {
			if drift := s.drift(n.site, move); n.cost+drift < min(best.cost, mostCost) {
				best = step{n.site, n.cost + drift, drift}
			}
		}
		n.cost = math.Inf(1)
	}
}

// keepsFacing reports whether every triangle that stays keeps an area, and roughly its normal.
func (s *Simplifier) keepsFacing(to uint32, move vec) bool {
	for i := range s.ring.blades {
		b := &s.ring.blades[i]
		if b.touches(to) {
			continue
		}
		was, is := b.side1.cross(b.side2), b.side1.sub(move).cross(b.side2.sub(move))
		agreement, wasSquared, isSquared := was.dot(is), was.dot(was), is.dot(is)
		if wasSquared > 0 && (agreement <= 0 || agreement*agreement < leastCosine*leastCosine*wasSquared*isSquared || isSquared < 1e-8*wasSquared) {
			return false
		}
	}
	return true
}

// keepsPieces reports whether the step leaves each neighbour a triangle, and so
// removes no piece of the mesh whole.
func (s *Simplifier) keepsPieces(n *neighbour) bool {
	r := &s.ring
	if n.uses == len(r.blades) && n.uses == int(s.sites[n.site].degree) {
		return false
	}
	return !slices.ContainsFunc(r.blades, func(b blade) bool {
		return b.touches(n.site) && s.sites[b.ahead^b.back^n.site].degree == 1 // the third site
	})
}

// keepsSeams reports whether every corner that stays has a vertex to take.
func (s *Simplifier) keepsSeams(to uint32) bool {
	for i := range s.ring.blades {
		if b := &s.ring.blades[i]; !b.touches(to) && s.guide(b.corner, to) == none {
			return false
		}
	}
	return true
}

// guide returns the corner at to that is on the same side of every seam as a
// corner of the ring. It is none if there is no such corner, or two that disagree.
func (s *Simplifier) guide(corner, to uint32) uint32 {
	guide := uint32(none)
	for i := range s.ring.blades {
		b := &s.ring.blades[i]
		if !b.touches(to) || !s.continues(b.corner, corner) {
			continue
		}
		if guide != none && !s.continues(guide, b.cornerAt(to)) {
			return none
		}
		guide = b.cornerAt(to)
	}
	return guide
}

// drift returns how far the attributes that the triangles will interpolate at
// the site's place are from those that it has.
func (s *Simplifier) drift(to uint32, move vec) float64 {
	if s.attributes.plain() {
		return 0
	}
	var under *blade
	var shares vec
	inside := math.Inf(-1)
	for i := range s.ring.blades {
		if b := &s.ring.blades[i]; !b.touches(to) {
			w, ok := barycentric(vec{}, move, b.side1, b.side2)
			if least := min(w.x, w.y, w.z); ok && least > inside {
				under, shares, inside = b, w, least
			}
		}
	}
	if under == nil {
		return 0
	}
	shares = vec{max(shares.x, 0), max(shares.y, 0), max(shares.z, 0)}
	c := under.corner
	triangle := [3]uint32{s.vertices[s.guide(c, to)], s.vertices[after(c)], s.vertices[before(c)]}
	return s.attributes.difference(s.vertices[c], triangle, shares.scale(1/(shares.x+shares.y+shares.z)), move.dot(move))
}

// collapse takes the step that cheapestStep has just returned.
func (s *Simplifier) collapse(from uint32, step step) {
	r, to := &s.ring, step.to
	for i := range r.blades {
		if b := &r.blades[i]; !b.touches(to) {
			b.heir = s.heir(b.corner, to)
		}
	}
	for i := range r.blades {
		b := &r.blades[i]
		if !b.touches(to) {
			s.vertices[b.corner] = b.heir
			s.link(b.corner, to)
			continue
		}
		s.siteOf[b.corner], s.siteOf[after(b.corner)], s.siteOf[before(b.corner)] = none, none, none
		s.sites[b.ahead].degree--
		s.sites[b.back].degree--
		s.left--
	}
	site := &s.sites[from]
	site.quadric.constant += float64(step.drift * site.quadric.weight)
	s.sites[to].quadric.add(&site.quadric)
	site.corner, site.degree = none, 0
	for _, n := range r.neighbours {
		s.wake(n.site)
	}
}

// heir returns the vertex at to that a corner takes: of those on its side of
// every seam, the one that is shaded most like its own.
func (s *Simplifier) heir(corner, to uint32) uint32 {
	guide := s.guide(corner, to)
	own, best := s.vertices[corner], s.vertices[guide]
	for c := range s.around(to) {
		if v := s.vertices[c]; v != best && s.continues(c, guide) && s.likeness(own, v) > s.likeness(own, best) {
			best = v
		}
	}
	return best
}
