package meshopt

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
		if v := s.vertices[c]; v != best && s.continues(c, guide) && s.attributes.likeness(own, v) > s.attributes.likeness(own, best) {
			best = v
		}
	}
	return best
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
