package editor_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

var yard = []string{
	"paint.png", picture(4),
	"tri.obj", triangle,
	"a.material", `(material (texture base-color "paint.png"))`,
	"b.material", `(material (texture emissive "paint.png") (roughness 0.5))`,
	"sail.prefab", `(prefab (transform "cloth" (mesh "tri.obj#mesh/Sail" (material "a.material"))))`,
	"yard.scene", `(scene (transform "boat" (prefab "sail.prefab")) (transform "flag" (mesh "tri.obj#mesh/Sail" (material "b.material"))))`,
}

func TestDependentsHearOnceAndInOrder(t *testing.T) {
	e := newTool(t, yard...)
	e.spawn("yard.scene")
	paint := dbtest.Find(t, e.d, "paint.png")
	require.Equal(t, db.Ready, e.d.State(paint), "one blocking Update loads everything")

	e.write("paint.png", picture(8))
	e.write("b.material", `(material (texture emissive "paint.png"))`)
	e.Scan()
	assert.Equal(t, 4, e.width(paint), "nothing changes before an Update")
	news := e.update()
	assert.Equal(t, 8, e.width(paint))
	assert.ElementsMatch(t, []string{"changed paint.png", "affected a.material", "changed b.material", "affected sail.prefab", "affected yard.scene"}, news)
	assert.Equal(t, "changed paint.png", news[0])
	assert.Less(t, slices.Index(news, "affected a.material"), slices.Index(news, "affected sail.prefab"))
	assert.Equal(t, "affected yard.scene", news[4])
	assert.Contains(t, e.d.Events(), db.Event{Kind: db.AssetReloaded, Asset: paint})

	e.write("paint.png", picture(8))
	assert.Empty(t, e.reload(), "the same bytes are no news")
	assert.Zero(t, testing.AllocsPerRun(10, e.d.Update))
}

func TestEveryKindOfInputIsFollowed(t *testing.T) {
	e := newTool(t,
		"lit.frag", "#include \"common.glsl\"\nvoid main() {}\n", "common.glsl", "float old;\n", "door.lua", "return 1",
		"tri.obj", "mtllib tri.mtl\nusemtl Cloth\n"+triangle, "tri.mtl", "newmtl Cloth\nKd 1 0 0\n",
		"base.material", rough(0.25), "derived.material", `(material (from "base.material"))`, "paint.png", picture(4))
	shader, script, cloth := e.load("lit.frag"), e.load("door.lua"), e.load("tri.obj#material/Cloth")
	derived, paint := e.load("derived.material"), e.load("paint.png")
	before := *db.Get(e.d, asset.TextureType, paint)

	e.write("common.glsl", "float fresh;\n")
	e.write("door.lua", "return 2")
	e.write("tri.mtl", "newmtl Cloth\nKd 0 1 0\n")
	e.write("base.material", rough(0.75))
	e.write("paint.png.meta", "(meta (texture (color-space linear)))")
	assert.Contains(t, e.reload(), "affected lit.frag")
	assert.Empty(t, e.Problems())
	assert.Contains(t, e.content(e.d.Dep(shader, 1)), "fresh")
	assert.Contains(t, e.content(script), "return 2")
	assert.Equal(t, float32(1), db.Get(e.d, asset.MaterialType, cloth).BaseColor[1])
	assert.Equal(t, float32(0.75), e.roughness(derived))
	assert.NotEqual(t, before, *db.Get(e.d, asset.TextureType, paint))
}

func TestAReloadedSceneKeepsItsNodes(t *testing.T) {
	e := newTool(t, yard...)
	top, g := e.spawn("yard.scene"), e.d.Scene()
	boat, cloth, flag := e.node(top, "boat"), e.node(top, "cloth"), e.node(top, "flag")
	g.SetLocal(boat, simd.At(7, 0, 0))

	e.write("sail.prefab", `(prefab (transform "mast") (transform "cloth" (position 2 0 0)))`)
	e.write("yard.scene", `(scene (transform "boat" (prefab "sail.prefab") (transform "oar")))`)
	e.reload()
	assert.Equal(t, []handle.Handle{boat, cloth}, []handle.Handle{e.node(top, "boat"), e.node(top, "cloth")})
	assert.False(t, g.Has(flag))
	assert.Equal(t, simd.Vec3{X: 9}, g.World(cloth).Column(3), "what the game did stands")
	e.node(top, "mast")
	e.node(top, "boat/oar")
}

