package anim_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/scenegraph/anim"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

func puppetStage(t *testing.T) *stage {
	return newStage(t, puppet(clip("Slide", slide("a", 0, 8)), clip("Far", slide("a", 40, 40), slide("b", 4, 4)),
		clip("Turn", turn("a", 160, 160)), clip("Pose", alongX(asset.Linear, []float32{0}, 3)))...)
}

func TestLoopingHoldingAndRunningBackward(t *testing.T) {
	s := puppetStage(t)
	track := must(s.player.Play("Slide"))
	s.Animator().Advance(1000)
	s.Animator().Advance(-5)
	s.Animator().Advance(float32(math.NaN()))
	s.frame(0.25)
	assert.EqualValues(t, 2, s.x("a"))
	track.SetSpeed(-2)
	s.frame(0.25)
	assert.EqualValues(t, 6, s.x("a"))
	track.SetLoop(false)
	assert.False(t, track.Done())
	s.frame(5)
	assert.EqualValues(t, 0, s.x("a"))
	assert.True(t, track.Done())
	track.SetSpeed(1)
	s.frame(5)
	assert.Equal(t, asset.Playhead{Time: 1, Speed: 1, Weight: 1, Once: 1}, track.Playhead())
	assert.EqualValues(t, 8, s.x("a"))

	pose := must(s.player.Play("Pose"))
	track.Seek(0.5) // it has ended
	s.frame(1)
	assert.EqualValues(t, 3, s.x("a"))
	assert.Zero(t, pose.Duration())
	assert.Zero(t, track.Playhead())
	assert.True(t, anim.Track{}.Done())
}

func TestBlending(t *testing.T) {
	s := puppetStage(t)
	must(s.player.Blend("Far", 0.25))
	must(s.player.Blend("Turn", 0.25))
	s.Update()
	assert.InDelta(t, 85, s.x("a"), 1e-5, "a quarter of the way from rest")
	assert.InDelta(t, 40, s.angle("a"), 1e-3)
	must(s.player.Blend("Far", 3))
	pose := must(s.player.Blend("Pose", 1))
	s.Update()
	assert.InDelta(t, (3*40+3)/4.0, s.x("a"), 1e-5)
	assert.EqualValues(t, 4, s.x("b"), "only one clip has a say")
	assert.Len(t, s.player.Tracks(nil), 3)
	pose.FadeOut(0)
	s.Update()
	assert.EqualValues(t, 40, s.x("a"))
}

func TestBlendingClipsThatDriveTheSame(t *testing.T) {
	s := newStage(t, puppet(clip("One", slide("a", 8, 8), turn("b", 20, 20)), clip("Two", slide("a", 0, 0), turn("b", 140, 140)))...)
	s.Scene().SetLocal(s.node("b"), simd.At(7, 0, 0))
	must(s.player.Blend("One", 0.375))
	must(s.player.Blend("Two", 0.125))
	s.Update()
	assert.InDelta(t, 53, s.x("a"), 1e-5)
	assert.InDelta(t, 25, s.angle("b"), 1e-3)
	assert.EqualValues(t, 7, s.x("b"))
}

func TestPlayingGoesOnWithoutThePak(t *testing.T) {
	s := puppetStage(t)
	must(s.player.Play("Slide"))
	require.NoError(t, s.Unmount(s.Mounts()[0]))
	s.frame(0.25)
	s.frame(0.25)
	assert.EqualValues(t, 4, s.x("a"))
}

func TestRestIsTheSceneAsItWasSpawned(t *testing.T) {
	halfway := func(d *db.DB, root handle.Handle) float32 {
		must(must(d.Animator().Player(root)).Blend("Slide", 0.5))
		d.Update()
		return d.Scene().Local(dbtest.Node(t, d, root, "a")).Position.X
	}
	drafts := puppet(clip("Slide", slide("a", 0, 8)))
	d := dbtest.With(t, drafts...)
	load(t, d, "puppet.scene")
	first, second := dbtest.Spawn(t, d, "puppet.scene"), dbtest.Spawn(t, d, "puppet.scene")
	require.NoError(t, d.Unmount(d.Mounts()[0]))
	d.Update()
	assert.EqualValues(t, 50, halfway(d, first), "without the pak")

	patch := must(asset.ReadScene(drafts[0]))
	patch.Nodes[1].Local = simd.At(20, 0, 0)
	require.NoError(t, d.Mount(dbtest.Pak(t, pak.Raw, must(patch.Draft()).As(drafts[0].Dep()), drafts[1])))
	load(t, d, "puppet.scene")
	assert.EqualValues(t, 10, halfway(d, dbtest.Spawn(t, d, "puppet.scene")))
	assert.EqualValues(t, 50, halfway(d, second), "after a reload")
}

