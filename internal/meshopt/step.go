package meshopt

import "math"

// A step moves a site onto a neighbour.
type step struct {
	to    uint32  // none if no step is allowed
	cost  float64 // a squared distance
	drift float64 // the squared error in the attributes, as a distance
}

const (
	// A site with more triangles than this takes part in no step until it has lost some, which keeps the time linear.
	mostBlades = 96
	// A triangle may turn by the angle with this cosine in one step.
	leastCosine = 0.2
	// So much of an edge's squared length counts as error, so that flat parts thin out evenly.
	lengthCost = 1e-7
	// A quadric is a mean, in which a small feature is lost. So much of a step's worst distances counts too.
	riseCost, gapCost = 0.3, 0.2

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
	weight := max(site.quadric.weight, 1e-30)
	for i := range r.neighbours {
		n := &r.neighbours[i]
		n.cost = math.Inf(1)
		if to := &s.sites[n.site]; (n.feature || !r.onFeature) && to.degree <= mostBlades {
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
		best, n.cost = s.cheaper(best, n, s.sites[n.site].at.sub(site.at)), math.Inf(1)
	}
}

// cheaper returns the step to n if that is allowed and costs less than best, and
// otherwise best. It does the dearest sums last.
func (s *Simplifier) cheaper(best step, n *neighbour, move vec) step {
	rise, ok := s.rise(n.site, move)
	cost := n.cost + float64(riseCost*rise)
	if !ok || cost >= best.cost || !s.keepsSeams(n.site) {
		return best
	}
	under, shares, gap := s.landing(n.site, move)
	if cost += float64(gapCost * gap); cost >= best.cost {
		return best
	}
	drift := s.drift(n.site, under, shares, move)
	if cost+drift < best.cost && n.cost+drift <= mostCost {
		return step{n.site, cost + drift, drift}
	}
	return best
}

// rise returns the greatest squared distance that a triangle's corner moves out
// of its plane. It fails unless every triangle that stays keeps an area, and
// roughly its normal.
func (s *Simplifier) rise(to uint32, move vec) (rise float64, ok bool) {
	for i := range s.ring.blades {
		b := &s.ring.blades[i]
		was := b.side1.cross(b.side2)
		wasSquared := was.dot(was)
		if b.touches(to) || wasSquared == 0 {
			continue
		}
		is := b.side1.sub(move).cross(b.side2.sub(move))
		agreement, isSquared := was.dot(is), is.dot(is)
		if agreement <= 0 || agreement*agreement < leastCosine*leastCosine*wasSquared*isSquared || isSquared < 1e-8*wasSquared {
			return 0, false
		}
		height := was.dot(move)
		rise = max(rise, height*height/wasSquared)
	}
	return rise, true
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

// landing returns the triangle, if any, that will best cover the site's place,
// the shares of its corners there, and the squared distance to it.
func (s *Simplifier) landing(to uint32, move vec) (under *blade, shares vec, gap float64) {
	inside := math.Inf(-1)
	for i := 0; i < len(s.ring.blades) && inside < 0; i++ {
		if b := &s.ring.blades[i]; !b.touches(to) {
			w, ok := barycentric(vec{}, move, b.side1, b.side2)
			if least := min(w.x, w.y, w.z); ok && least > inside {
				under, shares, inside = b, w, least
			}
		}
	}
	if under == nil {
		return nil, vec{}, move.dot(move)
	}
	shares = vec{max(shares.x, 0), max(shares.y, 0), max(shares.z, 0)}
	return under, shares.scale(1 / (shares.x + shares.y + shares.z)), toTriangle(vec{}, move, under.side1, under.side2)
}

// drift returns how far the attributes that will be interpolated at the site's
// place are from those that it has.
func (s *Simplifier) drift(to uint32, under *blade, shares, move vec) float64 {
	if under == nil || s.attributes.plain() {
		return 0
	}
	c := under.corner
	triangle := [3]uint32{s.vertices[s.guide(c, to)], s.vertices[after(c)], s.vertices[before(c)]}
	return s.attributes.difference(s.vertices[c], triangle, shares, move.dot(move))
}
