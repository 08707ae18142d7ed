package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

func TestAnimationGraph(t *testing.T) {
	source := sample(t, "guard.animgraph")
	d := files{}.read(t, source)[0]
	assert.Equal(t, source, write(t, d))

	g := asset.AnimationGraphType.Record(d)
	parameters, states, transitions := g.Parameters.In(d.Tables), g.States.In(d.Tables), g.Transitions.In(d.Tables)
	require.Len(t, transitions, 3)
	assert.EqualValues(t, 100, parameters[1].Default)
	assert.EqualValues(t, 1, parameters[2].Trigger)
	assert.Equal(t, "Idle", states[0].Clip.Text(d.Tables))
	assert.Equal(t, "Walking_A", states[1].Clip.Text(d.Tables))
	assert.Equal(t, asset.Named("moves.glb#animation/Jump"), states[2].Animation.In(d.Deps))
	assert.Equal(t, []asset.Condition{{Comparison: asset.Greater, Value: 0.1}, {Parameter: 1, Comparison: asset.GreaterOrEqual, Value: 10}},
		transitions[0].Conditions.In(d.Tables))
	assert.Equal(t, asset.AnyState, transitions[1].From)
	assert.Equal(t, []asset.Condition{{Parameter: 2, Comparison: asset.NotEqual}}, transitions[1].Conditions.In(d.Tables))
	assert.Equal(t, asset.Transition{From: 2, AtEnd: 1}, transitions[2])
}

func TestAnimationGraphErrors(t *testing.T) {
	for source, want := range map[string]string{
		`(animgraph)`:                                                 `1:2: an animation graph needs a state`,
		`(animgraph (state "a") (state "a"))`:                         `1:31: there is a state "a" already`,
		`(animgraph (transition any "Wlak") (state "walk"))`:          `1:28: no state is called "Wlak": did you mean "walk"?`,
		`(animgraph (state "a") (transition any "a" (when "x" < 1)))`: `1:50: no parameter is called "x"`,
	} {
		assert.ErrorContains(t, files{}.fault(source), want)
	}
}