func TestCrossFade(t *testing.T) {
	s := puppetStage(t)
	far := must(s.player.Play("Far"))
	for _, x := range []float32{30.5, 22, 14.5} {
		must(s.player.CrossFade("Slide", 1)) // asking again changes nothing
		s.frame(0.25)
		assert.InDelta(t, x, s.x("a"), 1e-5)
	}
	assert.InDelta(t, 1, s.x("b"), 1e-5)
	s.frame(0.5)
	assert.True(t, far.Done())
	assert.EqualValues(t, 2, s.x("a"))
	assert.Zero(t, s.x("b"), "back at rest")

	for i := range 100 {
		must(s.player.CrossFade([]string{"Far", "Pose"}[i%2], 1))
		s.frame(0.01)
		var total float32
		for _, track := range s.player.Tracks(nil) {
			total += track.Playhead().Weight
		}
		require.InDelta(t, 1, total, 1e-5)
	}
	assert.Len(t, s.player.Tracks(nil), 8)
}

func TestTheGameKeepsWhatIsNotDriven(t *testing.T) {
	s := puppetStage(t)
	must(s.player.Play("Slide"))
	mine := simd.Transform{Rotation: simd.Euler(10, 20, 30), Scale: simd.Vec3{X: 2, Y: 3, Z: 4}}
	for _, x := range []float32{2, 4} {
		mine.Scale.X++
		s.Scene().SetLocal(s.node("a"), mine)
		s.Scene().SetLocal(s.node("b"), simd.At(x, 9, 9))
		s.frame(0.25)
		assert.Equal(t, simd.Transform{Position: simd.Vec3{X: x}, Rotation: mine.Rotation, Scale: mine.Scale}, s.local("a"))
		assert.Equal(t, simd.At(x, 9, 9), s.local("b"))
	}
	must(s.player.Play("Turn"))
	assert.EqualValues(t, 100, s.x("a"), "given back at once, so that the game can set it")
	s.Scene().SetLocal(s.node("a"), simd.At(5, 0, 0))
	s.frame(0.25)
	s.player.Stop()
	s.frame(0.25)
	assert.EqualValues(t, 5, s.x("a"))
	assert.InDelta(t, 160, s.angle("a"), 1e-3, "stopping leaves the pose")
}

func TestStillPlayersMoveNothing(t *testing.T) {
	s := puppetStage(t)
	for name, still := range map[string]func(anim.Track){
		"paused":   func(track anim.Track) { track.SetSpeed(0) },
		"finished": func(track anim.Track) { track.SetLoop(false) },
		"stopped":  func(anim.Track) { s.player.Stop() },
	} {
		track := must(s.player.Play("Slide"))
		s.frame(0.5)
		require.True(t, s.Scene().HasMoved(s.node("b")))
		still(track)
		s.frame(2)
		s.frame(0.1)
		assert.Empty(t, slices.Collect(s.Scene().Moved()), name)
	}
}

func TestTimeRunsWhileAClipLoads(t *testing.T) {
	s := newStage(t, append(puppet(clip("Far", slide("a", 40, 40))), clip("Late", slide("a", 0, 8)))...)
	must(s.player.Play("Far"))
	s.Update()
	s.SetStreaming(false)
	track := must(s.player.CrossFadeHandle(dbtest.Find(t, s.DB, "Late"), 0.5))
	for range 3 {
		s.frame(0.25)
		assert.EqualValues(t, 40, s.x("a"))
	}
	assert.False(t, s.player.Loaded())
	assert.EqualValues(t, 1, track.Duration())
	load(t, s.DB, "Late")
	s.Update()
	assert.True(t, s.player.Loaded())
	assert.EqualValues(t, 6, s.x("a"))
}

