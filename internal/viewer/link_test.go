//go:build gl && cgo && linux

package viewer

import (
	"image/color"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/profile"
)

func TestUnsavedWorkArrivesThroughTheHub(t *testing.T) {
	folder, v := project(t), open(t)
	hub, err := editor.Serve(folder, editor.HubOptions{})
	require.NoError(t, err)
	defer hub.Close()
	scene, err := (&flags{Source: folder, Scene: "hall.scene"}).mount(v, profile.Editor())
	require.NoError(t, err)
	require.NoError(t, v.spawn(scene))
	require.NoError(t, v.useCamera("eye"))
	await := func(want color.RGBA) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !alike(want, frame(t, v).at(0, 0)); time.Sleep(time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "the quad never became %v", want)
		}
	}
	await(red)

	other, err := editor.Mount(dbtest.Open(t, db.Options{}), folder, editor.Options{Link: true})
	require.NoError(t, err)
	defer other.Close()
	paint, err := other.EditFile("paint.material")
	require.NoError(t, err)
	require.NoError(t, other.Do("repaint", func(tx *editor.Tx) error {
		tx.Change(paint, func(d *asset.Draft) { asset.MaterialType.Record(d).BaseColor = [4]float32{0, 1, 0, 1} })
		return nil
	}))
	await(green)
	require.NoError(t, other.Close())
	await(red)
}
