package anim_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// A sight is all that a game can see of one node.
type sight struct {
	Path    string
	ID      handle.ID
	World   simd.Affine
	Shown   bool
	Joints  []simd.Affine
	Weights []float32
	Playing asset.Playing
}

func look(d *db.DB) (sights []sight) {
	g := d.Scene()
	for node := range g.Walk(g.Root()) {
		s := sight{Path: g.Path(node), ID: g.ID(node), World: g.World(node), Shown: g.Shown(node), Playing: d.Animator().Playing(node)}
		for child := range g.Children(node) {
			s.Joints, s.Weights = g.JointMatrices(s.Joints, child), append(s.Weights, g.Weights(child)...)
		}
		sights = append(sights, s)
	}
	return sights[1:] // the root is each database's own
}

// restore brings a save into an empty database, and waits for a scene's assets as a loading screen would.
func restore(t testing.TB, d *db.DB, save, scene string) {
	restored, err := d.Restore(save, d.Scene().Root())
	require.NoError(t, err)
	require.Empty(t, restored.Vanished)
	d.Update()
	load(t, d, scene)
	d.Update()
}

const guardGraph = `(animgraph
  (parameter "speed") (trigger "cheer")
  (state "Idle") (state "walk" (clip "Walking_A") (speed 1.25)) (state "Cheer" (once) (speed -2))
  (transition any "Cheer" (when "cheer") (fade 0.1))
  (transition "Idle" "walk" (when "speed" > 0.1) (fade 0.3))
  (transition "walk" "Idle" (when "speed" <= 0.1) (at-end) (fade 0.2))
  (transition "Cheer" "Idle" (at-end)))`

const twoKnights = `(scene
  (transform "left" (position -2 0 0)
    (prefab %[1]q (play "Idle") (at "2H_Sword" (hidden))))
  (transform "right" (position 2 0 0) (euler 0 30 0)
    (prefab %[1]q (play "Walking_A")
      (at "1H_Sword" (hidden)) (at "2H_Sword" (hidden))
      (at "handslot.r" (transform "torch" (prefab %[2]q))))))`

func TestTwoKnightsComeBackFromASave(t *testing.T) {
	t.Run("small", func(t *testing.T) { testTwoKnights(t, "knight.scene", "torch.prefab", smallKnight(t)) })
	if corpus != "" {
		t.Run("Knight", func(t *testing.T) {
			testTwoKnights(t, corpusKnight, corpusTorch, imported(t, corpus, corpusKnight, corpusTorch))
		})
	}
}

func testTwoKnights(t *testing.T, knight, torch string, drafts []*asset.Draft) {
	game := dbtest.Pak(t, pak.LZ4, slices.Concat(drafts,
		dbtest.Text(t, "yard.scene", fmt.Sprintf(twoKnights, knight, torch)), dbtest.Text(t, "guard.animgraph", guardGraph))...)
	s := stageIn(t, dbtest.Open(t, db.Options{}, game), "yard.scene")
	g, hand, held := s.Scene(), must(s.Scene().Find(s.node("right"), "handslot.r")), s.node("torch")
	s.frame(0.1)
	before := g.World(held)
	s.frame(0.17)
	assert.NotEqual(t, before, g.World(held))
	assert.Equal(t, g.World(hand), g.World(held))
	assert.NotEqual(t, g.Local(hand), g.Local(must(g.Find(s.node("left"), "handslot.r"))))
	assert.True(t, g.Shown(held) && g.Shown(must(g.Find(s.node("left"), "1H_Sword"))))
	assert.False(t, g.Shown(must(g.Find(s.node("left"), "2H_Sword"))) || g.Shown(must(g.Find(hand, "1H_Sword"))))

	comesBack := func() {
		save, fresh := filepath.Join(t.TempDir(), "game.save"), dbtest.Open(t, db.Options{}, game)
		require.NoError(t, s.Save(save, g.Root()))
		restore(t, fresh, save, "yard.scene")
		require.True(t, slices.ContainsFunc(look(fresh), func(s sight) bool { return len(s.Joints) > 0 }))
		for range 40 {
			require.Equal(t, look(s.DB), look(fresh))
			s.frame(1.0 / 30)
			frame(fresh, 1.0/30)
		}
	}
	comesBack()

	// Again, in the middle of a cross-fade and of a transition, with a trigger pending.
	left, right := must(s.Animator().Player(s.node("left"))), must(s.Animator().Player(s.node("right")))
	must(right.CrossFade("Cheer", 0.7))
	require.NoError(t, left.Run(dbtest.Find(t, s.DB, "guard.animgraph")))
	require.NoError(t, left.SetParameter("speed", 0.3))
	s.frame(0.13)
	require.NoError(t, left.Trigger("cheer"))
	require.Len(t, right.Tracks(left.Tracks(nil)), 4)
	comesBack()
}