func TestReloadedClips(t *testing.T) {
	s := puppetStage(t)
	made := must(s.Create(clip("Made", slide("a", 0, 8))))
	must(s.player.PlayHandle(made)).SetSpeed(0)
	s.Release(made)
	s.player.Tracks(nil)[0].Seek(0.75)
	s.Update()
	assert.EqualValues(t, 6, s.x("a"))

	shorter := slide("b", 0, 2)
	shorter.Times[1] = 0.5
	require.NoError(t, s.Replace(made, clip("Made", shorter)))
	s.Update()
	assert.EqualValues(t, 100, s.x("a"))
	assert.EqualValues(t, 1, s.x("b"))

	must(s.player.Play("Slide"))
	s.frame(0.5)
	assert.Empty(t, s.Identify(made), "the player had the last reference")
	require.NoError(t, s.Mount(dbtest.Pak(t, pak.LZ4, clip("Slide", slide("a", 0, -8)))))
	load(t, s.DB, "Slide")
	s.Update()
	assert.EqualValues(t, -4, s.x("a"))
}

func TestDestroyedNodesAndInstances(t *testing.T) {
	s := puppetStage(t)
	track := must(s.player.Play("Far"))
	s.frame(0.1)
	require.NoError(t, s.Scene().Destroy(s.node("b")))
	heir := must(s.Scene().Create(s.root, "heir", simd.Identity()))
	s.frame(0.1)
	assert.Equal(t, simd.Identity(), s.Scene().Local(heir))
	assert.False(t, s.Release(dbtest.Find(t, s.DB, "Far")), "the reference is not the program's")

	require.NoError(t, s.Scene().Destroy(s.root))
	for range 2 {
		_, err := s.player.Play("Far")
		assert.ErrorIs(t, err, scenegraph.ErrStale)
		s.frame(0.1)
	}
	s.player.Stop()
	assert.True(t, track.Done())
	s.Release(dbtest.Find(t, s.DB, "puppet.scene"))
	assert.Zero(t, s.refs("Far")+s.refs("puppet.scene"))
}

func TestAFailedCallChangesNothing(t *testing.T) {
	s := puppetStage(t)
	must(s.player.Play("Slide"))
	before := s.Animator().Playing(s.root)
	_, err := s.player.CrossFade("slid", 1)
	var lookup *scenegraph.LookupError
	require.ErrorAs(t, err, &lookup)
	assert.Equal(t, scenegraph.LookupError{Kind: "clip", Name: "slid", Hint: `did you mean "Slide"?`}, *lookup)
	for _, h := range []handle.Handle{0, s.root, dbtest.Find(t, s.DB, "puppet.scene")} {
		_, err = s.player.PlayHandle(h)
		assert.ErrorIs(t, err, scenegraph.ErrStale)
		assert.ErrorIs(t, s.player.Run(h), scenegraph.ErrStale)
	}
	for _, x := range []float32{-1, float32(math.NaN()), float32(math.Inf(1))} {
		_, err = s.player.CrossFade("Far", x)
		assert.Error(t, err)
		_, err = s.player.Blend("Far", x)
		assert.Error(t, err)
	}
	assert.ErrorAs(t, s.player.Trigger("jump"), &lookup)
	assert.Equal(t, before, s.Animator().Playing(s.root))
}

func TestWhichPlayerANodeMeans(t *testing.T) {
	s := newStage(t, slices.Concat(dbtest.Text(t, "yard.scene", `(scene
	  (transform "guard" (prefab "knight.scene" (at "handslot.r" (prefab "torch.prefab"))))
	  (transform "wrapped" (prefab "wrapper.prefab"))
	  (transform "pair" (prefab "puppet.scene") (prefab "puppet.scene")))`),
		dbtest.Text(t, "wrapper.prefab", `(prefab (transform "inner" (prefab "puppet.scene")))`), smallKnight(t), puppet())...)
	rootOf := func(node handle.Handle) handle.Handle { return must(s.Animator().Player(node)).Root() }
	knight := s.Scene().Parent(s.node("hips"))
	for _, node := range []handle.Handle{knight, s.node("guard"), s.node("hips"), s.node("handslot.r")} {
		assert.Equal(t, knight, rootOf(node))
	}
	assert.Equal(t, s.Scene().Parent(s.node("flame")), rootOf(s.node("flame")))
	assert.Equal(t, s.Scene().Parent(s.node("inner")), rootOf(s.node("wrapped")))
	assert.Equal(t, s.root, rootOf(s.node("pair")))

	holder := must(s.Scene().Create(s.Scene().Root(), "holder", simd.Identity()))
	_, err := s.Animator().Player(holder)
	assert.ErrorContains(t, err, `"holder" has no player`)
	assert.Equal(t, must(s.SpawnUnder(holder, "knight.scene")), rootOf(holder))
	_, err = s.Animator().Player(0)
	assert.ErrorIs(t, err, scenegraph.ErrStale)
}
