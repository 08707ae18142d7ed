package text

import (
	"errors"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

var (
	graphKeywords      = sexpr.NewKeywords("parameter...", "trigger...", "state...", "transition...")
	stateKeywords      = sexpr.NewKeywords("clip", "animation", "speed", "once")
	transitionKeywords = sexpr.NewKeywords("when...", "at-end", "fade")
	comparisons        = sexpr.NewKeywords("=", "!=", "<", "<=", ">", ">=")
	anyState           = sexpr.NewKeywords("any")
)

// A transition is one whose names have yet to be looked up.
type transition struct {
	asset.Transition
	from, to   mention
	conditions []asset.Condition
	tested     []mention // for each condition
}

func (p *parser) animationGraph() *asset.Draft {
	start := p.Pos()
	d, g := asset.AnimationGraphType.New()
	parameterNames, stateNames := roster{what: "parameter"}, roster{what: "state"}
	deps := newDepList(d)
	var parameters []asset.Parameter
	var states []asset.AnimationState
	var written []transition
	for keyword := range p.Forms(graphKeywords) {
		switch keyword {
		case "parameter", "trigger":
			parameter := asset.Parameter{Name: asset.AppendText(&d.Tables, parameterNames.define(p, len(parameters)))}
			if keyword == "trigger" {
				parameter.Trigger = 1
			}
			if !p.AtEnd() {
				parameter.Default = p.Float32()
			}
			parameters = append(parameters, parameter)
		case "state":
			states = append(states, p.state(deps, stateNames.define(p, len(states))))
		case "transition":
			written = append(written, p.transition())
		}
	}
	if states == nil {
		p.FailAt(start, errors.New(`an animation graph needs a state, such as (state "Idle")`))
	}
	var transitions []asset.Transition
	for _, t := range written {
		if t.From != asset.AnyState {
			t.From = stateNames.find(p, t.from)
		}
		t.To = stateNames.find(p, t.to)
		for i, name := range t.tested {
			t.conditions[i].Parameter = parameterNames.find(p, name)
		}
		t.Conditions = asset.Append(&d.Tables, t.conditions)
		transitions = append(transitions, t.Transition)
	}
	g.Parameters, g.States = asset.Append(&d.Tables, parameters), asset.Append(&d.Tables, states)
	g.Transitions = asset.Append(&d.Tables, transitions)
	return d
}

func (p *parser) state(d depList, name string) asset.AnimationState {
	s := asset.AnimationState{Name: asset.AppendText(&d.Tables, name), Speed: 1}
	namesClip := false
	for keyword := range p.Forms(stateKeywords) {
		switch keyword {
		case "clip":
			s.Clip, namesClip = asset.AppendText(&d.Tables, p.Borrow()), true
		case "animation":
			s.Animation = d.add(p.reference("animation"))
		case "speed":
			s.Speed = p.Float32()
		case "once":
			s.Once = p.flag()
		}
	}
	if !namesClip && s.Animation == 0 {
		s.Clip = s.Name
	}
	return s
}

func (p *parser) transition() (t transition) {
	if p.Next() == sexpr.Word {
		p.Choice(anyState)
		t.From = asset.AnyState
	} else {
		t.from = p.mention()
	}
	t.to = p.mention()
	for keyword := range p.Forms(transitionKeywords) {
		switch keyword {
		case "when":
			c := asset.Condition{Comparison: asset.NotEqual}
			if t.tested = append(t.tested, p.mention()); !p.AtEnd() {
				c.Comparison = asset.Comparison(p.Choice(comparisons))
				c.Value = p.Float32()
			}
			t.conditions = append(t.conditions, c)
		case "at-end":
			t.AtEnd = p.flag()
		case "fade":
			t.Fade = p.Float32()
		}
	}
	return t
}

func (w printer) animationGraph(d *asset.Draft) {
	g := asset.AnimationGraphType.Record(d)
	var parameters, states []string
	w.Open("animgraph")
	for i, parameter := range g.Parameters.In(d.Tables) {
		parameters = append(parameters, parameter.Name.Text(d.Tables))
		if parameter.Trigger != 0 {
			w.Open("trigger")
		} else {
			w.Open("parameter")
		}
		if w.Text(parameters[i]); parameter.Default != 0 {
			w.Floats(parameter.Default)
		}
		w.Close()
	}
	for _, s := range g.States.In(d.Tables) {
		states = append(states, s.Name.Text(d.Tables))
		w.state(d, s)
	}
	w.distinct("parameters", parameters)
	w.distinct("states", states)
	for _, t := range g.Transitions.In(d.Tables) {
		w.transition(t, t.Conditions.In(d.Tables), parameters, states)
	}
	w.Close()
}

func (w printer) state(d *asset.Draft, s asset.AnimationState) {
	implied, animation := s.Name.Text(d.Tables), s.Animation.In(d.Deps)
	w.Open("state")
	if w.Text(implied); !animation.ID.IsZero() {
		implied = ""
	}
	if clip := s.Clip.Text(d.Tables); clip != implied {
		w.texts("clip", clip)
	}
	w.link("animation", animation)
	if s.Speed != 1 {
		w.floats("speed", s.Speed)
	}
	w.flag("once", s.Once != 0)
	w.Close()
}

func (w printer) transition(t asset.Transition, conditions []asset.Condition, parameters, states []string) {
	w.Open("transition")
	if t.From == asset.AnyState {
		w.Word("any")
	} else {
		w.Text(states[t.From])
	}
	w.Text(states[t.To])
	for _, c := range conditions {
		w.Open("when")
		if w.Text(parameters[c.Parameter]); c.Comparison != asset.NotEqual || c.Value != 0 {
			w.Word(comparisons.Word(int(c.Comparison)))
			w.Floats(c.Value)
		}
		w.Close()
	}
	w.flag("at-end", t.AtEnd != 0)
	if t.Fade != 0 {
		w.floats("fade", t.Fade)
	}
	w.Close()
}
