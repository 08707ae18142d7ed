package anim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
)

func (s *stage) run(source string) handle.Handle {
	graph := must(s.ReadText("test.animgraph", []byte(source), nil))
	require.NoError(s.t, s.player.Run(graph))
	return graph
}

func TestStateMachine(t *testing.T) {
	s := newStage(t, smallKnight(t)...)
	graph, p := s.run(guardGraph), s.player
	expect := func(seconds float32, state string, tracks int) {
		t.Helper()
		s.frame(seconds)
		assert.Equal(t, state, p.State())
		assert.Len(t, p.Tracks(nil), tracks)
	}
	expect(3, "Idle", 1)
	require.NoError(t, p.SetParameter("speed", 1))
	expect(0, "Idle", 1)
	expect(0.15, "walk", 2)
	assert.InDelta(t, 0.5*3*0.15*1.25, s.x("hips"), 1e-5)
	require.NoError(t, p.SetParameter("speed", 0.1))
	expect(0.6, "walk", 1)
	expect(0.1, "Idle", 2) // the walk has come round

	require.NoError(t, p.Trigger("cheer"))
	expect(0.25, "Cheer", 1)
	assert.InDelta(t, 130, s.angle("handslot.r"), 1e-3, "backward from the end")
	assert.Zero(t, must(p.Parameter("cheer")))
	require.NoError(t, p.Trigger("cheer"))
	expect(0.125, "Cheer", 1) // any state but itself
	assert.EqualValues(t, 1, must(p.Parameter("cheer")))
	expect(0.125, "Idle", 1)
	expect(0.01, "Cheer", 2)

	assert.ErrorContains(t, p.SetParameter("sped", 1), `did you mean "speed"?`)
	must(p.Play("Idle"))
	expect(1, "", 1)
	s.Release(graph)
	assert.Equal(t, 1, s.refs("Cheer"), "only the scene's")
}

func TestComparisons(t *testing.T) {
	for comparison, want := range map[string][3]bool{
		"=": {false, true, false}, "!=": {true, false, true}, "<": {true, false, false},
		"<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
	} {
		s := puppetStage(t)
		graph := s.run(`(animgraph (parameter "x") (parameter "on" 1) (state "Slide") (state "Far")
		  (transition "Slide" "Far" (when "on") (when "x" ` + comparison + ` 0.1)))`)
		for i, x := range []float32{0, 0.1, 0.2} {
			require.NoError(t, s.player.Run(graph))
			require.NoError(t, s.player.SetParameter("x", x))
			s.frame(0.1)
			assert.Equal(t, want[i], s.player.State() == "Far", "%g %s 0.1", x, comparison)
		}
	}
}

func TestReloadedGraphKeepsItsPlace(t *testing.T) {
	s := puppetStage(t)
	graph := s.run(`(animgraph (parameter "x") (state "Far") (state "Slide") (transition "Far" "Slide" (when "x")))`)
	replace := func(source string) { require.NoError(t, s.Replace(graph, dbtest.Text(t, "test.animgraph", source)[0])) }
	require.NoError(t, s.player.SetParameter("x", 5))
	s.frame(0.25)

	replace(`(animgraph (parameter "y") (parameter "x") (state "Turn") (state "Pose") (state "Slide" (speed 2)))`)
	s.frame(0.125)
	assert.EqualValues(t, 4, s.x("a"))
	assert.EqualValues(t, 5, must(s.player.Parameter("x")))

	replace(`(animgraph (state "Nothing"))`)
	s.frame(0.125)
	assert.ErrorContains(t, s.player.Err(), `no clip "Nothing"`)
	assert.EqualValues(t, 6, s.x("a"))

	replace(`(animgraph (state "Pose"))`)
	s.Update()
	assert.NoError(t, s.player.Err())
	assert.Equal(t, "Pose", s.player.State())
	assert.EqualValues(t, 3, s.x("a"))
}
