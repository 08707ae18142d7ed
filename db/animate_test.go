package db_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/simd"
)

func TestOneUpdatePublishesAClipPosesAndMovesWhatHangsFromIt(t *testing.T) {
	clip, err := asset.AnimationDraft([]asset.ChannelData{{Node: 0xa1, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 8, 0, 0}}})
	require.NoError(t, err)
	d := dbtest.With(t, append(dbtest.Text(t, "arm.scene", `(scene (transform "joint" (key a1) (transform "tool" (position 0 1 0))))`),
		clip.As(asset.Named("reach")))...)
	d.Animator().Advance(0.125) // with no player, this time just passes
	d.Update()

	tool := dbtest.Node(t, d, dbtest.Spawn(t, d, "arm.scene"), "tool")
	player, err := d.Animator().Player(tool)
	require.NoError(t, err)
	_, err = player.PlayHandle(dbtest.Find(t, d, "reach"))
	require.NoError(t, err)
	request, err := d.Request(t.Context(), jobs.Normal, "reach")
	require.NoError(t, err)
	defer request.Release()
	require.NoError(t, d.Jobs().Wait(request.Fence()))
	require.False(t, player.Loaded())

	d.Animator().Advance(0.5)
	d.Update()
	assert.Equal(t, simd.At(4, 1, 0).Affine(), d.Scene().World(tool))
}

func TestCollectTakesWhatADestroyedInstanceWasPlaying(t *testing.T) {
	clip, err := asset.AnimationDraft([]asset.ChannelData{{Node: 0xa1, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 8, 0, 0}}})
	require.NoError(t, err)
	f := fixtureOf(t, append(dbtest.Text(t, "arm.scene", `(scene (clip "Reach" "reach") (play "Reach") (transform "joint" (key a1)))`),
		clip.As(asset.Named("reach")))...)
	top := dbtest.Spawn(t, f.DB, "arm.scene")
	f.settle()
	require.NoError(t, f.Scene().Destroy(top))
	f.Collect()
	assert.Equal(t, []string{"evicted arm.scene", "evicted reach"}, f.update())
}
