package anim

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// Playing returns the animation state of the instance with the given root, as
// scenes and saved games hold it.
func (a *Animator) Playing(root handle.Handle) (playing asset.Playing) {
	p := a.byRoot[root]
	if p == nil || !a.graph.Has(root) {
		return playing
	}
	if c := p.chart; c != nil {
		if playing.Graph = a.assets.Identify(c.asset); p.named {
			playing.State = p.State()
		}
		for _, i := range p.set {
			playing.Parameters = append(playing.Parameters, asset.Prop{Name: c.parameterNames.names[i], Value: p.values[i]})
		}
		if len(p.tracks) == 1 && p.tracks[0].Playhead == c.states[p.state].entry() {
			return playing // the state implies its track
		}
	}
	for _, t := range p.tracks {
		playing.Tracks = append(playing.Tracks, asset.Track{Clip: t.name, Animation: a.assets.Identify(t.animation), Playhead: t.Playhead})
	}
	return playing
}

// Resume is the inverse of Playing. What it cannot find or use is left out and
// reported, and all else plays.
func (a *Animator) Resume(root handle.Handle, playing asset.Playing) error {
	if playing.IsZero() {
		if p := a.byRoot[root]; p != nil {
			p.Stop()
		}
		return nil
	}
	if own, _ := a.graph.Instance(root); own != root || root == 0 {
		hosted := a.hosted(root)
		if hosted == 0 {
			return fmt.Errorf("%q cannot play clips: only a prefab or a whole scene can", a.graph.Path(root))
		}
		root = hosted
	}
	err := a.playerOf(root).resume(&playing)
	if err == nil {
		return nil
	}
	if path := a.graph.Path(root); path != "" {
		return fmt.Errorf("animating %q: %w", path, err)
	}
	return err
}

func (p *Player) resume(playing *asset.Playing) error {
	p.stopMachine()
	p.dropAll()
	var errs []error
	for _, t := range playing.Tracks {
		err := p.resumeTrack(t)
		if errs = append(errs, err); err != nil && errors.As(err, new(*asset.LimitError)) {
			break // the rest would only repeat it
		}
	}
	if !playing.Graph.ID.IsZero() {
		errs = append(errs, p.resumeMachine(playing))
	}
	p.giveBack()
	return errors.Join(errs...)
}

func (p *Player) resumeTrack(t asset.Track) (err error) {
	if !finite(t.Time) || !finite(t.Speed) || !finite(t.Weight) || !finite(t.Fade) || t.Weight < 0 {
		return fmt.Errorf("a track cannot have time %g, speed %g, weight %g and fade %g", t.Time, t.Speed, t.Weight, t.Fade)
	}
	s := source{name: strings.Clone(t.Clip)}
	if !t.Animation.ID.IsZero() {
		if s.animation, err = p.rig.assets.Resolve(t.Animation); err != nil {
			return err
		}
	}
	c, err := p.rig.openClip(s)
	if err != nil {
		return err
	}
	p.add(s, c, t.Playhead)
	c.release()
	return nil
}

func (p *Player) resumeMachine(playing *asset.Playing) error {
	graph, err := p.rig.assets.Resolve(playing.Graph)
	if err != nil {
		return err
	}
	c, err := p.rig.openChart(graph)
	if err != nil {
		return err
	}
	p.adopt(c)
	state := 0
	if playing.State != "" {
		state, err = c.stateNames.find("state", playing.State, c.rig.assets, c.asset)
		p.named = err == nil
	}
	p.settle(state)
	errs := []error{err}
	for _, parameter := range playing.Parameters {
		if value, ok := parameter.Value.(float64); ok {
			errs = append(errs, p.setParameter(parameter.Name, value))
		} else {
			errs = append(errs, fmt.Errorf("parameter %q is a %T: use float64", parameter.Name, parameter.Value))
		}
	}
	return errors.Join(errs...)
}

// Driven yields the properties that the player of the instance with the given
// root has posed, and that a saved game therefore need not hold.
func (a wired) Driven(root handle.Handle) iter.Seq2[handle.Handle, asset.Target] {
	return func(yield func(handle.Handle, asset.Target) bool) {
		p := a.byRoot[root]
		if p == nil {
			return
		}
		for _, id := range p.posed {
			property := &p.rig.properties[id]
			if node := a.graph.Keyed(root, property.node); node != 0 && !yield(node, property.target) {
				return
			}
		}
	}
}
