package anim

import (
	"slices"

	"github.com/quarry/quarry/asset"
)

// A mixer is the scratch memory in which one job makes poses.
type mixer struct {
	result, next pose
	totals       []float32 // the weight so far, by propertyID
	turned       []quat
	slerper
}

func sized[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

// pose samples and blends a player's tracks, and writes the result to its nodes.
func (m *mixer) pose(p *Player) {
	m.result = sized(m.result, len(p.rig.rest))
	m.next = sized(m.next, len(p.rig.rest))
	if p.alike() {
		m.blendAlike(p)
	} else {
		m.blend(p)
	}
	p.write(p.rig.graph, m.result)
}

// alike reports whether every track has a say in everything that is driven.
func (p *Player) alike() bool {
	for i := range p.tracks {
		if t := &p.tracks[i]; t.Weight == 0 || len(t.clip.drives) != len(p.driven) {
			return false
		}
	}
	return true
}

// blendAlike is blend for the usual case, in which one weight serves every property.
func (m *mixer) blendAlike(p *Player) {
	first := &p.tracks[0]
	first.sample(m.result)
	total := first.Weight
	for i := 1; i < len(p.tracks); i++ {
		t := &p.tracks[i]
		t.sample(m.next)
		total += t.Weight
		m.mixAll(first.clip, m.next, t.Weight/total)
	}
	if total < fullWeight {
		m.mixAll(first.clip, p.rig.rest, 1-total)
	}
}

// mixAll is mix for all that a clip drives. One loop over every number is faster
// than picking them out, so the rotations are set aside meanwhile.
func (m *mixer) mixAll(c *clip, other pose, fraction float32) {
	m.aim(fraction)
	m.turned = sized(m.turned, len(c.turns))
	for i, at := range c.turns {
		m.slerp(&m.turned[i], (*quat)(m.result[at:]), (*quat)(other[at:]))
	}
	lerp(m.result[c.baseAt:][:len(c.base)], other[c.baseAt:], fraction)
	for i, at := range c.turns {
		*(*quat)(m.result[at:]) = m.turned[i]
	}
}

func lerp(dst, to []float32, fraction float32) {
	for i, x := range to[:len(dst)] {
		dst[i] += (x - dst[i]) * fraction
	}
}

// blend keeps a running weighted mean of each property. The rest pose makes up
// any weight short of 1, unless a clip that may be meant to is still loading.
func (m *mixer) blend(p *Player) {
	r := p.rig
	m.totals = sized(m.totals, len(r.properties))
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
		lerp(dst, src, fraction)
	}
}
