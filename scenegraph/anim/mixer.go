package anim

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/scenegraph"
)

// A mixer is the scratch memory in which one job makes poses.
type mixer struct {
	result, next, spare pose
	totals              []float32 // the weight so far, by propertyID
	crowd               scenegraph.Crowd
}

func sized[S ~[]E, E any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

func (m *mixer) poseAll(players []*Player) {
	for _, p := range players {
		m.pose(p)
	}
	m.crowd.Flush()
}

// pose samples and blends a player's tracks, and writes the result to its nodes.
func (m *mixer) pose(p *Player) {
	if n := len(p.rig.rest); n != len(m.result) {
		m.result, m.next, m.spare = sized(m.result, n), sized(m.next, n), sized(m.spare, n)
	}
	if p.alike() {
		m.blendAlike(p)
	} else {
		m.blend(p)
	}
	p.write(p.rig.graph, &m.crowd, m.result)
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
		m.mixAll(p.rig, m.next, t.Weight/total)
	}
	if total < fullWeight {
		m.mixAll(p.rig, p.rig.rest, 1-total)
	}
}

// blend keeps a running weighted mean of each property. The rest pose makes up
// any weight short of 1, unless a clip that may be meant to is still loading.
//
// Clips mostly drive the same things. So it mixes whole poses as if they were alike,
// and then mends the properties for which that was wrong.
func (m *mixer) blend(p *Player) {
	r := p.rig
	m.totals = sized(m.totals, len(r.properties))
	clear(m.totals)
	var total float32
	for i := range p.tracks {
		t := &p.tracks[i]
		if t.Weight == 0 || !t.clip.loaded() {
			continue
		}
		if total == 0 {
			t.sample(m.result)
			for _, id := range t.clip.drives {
				m.totals[id] = t.Weight
			}
			total = t.Weight
			continue
		}
		t.sample(m.next)
		total += t.Weight
		m.mixAll(r, m.next, t.Weight/total)
		drives := t.clip.drives
		for _, id := range p.driven {
			if len(drives) == 0 || drives[0] != id {
				m.mix(&r.properties[id], m.spare, m.next, 0)
				continue
			}
			drives = drives[1:]
			if m.totals[id] += t.Weight; m.totals[id] != total {
				m.mix(&r.properties[id], m.spare, m.next, t.Weight/m.totals[id])
			}
		}
	}
	loaded := p.Loaded()
	for _, id := range p.driven {
		if total := m.totals[id]; total == 0 || (total < fullWeight && loaded) {
			m.mix(&r.properties[id], m.result, r.rest, 1-total)
		}
	}
}

// fullWeight is 1, less the rounding that builds up in a cross-fade.
const fullWeight = 1 - 2e-6

// mixAll moves the result a fraction of the way to another pose, and leaves what it was in spare.
// One pass over every number is faster than picking out those that are not rotations.
func (m *mixer) mixAll(r *rig, other pose, fraction float32) {
	m.result, m.spare = m.spare, m.result
	kernel.Lerp(m.result, m.spare, other, fraction)
	kernel.Slerp(m.result, m.spare, other, &r.turns, fraction)
}

// mix sets one property of the result to what lies a fraction of the way from one pose to another.
func (m *mixer) mix(p *property, from, to pose, fraction float32) {
	dst, a, b := p.in(m.result), p.in(from), p.in(to)
	switch {
	case fraction == 0:
		copy(dst, a)
	case fraction == 1:
		copy(dst, b)
	case p.target == asset.RotationTarget:
		kernel.Slerp(dst, a, b, oneTurn, fraction)
	default:
		kernel.Lerp(dst, a, b, fraction)
	}
}

var oneTurn = func() (turns *kernel.Turns) {
	turns = new(kernel.Turns)
	turns.Add(0, 0)
	return turns
}()
