package meshopt

// A ring is the surroundings of the site that is being considered.
type ring struct {
	blades     []blade
	neighbours []neighbour
	onFeature  bool // some neighbour has feature set, and the site may move only to such a one
}

// A blade is one triangle around the site.
type blade struct {
	corner       uint32 // at the site
	ahead, back  uint32 // the sites of the corners after and before it
	heir         uint32 // the vertex that the corner is about to take
	side1, side2 vec    // from the site to those
}

func (b *blade) touches(site uint32) bool { return b.ahead == site || b.back == site }

// cornerAt returns the corner at a neighbour that b touches.
func (b *blade) cornerAt(site uint32) uint32 {
	if b.ahead == site {
		return after(b.corner)
	}
	return before(b.corner)
}

type neighbour struct {
	site    uint32
	out, in uint32 // the site's corner in a triangle whose edge runs to it, and from it; or none
	uses    int    // triangles on the edge
	feature bool   // the edge is a border, a seam, or where more than two triangles meet
	cost    float64
}

// gather fills s.ring for a site.
func (s *Simplifier) gather(site uint32) {
	r := &s.ring
	r.blades, r.neighbours, r.onFeature = r.blades[:0], r.neighbours[:0], false
	centre := s.sites[site].at
	for c := range s.around(site) {
		ahead, back := s.siteOf[after(c)], s.siteOf[before(c)]
		r.blades = append(r.blades, blade{c, ahead, back, none, s.sites[ahead].at.sub(centre), s.sites[back].at.sub(centre)})
		r.use(ahead).out = c
		r.use(back).in = c
	}
	for i := range r.neighbours {
		n := &r.neighbours[i]
		if n.uses != 2 || n.out == none || n.in == none || !s.continues(n.out, n.in) || !s.continues(after(n.out), before(n.in)) {
			n.feature, r.onFeature = true, true
		}
	}
}

// use counts a triangle on the edge to a site.
func (r *ring) use(site uint32) *neighbour {
	i := 0
	for i < len(r.neighbours) && r.neighbours[i].site != site {
		i++
	}
	if i == len(r.neighbours) {
		r.neighbours = append(r.neighbours, neighbour{site: site, out: none, in: none})
	}
	r.neighbours[i].uses++
	return &r.neighbours[i]
}
