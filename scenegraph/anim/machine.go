package anim

import (
	"fmt"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph"
)

// machine is the part of a Player that runs an AnimationGraph. While one runs,
// the newest track is the current state's.
type machine struct {
	chart *chart // nil if none is running
	seen  uint32 // the latest revision of the graph that has been tried
	err   error  // why that one is not in use

	state  int
	named  bool      // whether a save names the state
	values []float64 // as wide as they are saved
	set    []int     // the parameters that a save lists, in the order they were first set
	isSet  []bool    // whether each is among those
}

// Run replaces all that is playing by an AnimationGraph, in its first state.
// Each Update in which time passes then takes the first transition that applies.
func (p *Player) Run(graph handle.Handle) error {
	if err := p.check(); err != nil {
		return err
	}
	c, err := p.rig.openChart(graph)
	if err != nil {
		return err
	}
	p.adopt(c)
	p.enter(0, 0)
	p.giveBack()
	return nil
}

// State returns the current state of the graph, or "" if none is running.
func (p *Player) State() string {
	if p.chart == nil {
		return ""
	}
	return p.chart.stateNames.names[p.state]
}

// Err returns why a reloaded graph could not be used. The old one runs meanwhile.
func (p *Player) Err() error { return p.err }

// Parameter returns the value of a parameter of the graph.
func (p *Player) Parameter(name string) (float32, error) {
	i, err := p.parameter(name)
	if err != nil {
		return 0, err
	}
	return float32(p.values[i]), nil
}

// SetParameter sets a parameter of the graph to a finite number.
func (p *Player) SetParameter(name string, value float32) error {
	return p.setParameter(name, float64(value))
}

// Trigger sets a parameter to 1. If it is a trigger, the next transition that is
// taken with a condition on it sets it back to 0.
func (p *Player) Trigger(name string) error { return p.setParameter(name, 1) }

func (p *Player) parameter(name string) (int, error) {
	if err := p.check(); err != nil {
		return 0, err
	}
	if p.chart == nil {
		return 0, &scenegraph.LookupError{Kind: "parameter", Name: name, Hint: "no animation graph is running"}
	}
	return p.chart.parameterNames.find("parameter", name, p.rig.assets, p.chart.asset)
}

func (p *Player) setParameter(name string, value float64) error {
	i, err := p.parameter(name)
	if err != nil {
		return err
	}
	if !finite(float32(value)) {
		return fmt.Errorf("parameter %q cannot be %g", name, value)
	}
	p.store(i, value)
	return nil
}

func (m *machine) store(parameter int, value float64) {
	if m.values[parameter] = value; !m.isSet[parameter] {
		m.set, m.isSet[parameter] = append(m.set, parameter), true
	}
}

// adopt takes over an open chart, with its defaults, and leaves the tracks to the caller.
func (m *machine) adopt(c *chart) {
	m.stopMachine()
	*m = machine{chart: c, seen: c.revision, set: make([]int, 0, len(c.parameters)), isSet: make([]bool, len(c.parameters))}
	for _, parameter := range c.parameters {
		m.values = append(m.values, float64(parameter.Default))
	}
}

func (m *machine) stopMachine() {
	if m.chart != nil {
		m.chart.release()
		*m = machine{}
	}
}

func (p *Player) enter(state int, fade float32) {
	s := &p.chart.states[state]
	t, entry := p.fadeTo(s.source, s.clip, fade), s.entry()
	p.state, t.Time, t.Speed, t.Once = state, entry.Time, entry.Speed, entry.Once
}

// settle makes a state the current one, going on with the tracks if they are playing it.
func (p *Player) settle(state int) {
	last := len(p.tracks) - 1
	if p.state = state; last < 0 || p.tracks[last].clip != p.chart.states[state].clip || p.tracks[last].Fade < 0 {
		p.enter(state, 0)
	}
}

// transit takes the first transition that applies, and reports whether one did.
func (p *Player) transit(ended bool) bool {
	for i := range p.chart.transitions {
		t := &p.chart.transitions[i]
		if !t.applies(p.state, ended, p.values) {
			continue
		}
		for _, c := range t.conditions {
			if p.chart.parameters[c.Parameter].Trigger != 0 {
				p.store(int(c.Parameter), 0)
			}
		}
		p.enter(int(t.To), t.Fade)
		p.named = t.To != 0
		return true
	}
	return false
}

// followReload moves to a new revision of the graph, with the state and the
// parameters that it still has.
func (p *Player) followReload() {
	revision := p.rig.assets.Revision(p.chart.asset)
	if revision == p.seen {
		return
	}
	c, err := p.rig.openChart(p.chart.asset)
	if p.seen, p.err = revision, err; err != nil {
		return
	}
	old := p.machine
	p.adopt(c)
	for _, was := range old.set {
		if i, kept := c.parameterNames.positions[old.chart.parameterNames.names[was]]; kept {
			p.store(i, old.values[was])
		}
	}
	state := c.stateNames.positions[old.chart.stateNames.names[old.state]]
	p.settle(state)
	p.named = state != 0
	t, s := &p.tracks[len(p.tracks)-1], &c.states[state]
	t.source, t.Speed, t.Once = s.source, s.speed, s.once
}
