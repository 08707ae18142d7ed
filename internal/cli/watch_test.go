package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
)

func TestWatch(t *testing.T) {
	project(t)
	t.Setenv("QUARRY_HOME", t.TempDir())
	write(t, "src/bad.material", "(material (shiny))")
	fails(t, "watch nowhere", failed, "nowhere: no such file")
	fails(t, "watch game.pak", failed, "game.pak: it is not a folder")
	first, stop := service(t, "watch src")
	assert.Regexp(t, `^serving .*src at 127\.0\.0\.1:\d+$`, first)
	fails(t, "watch src", failed, "is served already")

	d := dbtest.Open(t, db.Options{})
	follower, err := editor.Follow(d, "src", editor.FollowOptions{})
	require.NoError(t, err)
	defer follower.Close()
	require.Len(t, d.List("", "Material"), 1)
	red := dbtest.Find(t, d, "red.material")
	write(t, "src/red.material", "(material (roughness 0.5))")
	for db.Get(d, asset.MaterialType, red).Roughness != 0.5 {
		time.Sleep(time.Millisecond)
		d.Update()
	}
	assert.Contains(t, stop(), "bad.material:1:12: ")
}
