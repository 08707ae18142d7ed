package db_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// This is the frame that docs/goroutines.md allows, for the race detector to judge.
func TestCallsOverlapAsTheManualSays(t *testing.T) {
	f := fixtureOf(t, append(dbtest.Text(t, "yard.scene", `(scene
		(transform "a" (tags "tree") (props (age 3)) (mesh "sail"))
		(transform "b" (mesh "sail")))`),
		dbtest.Mesh(t, "sail", "cloth"), dbtest.Material("cloth"), dbtest.Material("unused"), dbtest.Data("text/note", []byte("hello")))...)
	g, yard, sail, unused := f.Scene(), dbtest.Spawn(t, f.DB, "yard.scene"), f.find("sail"), f.find("unused")
	f.settle()
	together := func(work func(name string)) {
		var group sync.WaitGroup
		group.Go(func() { work("a") })
		group.Go(func() { work("b") })
		group.Wait()
	}

	atAnyTime := func() {
		note, err := f.FindID(asset.Named("text/note").ID)
		assert.NoError(t, err)
		_, part, err := f.Peek(note, 1)
		assert.NoError(t, err)
		assert.Equal(t, "hello", string(part))
		if r, err := f.RequestFolder(f.ctx, jobs.Low, "text"); assert.NoError(t, err) {
			r.Release()
		}
		f.SetReadRate(0)
		assert.True(t, f.Streaming())
		assert.Len(t, f.Survey(), 5)
	}
	read := func(name string) {
		node, err := g.Find(yard, name)
		assert.NoError(t, err)
		assert.Equal(t, node, g.Keyed(yard, g.Key(node)))
		assert.Equal(t, node, g.FindID(yard, g.ID(node)))
		assert.Equal(t, name, g.Path(node))
		assert.False(t, g.Bounds(node).Empty())
		assert.Contains(t, slices.Collect(g.Moved()), node)
		assert.Equal(t, int64(3), g.Props(slices.Collect(g.Tagged("tree"))[0]).Get("age"))

		var list scenegraph.DrawList
		frustum := simd.Perspective(90, 1, 0.1, 0).Frustum()
		g.Cull(&list, frustum)
		assert.Len(t, list.Worlds, 2)
		assert.Len(t, slices.Collect(g.Visible(frustum)), 2)

		level := db.Get(f.DB, asset.MeshType, sail).Levels.In(f.Tables(sail))[0]
		assert.NotEmpty(t, f.Part(sail, level.Vertices))
		assert.Equal(t, "cloth", f.Identify(f.Dep(sail, 1)).Name)
		assert.NotNil(t, db.Get(f.DB, asset.MaterialType, f.Usable(unused)))
	}

	for frame := range 20 {
		var background sync.WaitGroup
		background.Go(atAnyTime)
		nodes := slices.Collect(g.Children(yard))
		together(func(name string) { g.SetLocal(nodes[name[0]-'a'], simd.At(0, 0, -10-float32(frame))) })
		f.Update()
		together(read)
		background.Wait()
	}
}
