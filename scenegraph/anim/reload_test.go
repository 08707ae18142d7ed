package anim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

func (s *stage) reload(drafts ...*asset.Draft) {
	require.NoError(s.t, s.Mount(dbtest.Pak(s.t, pak.Raw, drafts...)))
	s.Settle()
	require.Empty(s.t, s.Scene().Reload(nil))
	s.Settle()
}

func TestAClipPlaysOnThroughAReload(t *testing.T) {
	walk := clip("walk", slide("b", 0, 8), slide("c", 0, 4))
	s := newStage(t, puppet(walk)...)
	must(s.player.Play("walk"))
	s.frame(0.25)
	require.InDelta(t, 2, s.x("b"), 1e-5)

	scene := asset.NewScene()
	for _, name := range []string{"c", "b"} {
		scene.Add(asset.Node{Name: name, Key: key(name), Local: simd.Identity()})
	}
	s.reload(withClips("puppet.scene", scene, walk)...)
	s.frame(0.25)
	assert.InDeltaSlice(t, []float32{4, 2}, []float32{s.x("b"), s.x("c")}, 1e-5)

	s.reload(puppet()...)
	s.frame(0.25)
	assert.Empty(t, s.player.Tracks(nil), "its clip is gone")
}

func TestAReloadStartsWhatTheSceneNowPlays(t *testing.T) {
	stagePlaying := func(text string) *asset.Draft { return dbtest.Text(t, "stage.scene", text)[0] }
	s := newStage(t, append([]*asset.Draft{stagePlaying(`(scene (transform "one" (prefab "puppet.scene")))`)}, puppet(clip("walk", slide("b", 0, 8)))...)...)
	s.reload(stagePlaying(`(scene (transform "one" (prefab "puppet.scene" (play "walk"))) (transform "two" (prefab "puppet.scene" (play "walk" (speed 2)))))`))
	s.frame(0.25)
	x := func(under string) float32 {
		return s.Scene().Local(dbtest.Node(t, s.DB, s.node(under), "b")).Position.X
	}
	assert.InDeltaSlice(t, []float32{2, 4}, []float32{x("one"), x("two")}, 1e-5)
}
