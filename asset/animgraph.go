package asset

import (
	"errors"
	"fmt"
)

// An AnimationGraph is a state machine that chooses clips. It starts in its first state.
type AnimationGraph struct {
	Base
	Parameters  Span[Parameter]
	States      Span[AnimationState] // at least one
	Transitions Span[Transition]     // the first that applies is taken
}

// A Parameter is a number that the game sets and transitions test.
type Parameter struct {
	Name    Text
	Default float32 // its value until the game sets it
	Trigger uint32  // if 1, a transition that tests it sets it back to zero
}

// An AnimationState plays one clip.
type AnimationState struct {
	Name      Text
	Clip      Text    // the name of a clip of the animated scene, if Animation is zero
	Animation Ref     // the clip, from any file
	Speed     float32 // 1 is as authored; a negative one starts at the end
	Once      uint32  // if 1, the clip holds its last pose instead of looping
}

// AnyState stands, as a transition's From, for every state but its To.
const AnyState = ^uint32(0)

// A Transition leads from one state to another when all its conditions hold.
type Transition struct {
	From, To   uint32          // positions among the states, from 0
	Fade       float32         // seconds of cross-fade
	AtEnd      uint32          // if 1, it also waits until the clip has played through
	Conditions Span[Condition] // without any, it always applies
}

// A Comparison is how a condition tests its parameter.
type Comparison uint32

// The comparisons.
const (
	Equal Comparison = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// A Condition compares a parameter with a value.
type Condition struct {
	Parameter  uint32 // a position among the graph's, from 0
	Comparison Comparison
	Value      float32 // the right-hand side
}

func (g *AnimationGraph) check(shape Shape) error {
	t, r := shape.Tables, roomIn(shape.Tables)
	err := checkSpans("animation graph", g.Parameters.Fits(t), g.States.Fits(t), g.Transitions.Fits(t))
	if g.States.Count == 0 {
		return errors.New("the animation graph has no state")
	}
	for _, p := range g.Parameters.In(t) {
		err = firstError(err, checkSpans("parameter", p.Name.takes(r)))
	}
	for _, s := range g.States.In(t) {
		err = firstError(err, checkSpans("state", s.Name.takes(r), s.Clip.takes(r)), shape.CheckRef("clip", s.Animation))
	}
	for i, transition := range g.Transitions.In(t) {
		if transition.To >= g.States.Count || (transition.From >= g.States.Count && transition.From != AnyState) {
			return fmt.Errorf("transition %d names a state that does not exist", i)
		}
		if err = firstError(err, checkSpans("transition", transition.Conditions.takes(r))); err != nil {
			return err
		}
		for _, c := range transition.Conditions.In(t) {
			if c.Parameter >= g.Parameters.Count || c.Comparison > GreaterOrEqual {
				return fmt.Errorf("transition %d has an unknown parameter or comparison", i)
			}
		}
	}
	return err
}
