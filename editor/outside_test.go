package editor_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/simd"
)

func TestEditsFollowAFileThatMoves(t *testing.T) {
	for name, pinned := range map[string]bool{"its ID is from its name": false, "its ID is pinned": true} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("QUARRY_HOME", t.TempDir())
			p := newProject(t, "room.scene", room, "copy.scene", room)
			if pinned {
				p.write("room.scene.meta", `(meta (id "40d45d0d-9f08-5e7b-806e-21868eacd9f1"))`)
			}
			e := p.mount(editor.Options{Poll: never})
			top, s, id := e.spawn("room.scene"), e.scene("room.scene"), e.d.Identify(e.load("room.scene")).ID
			e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "rug"), simd.At(2, 0, 0)) })
			require.NoError(t, os.RemoveAll(e.path("room.scene.meta")))
			e.write("old/study.scene.meta", fmt.Sprintf(`(meta (id "%v"))`, id))
			e.rename("room.scene", "old/study.scene")
			assert.NotContains(t, e.reload(), "failed old/study.scene")
			assert.Empty(t, e.Problems())
			assert.Equal(t, []editor.Divergence{{Name: "old/study.scene", Transactions: []string{"move"}}}, e.Divergent())
			assert.Equal(t, s, e.scene("old/study.scene"))
			e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "table"), simd.At(3, 0, 0)) })
			assert.Equal(t, "table=3 table/lamp=0 table/book=0 rug=2", e.outline(top))

			e.save()
			assert.NoFileExists(t, e.path("room.scene"))
			assert.Contains(t, e.read("old/study.scene"), `"rug" (position 2 0 0)`)
			e.undo()
			e.undo()
			e.save()
			assert.Equal(t, room, e.read("old/study.scene"))
			assert.Equal(t, roomOutline, e.outline(top))
			require.NoError(t, e.Close())
			assert.False(t, e.mount(editor.Options{Poll: never}).Recoverable())
		})
	}
}

func TestAFileMayChangeTheCaseOfItsName(t *testing.T) {
	e := newTool(t, "clean.material", rough(0), "edited.material", rough(0))
	h, clean, edited := e.load("edited.material"), e.file("clean.material"), e.file("edited.material")
	e.do("before", func(tx *editor.Tx) { tx.Change(edited, setRoughness(0.25)) })
	e.rename("clean.material", "Clean.material")
	e.rename("edited.material", "Edited.material")
	assert.NotContains(t, e.reload(), "failed edited.material")
	assert.Equal(t, float32(0.25), e.roughness(h))
	e.do("after", func(tx *editor.Tx) { tx.Change(clean, setRoughness(0.5)) })
	e.save()
	assert.Equal(t, []string{rough(0.5), rough(0.25)}, []string{e.read("Clean.material"), e.read("Edited.material")})
	assert.Empty(t, e.Problems())
}

func TestRevertTakesAChangeThatWasHeldBack(t *testing.T) {
	e := newTool(t, "a.material", rough(0))
	a := e.file("a.material")
	e.do("polish", func(tx *editor.Tx) { tx.Change(a, setRoughness(0.25)) })
	e.write("a.material", rough(0.5))
	require.NoError(t, e.Revert())
	assert.Equal(t, rough(0.5), string(a.Bytes()))
}

func TestHotReloadThroughALinkToAFolder(t *testing.T) {
	p := newProject(t, "v1/a.material", rough(0), "v2/a.material", rough(1))
	require.NoError(t, os.Symlink("v1", p.path("current")))
	e := p.mount(editor.Options{Poll: never})
	assert.Len(t, e.d.List("", "Material"), 2)
	h := e.load("current/a.material")
	e.write("v1/a.material", rough(0.5))
	e.write("v1/b.material", rough(0.5))
	e.reload()
	assert.Equal(t, float32(0.5), e.roughness(h))
	assert.Len(t, e.d.List("", "Material"), 4, "the new file has one name")

	require.NoError(t, os.Remove(e.path("current")))
	require.NoError(t, os.Symlink("v2", e.path("current")))
	e.reload()
	assert.Equal(t, float32(1), e.roughness(h))
}

func TestAFollowerIsToldWhyASaveIsBroken(t *testing.T) {
	p := newProject(t, "a.material", rough(0.25), "unused.material", "(")
	p.serve().CookAll(t.Context())
	g, follower := p.follow()
	h := g.load("a.material")
	p.write("a.material", "(material (rouhgness 1))")
	assert.Contains(t, g.until(func() bool { return follower.Problems() != nil }), "failed a.material")
	require.Len(t, follower.Problems(), 1)
	require.ErrorContains(t, follower.Problems()[0], "a.material:1:")
	assert.Equal(t, float32(0.25), g.roughness(h))

	late, other := p.follow()
	late.load("a.material")
	late.update()
	assert.Len(t, other.Problems(), 1)

	p.write("a.material", rough(0.5))
	assert.Contains(t, g.until(func() bool { return g.roughness(h) == 0.5 && follower.Problems() == nil }), "mended a.material")
}