func TestABrokenFileKeepsItsLastGoodVersion(t *testing.T) {
	for name, c := range map[string]struct{ file, content, why string }{
		"half an image":    {"paint.png", picture(8)[:40], "paint.png"},
		"half a text":      {"a.material", `(material (rough`, "a.material:1:"},
		"a bad sidecar":    {"paint.png.meta", `(meta (id`, "paint.png.meta:1:"},
		"a missing file":   {"sail.prefab", `(prefab (transform (prefab "gone.prefab")))`, "gone.prefab"},
		"a missing part":   {"sail.prefab", `(prefab (transform (mesh "tri.obj#mesh/Hull")))`, "mesh/Hull"},
		"a missing target": {"yard.scene", `(scene (transform "boat" (prefab "sail.prefab" (at "keel" (hidden)))))`, "keel"},
		"a cycle":          {"sail.prefab", `(prefab (transform (prefab "yard.scene")))`, "no cycles"},
		"a wrong type":     {"a.material", `(material (texture base-color "tri.obj"))`, "tri.obj"},
		"a bad project":    {"quarry.project", `(project`, "quarry.project:1:"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newTool(t, append([]string{"paint.png.meta", "(meta)", "quarry.project", ""}, yard...)...)
			top, good := e.spawn("yard.scene"), e.read(c.file)
			before, paint := e.outline(top), dbtest.Find(t, e.d, "paint.png")
			e.write(c.file, c.content)
			e.reload()
			require.NotEmpty(t, e.Problems())
			assert.ErrorContains(t, e.Problems()[0], c.why)
			assert.Equal(t, before, e.outline(top))
			assert.Equal(t, 4, e.width(paint))
			assert.Equal(t, db.Ready, e.d.State(paint))
			assert.Empty(t, e.reload(), "it is said once")

			e.write(c.file, good)
			e.write("paint.png", picture(16))
			e.reload()
			assert.Empty(t, e.Problems())
			assert.Equal(t, 16, e.width(paint))
			assert.Equal(t, before, e.outline(e.spawn("yard.scene")))
		})
	}
}

func TestAMissingFileIsAwaited(t *testing.T) {
	e := newTool(t, "room.scene", `(scene (transform "a"))`)
	top := e.spawn("room.scene")
	_, err := e.d.Find("later.material")
	require.ErrorIs(t, err, db.ErrNotFound)
	e.write("later.material", rough(0.5))
	later := e.load("later.material")

	e.write("room.scene", `(scene (transform "a" (prefab "new/lamp.prefab")))`)
	assert.Equal(t, []string{"failed room.scene"}, e.reload())
	e.write("new/lamp.prefab", `(prefab (transform "bulb"))`)
	assert.Equal(t, []string{"mended room.scene", "changed room.scene"}, e.reload())
	e.node(top, "bulb")

	require.NoError(t, os.Remove(e.path("later.material")))
	assert.Equal(t, []string{"failed later.material"}, e.reload())
	assert.Equal(t, float32(0.5), e.roughness(later))
	assert.Empty(t, e.d.List("", "Material"))
	e.write("later.material", rough(0.25))
	e.reload()
	assert.Equal(t, float32(0.25), e.roughness(later))
	assert.Empty(t, e.Problems())
}

func TestAFileIsFoundByItsID(t *testing.T) {
	const id = "6ba7b810-9dad-11d1-80b4-00c04fd430c8"
	e := newTool(t, "a.material", rough(0.5), "b.material", "(material)")
	assert.Equal(t, float32(0.5), e.roughness(e.load(asset.Named("a.material").ID.String())))
	b := e.load("b.material")
	e.write("b.material", `(material (texture normal "`+id+`"))`)
	assert.Equal(t, []string{"failed b.material"}, e.reload())
	e.write("paint.png", picture(2))
	e.write("paint.png.meta", `(id "`+id+`")`)
	e.reload()
	assert.Equal(t, 2, e.width(e.d.Dep(b, 1)))

	e.write("copy.png", picture(4))
	e.write("copy.png.meta", e.read("paint.png.meta"))
	e.reload()
	assert.Equal(t, 2, e.width(e.d.Dep(b, 1)), "a copy does not take its place")
	require.Len(t, e.Problems(), 1)
	assert.ErrorContains(t, e.Problems()[0], "shares the ID")
}

func TestAFileThatWasNeverGoodSaysWhy(t *testing.T) {
	e := newTool(t, "a.material", `(material (texture normal "gone.png"))`)
	_, err := e.d.Find("a.material")
	require.ErrorContains(t, err, "a.material:1:")
	require.ErrorContains(t, err, "gone.png")
	e.write("gone.png", picture(2))
	e.reload()
	e.load("a.material")
}

