package anim

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// A chart is one revision of an AnimationGraph, with its clips found in one rig.
// It holds references to them all, and copies what it needs.
type chart struct {
	rig *rig
	version
	users int

	parameterNames, stateNames roster
	parameters                 []asset.Parameter
	states                     []state
	transitions                []transition
}

type state struct {
	source
	clip  *clip
	speed float32
	once  uint32
}

type transition struct {
	asset.Transition
	conditions []asset.Condition
}

// openChart returns the chart of an AnimationGraph, for release to let go of.
func (r *rig) openChart(h handle.Handle) (*chart, error) {
	record := r.graphs.Get(h)
	if record == nil {
		return nil, r.notA("an AnimationGraph", h)
	}
	if c := r.charts[r.versionOf(h)]; c != nil {
		c.users++
		return c, nil
	}
	c := &chart{rig: r, version: r.versionOf(h), users: 1}
	r.assets.Acquire(h)
	r.charts[c.version] = c
	if err := c.read(record, r.assets.Tables(h)); err != nil {
		c.release()
		return nil, fmt.Errorf("%v: %w", r.assets.Identify(h), err)
	}
	return c, nil
}

func (c *chart) read(record *asset.AnimationGraph, tables []byte) error {
	c.parameters = slices.Clone(record.Parameters.In(tables))
	for _, p := range c.parameters {
		c.parameterNames.add(p.Name.Text(tables))
	}
	for _, s := range record.States.In(tables) {
		name, from := s.Name.Text(tables), source{name: s.Clip.Text(tables)}
		if s.Animation != 0 {
			from = byHandle(c.rig.assets.Dep(c.asset, s.Animation))
		}
		if !finite(s.Speed) {
			return fmt.Errorf("state %q cannot have a speed of %g", name, s.Speed)
		}
		clip, err := c.rig.openClip(from)
		if err != nil {
			return fmt.Errorf("state %q: %w", name, err)
		}
		c.stateNames.add(name)
		c.states = append(c.states, state{from, clip, s.Speed, s.Once})
	}
	for _, t := range record.Transitions.In(tables) {
		if !finite(t.Fade) {
			return fmt.Errorf("the fade to state %q cannot last %g seconds", c.stateNames.names[t.To], t.Fade)
		}
		c.transitions = append(c.transitions, transition{t, slices.Clone(t.Conditions.In(tables))})
	}
	return nil
}

func (c *chart) release() {
	if c.users--; c.users > 0 {
		return
	}
	for _, s := range c.states {
		s.clip.release()
	}
	delete(c.rig.charts, c.version)
	c.rig.assets.Release(c.asset)
}

// entry returns where a state's track starts: at the clip's end, if it runs backward.
func (s *state) entry() asset.Playhead {
	p := asset.Playhead{Speed: s.speed, Weight: 1, Once: s.once}
	if s.speed < 0 {
		p.Time = s.clip.duration
	}
	return p
}

func (t *transition) applies(state int, ended bool, values []float64) bool {
	leaves := t.From == uint32(state) || (t.From == asset.AnyState && t.To != uint32(state))
	if !leaves || (t.AtEnd != 0 && !ended) {
		return false
	}
	for _, c := range t.conditions {
		if !holds(c, float32(values[c.Parameter])) {
			return false
		}
	}
	return true
}

func holds(c asset.Condition, x float32) bool {
	switch c.Comparison {
	case asset.Equal:
		return x == c.Value
	case asset.NotEqual:
		return x != c.Value
	case asset.Less:
		return x < c.Value
	case asset.LessOrEqual:
		return x <= c.Value
	case asset.Greater:
		return x > c.Value
	default:
		return x >= c.Value
	}
}