func TestAnyHistoryComesBackFromASave(t *testing.T) {
	game := dbtest.Pak(t, pak.Raw, append(smallKnight(t), dbtest.Text(t, "guard.animgraph", guardGraph)...)...)
	save := filepath.Join(t.TempDir(), "game.save")
	open := func() *db.DB {
		var o db.Options
		o.Jobs.NoPin = true
		d := must(db.Open(o))
		require.NoError(t, d.Mount(game))
		return d
	}
	act := func(r *rapid.T, stages ...*stage) {
		action, seconds := rapid.IntRange(0, 12).Draw(r, "action"), rapid.Float32Range(0, 0.7).Draw(r, "seconds")
		name, x := rapid.SampledFrom([]string{"Idle", "Walking_A", "Cheer"}).Draw(r, "clip"), rapid.Float32Range(0, 1.5).Draw(r, "x")
		for _, s := range stages {
			switch p := s.player; action {
			case 0:
				must(p.Play(name)).SetSpeed(x - 1)
			case 1, 2:
				must(p.CrossFade(name, x)).SetLoop(action == 1)
			case 3:
				must(p.BlendHandle(dbtest.Find(t, s.DB, name), x))
			case 4:
				p.Stop()
			case 5, 6:
				require.NoError(r, p.Run(dbtest.Find(t, s.DB, "guard.animgraph")))
			case 7:
				require.Equal(r, p.State() != "", p.Trigger("cheer") == nil)
			case 8:
				require.Equal(r, p.State() != "", p.SetParameter("speed", x) == nil)
			case 9:
				for _, track := range p.Tracks(nil) {
					track.Seek(x)
				}
			case 10:
				if tracks := p.Tracks(nil); len(tracks) > 0 {
					tracks[0].FadeOut(x)
				}
			case 11: // no clip drives this position
				local := s.local("handslot.r")
				local.Position.Z = x
				s.Scene().SetLocal(s.node("handslot.r"), local)
			}
			s.frame(seconds)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		s, fresh := stageIn(t, open(), "knight.scene"), open()
		defer s.Close()
		defer fresh.Close()
		for range rapid.IntRange(1, 12).Draw(r, "before") {
			act(r, s)
		}
		require.NoError(r, s.Save(save, s.Scene().Root()))
		restore(t, fresh, save, "knight.scene")
		root := fresh.Scene().FindID(fresh.Scene().Root(), s.Scene().ID(s.root))
		twin := &stage{fresh, t, root, must(fresh.Animator().Player(root))}
		for range 8 {
			require.Equal(r, look(s.DB), look(fresh))
			act(r, s, twin)
		}
	})
}

func TestTextKeepsWhatWasWritten(t *testing.T) {
	for _, playing := range []string{
		`(play "Idle")`,
		`(play (animation "Cheer") (time 7) (speed -2) (weight 0.5) (fade -1) (once)) (play "Idle" (weight 0))`,
		`(animgraph "guard.animgraph")`,
		`(animgraph "guard.animgraph" (state "Idle"))`,
		`(animgraph "guard.animgraph" (state "Cheer") (parameters (cheer 0.0) (speed 0.1)))`,
	} {
		source := `(scene (transform "guard" (prefab "knight.scene" ` + playing + `)))`
		s := newStage(t, slices.Concat(dbtest.Text(t, "yard.scene", source), smallKnight(t), dbtest.Text(t, "guard.animgraph", guardGraph))...)
		for range 2 { // before and after it is first posed
			var written strings.Builder
			require.NoError(t, s.WriteText(&written, s.root, text.WriteOptions{}))
			assert.Equal(t, strings.ReplaceAll(source, " ", ""), strings.Join(strings.Fields(written.String()), ""))
			s.Update()
		}
	}
}

func TestScenesThatCannotPlayAreRefused(t *testing.T) {
	for node, message := range map[string]string{
		`(prefab "knight.scene" (play "Idel"))`:                                      `animating "guard": there is no clip "Idel": did you mean "Idle"?`,
		`(prefab "knight.scene" (play (animation "blade")))`:                         `blade is not an Animation`,
		`(prefab "knight.scene" (play "Idle" (weight -1)))`:                          `weight -1`,
		`(prefab "knight.scene" (animgraph "guard.animgraph" (state "wakl")))`:       `did you mean "walk"?`,
		`(prefab "knight.scene" (animgraph "guard.animgraph" (parameters (x 1.0))))`: `there is no parameter "x"`,
		`(prefab "torch.prefab" (animgraph "guard.animgraph"))`:                      `state "Idle": there is no clip "Idle": torch.prefab has none`,
		`(transform "empty" (play "Idle"))`:                                          `"guard/empty" cannot play clips`,
	} {
		d := dbtest.With(t, slices.Concat(smallKnight(t), dbtest.Text(t, "guard.animgraph", guardGraph),
			dbtest.Text(t, "yard.scene", `(scene (transform "guard" `+node+`))`))...)
		_, err := d.Spawn("yard.scene")
		assert.ErrorContains(t, err, message)
		d.Update()
		for _, info := range d.List("", "") {
			assert.Zero(t, info.Refs, info.Name)
		}
	}
}

func TestASaveOutlivesOneOfItsClips(t *testing.T) {
	s := newStage(t, puppet(clip("Old", slide("b", 0, 1)), clip("Kept", slide("a", 0, 8)))...)
	must(s.player.Play("Old"))
	must(s.player.Blend("Kept", 1))
	s.frame(0.25)
	save := filepath.Join(t.TempDir(), "game.save")
	require.NoError(t, s.Save(save, s.root))

	patched := dbtest.With(t, puppet(clip("Kept", slide("a", 0, 8)))...)
	load(t, patched, "puppet.scene")
	restored := must(patched.Restore(save, patched.Scene().Root()))
	require.Len(t, restored.Vanished, 1)
	var lookup *scenegraph.LookupError
	require.ErrorAs(t, restored.Vanished[0], &lookup)
	assert.Equal(t, "Old", lookup.Name)
	frame(patched, 0.25)
	assert.EqualValues(t, 4, (&stage{DB: patched, t: t, root: restored.Nodes[0]}).x("a"))
}