func TestAMovedFileKeepsItsHandle(t *testing.T) {
	e := newTool(t, yard...)
	e.spawn("yard.scene")
	paint := dbtest.Find(t, e.d, "paint.png")
	_, err := cook.Move(t.Context(), e.path("paint.png"), e.path("art/oil.png"), cook.MoveOptions{Options: cook.Options{Root: e.root}})
	require.NoError(t, err)
	e.reload()
	assert.Empty(t, e.Problems())
	assert.Equal(t, paint, dbtest.Find(t, e.d, "art/oil.png"))
	assert.Equal(t, "art/oil.png", e.d.Identify(paint).Name)
	e.write("art/oil.png", picture(8))
	e.reload()
	assert.Equal(t, 8, e.width(paint))
}

func TestHotReloadCanBeTurnedOff(t *testing.T) {
	e := newProject(t, "a.material", rough(0.25), "b.material", rough(0.25)).mount(editor.Options{Poll: time.Millisecond})
	a := e.load("a.material")
	e.SetHotReload(false)
	e.write("a.material", rough(0.5))
	time.Sleep(30 * time.Millisecond)
	assert.Empty(t, e.update())
	e.reload()
	assert.Equal(t, float32(0.5), e.roughness(a))
	assert.False(t, e.HotReload())
	e.write("a.material", rough(0.75))
	e.SetHotReload(true)
	assert.Equal(t, []string{"changed a.material"}, e.update())
}

func TestSourcesLieOverPaks(t *testing.T) {
	p := newProject(t, "a.material", rough(0.5))
	d := dbtest.Open(t, db.Options{}, dbtest.Pak(t, pak.Raw, dbtest.Material("a.material"), dbtest.Material("packed.material")))
	g := game{project: p, d: d}
	a := g.load("a.material")
	e, err := editor.Mount(d, p.root, editor.Options{})
	require.NoError(t, err)
	assert.Equal(t, float32(0.5), g.roughness(a))
	g.load("packed.material")
	assert.Len(t, d.List("", ""), 2)
	_, err = editor.Mount(d, p.root, editor.Options{})
	require.ErrorContains(t, err, "already")

	require.NoError(t, e.Close())
	d.Settle()
	assert.Equal(t, float32(1), g.roughness(a))
	_, err = editor.Mount(d, p.path("nowhere"), editor.Options{})
	require.ErrorContains(t, err, "nowhere")
}

func TestTheWaysThatFilesChange(t *testing.T) {
	for name, poll := range map[string]time.Duration{"events": 0, "polling": 5 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			e := newProject(t, "art/a.material", rough(0), "link/real.material", rough(0)).mount(editor.Options{Poll: poll})
			require.NoError(t, os.Symlink("link/real.material", e.path("alias.material")))
			a, alias := e.load("art/a.material"), e.load("alias.material")
			becomes := func(h handle.Handle, roughness float32) { e.until(func() bool { return e.roughness(h) == roughness }) }

			e.write("art/a.material", rough(0.1))
			becomes(a, 0.1)
			e.write("art/.a.tmp", rough(0.2))
			e.rename("art/.a.tmp", "art/a.material")
			becomes(a, 0.2)
			e.rename("art/a.material", "art/a.material~")
			e.write("art/a.material", rough(0.3))
			becomes(a, 0.3)
			e.write("next/a.material", rough(0.4))
			e.rename("art", "old")
			e.rename("next", "art")
			becomes(a, 0.4)
			e.write("art/a.material", rough(0.5))
			becomes(a, 0.5)
			e.write("link/real.material", rough(0.6))
			becomes(alias, 0.6)

			assert.Len(t, e.d.List("art", ""), 1)
			e.write("art/deep/er/b.material", rough(1))
			e.until(func() bool { return len(e.d.List("art", "")) == 2 })
			e.until(func() bool { return len(e.Problems()) == 0 })
		})
	}
}

func TestABranchSwitch(t *testing.T) {
	files := 2000
	if testing.Short() {
		files = 40
	}
	p := newProject(t)
	checkout := func(roughness float32) {
		require.NoError(t, os.RemoveAll(p.path("art")))
		for i := range files {
			p.write(fmt.Sprintf("art/%d/%d.material", i%30, i), rough(roughness))
		}
	}
	checkout(0.25)
	e := p.mount(editor.Options{})
	request, err := e.d.RequestFolder(t.Context(), 0, "art")
	require.NoError(t, err)
	require.NoError(t, request.Wait(t.Context()))
	require.Len(t, request.Handles(), files)

	checkout(0.75)
	e.until(func() bool {
		return len(e.Problems()) == 0 && !slices.ContainsFunc(request.Handles(), func(h handle.Handle) bool { return e.roughness(h) != 0.75 })
	})
}
