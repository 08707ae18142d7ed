package anim

import (
	"slices"

	"github.com/quarry/quarry/asset"
)

// A mixer is the scratch memory in which one job makes poses.
type mixer struct {
	result, next pose
	totals       []float32 // the weight so far, by propertyID
	slerper
}

func sized[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// pose samples and blends a player's tracks, and writes the result to its nodes.
func (m *mixer) pose(p *Player) {
	m.result = sized(m.result, len(p.rig.rest))
	if t := &p.tracks[0]; len(p.tracks) == 1 && t.Weight >= 1 {
		t.sample(m.result)
	} else {
		m.blend(p)
	}
	p.write(p.rig.graph, m.result)
}

// blend keeps a running weighted mean of each property. The rest pose makes up
// any weight short of 1, unless a clip that may be meant to is still loading.
func (m *mixer) blend(p *Player) {
	r := p.rig
	m.next, m.totals = sized(m.next, len(r.rest)), sized(m.totals, len(r.properties))
	for _, id := range p.driven {
		m.totals[id] = 0
	}
	first := true
	for i := range p.tracks {
		switch t := &p.tracks[i]; {
		case t.Weight == 0 || !t.clip.loaded():
		case first:
			first = false
			t.sample(m.result)
			for _, id := range t.clip.drives {
				m.totals[id] = t.Weight
			}
		default:
			t.sample(m.next)
			for _, id := range t.clip.drives {
				m.totals[id] += t.Weight
				m.mix(&r.properties[id], m.next, t.Weight/m.totals[id])
			}
		}
	}
	loaded := p.Loaded()
	for _, id := range p.driven {
		if total := m.totals[id]; total == 0 || (total < fullWeight && loaded) {
			m.mix(&r.properties[id], r.rest, 1-total)
		}
	}
}

// fullWeight is 1, less the rounding that builds up in a cross-fade.
const fullWeight = 1 - 2e-6

// mix moves one property of the result a fraction of the way to another pose.
func (m *mixer) mix(p *property, other pose, fraction float32) {
	dst, src := p.in(m.result), p.in(other)
	switch {
	case fraction == 1:
		copy(dst, src)
	case p.target == asset.RotationTarget:
		if fraction != m.t || fraction == 0 {
			m.aim(fraction)
		}
		m.slerp((*quat)(dst), (*quat)(dst), (*quat)(src))
	default:
		for i := range dst {
			dst[i] += (src[i] - dst[i]) * fraction
		}
	}
}
