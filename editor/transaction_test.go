package editor_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

const room = `; The study.
(scene
	(transform "table" (position 1 0 0) (euler 0 90 0) ; oak
		(transform "lamp" (light point (intensity 40)))
		; Do not move this.
		(transform "book"))
	(transform "rug"))
`

const roomOutline = "table=1 table/lamp=0 table/book=0 rug=0"

func (t tool) scene(name string) editor.Scene {
	t.Helper()
	s, err := t.EditScene(name)
	require.NoError(t, err)
	return s
}

func (t tool) file(name string) editor.File {
	t.Helper()
	f, err := t.EditFile(name)
	require.NoError(t, err)
	return f
}

func (t tool) key(s editor.Scene, path string) asset.Key {
	t.Helper()
	key, ok := s.Find(path)
	require.True(t, ok, path)
	return key
}

func (t tool) do(label string, edit func(*editor.Tx)) {
	t.Helper()
	require.NoError(t, t.Do(label, always(edit)))
}

func always(edit func(*editor.Tx)) func(*editor.Tx) error {
	return func(tx *editor.Tx) error {
		edit(tx)
		return nil
	}
}

func (t tool) undo() {
	t.Helper()
	_, err := t.Undo()
	require.NoError(t, err)
}

func (t tool) redo() {
	t.Helper()
	_, err := t.Redo()
	require.NoError(t, err)
}

func (t tool) save() {
	t.Helper()
	_, err := t.Save()
	require.NoError(t, err)
}

func setRoughness(x float32) func(*asset.Draft) {
	return func(d *asset.Draft) { asset.MaterialType.Record(d).Roughness = x }
}

func TestATransactionSpansAssets(t *testing.T) {
	e := newTool(t, append(yard, "derived.material", `(material (from "b.material"))`)...)
	top, derived := e.spawn("yard.scene"), e.load("derived.material")
	b, sail, cloth := e.file("b.material"), e.scene("sail.prefab"), e.node(top, "cloth")
	assert.Empty(t, e.Divergent())

	e.do("rig", func(tx *editor.Tx) {
		tx.Change(b, setRoughness(0.125))
		tx.SetLocal(sail, e.d.Scene().Key(cloth), simd.At(3, 0, 0))
	})
	assert.Equal(t, float32(0.125), e.roughness(derived))
	news := e.update()
	assert.ElementsMatch(t, []string{"changed b.material", "changed derived.material", "changed sail.prefab", "affected yard.scene"}, news)
	assert.Equal(t, simd.Vec3{X: 3}, e.d.Scene().World(cloth).Column(3))
	assert.Equal(t, e.outline(top), e.outline(e.spawn("yard.scene")), "later instances have it too")
	assert.Equal(t, []editor.Divergence{{Name: "b.material", Transactions: []string{"rig"}}, {Name: "sail.prefab", Transactions: []string{"rig"}}}, e.Divergent())
	assert.Equal(t, yard[7], e.read("b.material"))

	label, err := e.Undo()
	require.NoError(t, err)
	assert.Equal(t, "rig", label)
	assert.ElementsMatch(t, news, e.update())
	assert.Equal(t, float32(0.5), e.roughness(derived))
	assert.Equal(t, simd.Vec3{}, e.d.Scene().World(cloth).Column(3))
	assert.Empty(t, e.Divergent())
	_, err = e.Undo()
	require.ErrorIs(t, err, editor.ErrNothingToUndo)
	e.redo()
	_, err = e.Redo()
	require.ErrorIs(t, err, editor.ErrNothingToRedo)
}

func TestATransactionIsAllOrNothing(t *testing.T) {
	e := newTool(t, append(yard, "room.scene", room, "idle.scene", "(scene)",
		"outer.scene", `(scene (transform "in" (prefab "room.scene" (at "book" (hidden)))))`)...)
	top, b := e.spawn("outer.scene"), e.load("b.material")
	require.NoError(t, e.d.Scene().AddRule(scenegraph.NewRule("no cats", func(g *scenegraph.Graph, edge scenegraph.Edge) error {
		if g.Has(edge.Child) && g.Name(edge.Child) == "cat" {
			return errors.New("it is a cat")
		}
		return nil
	})))
	material, s, idle := e.file("b.material"), e.scene("room.scene"), e.scene("idle.scene")
	table, lamp, rug := e.key(s, "table"), e.key(s, "table/lamp"), e.key(s, "rug")
	e.do("earlier", func(tx *editor.Tx) { tx.SetLocal(s, table, simd.At(2, 0, 0)) })
	e.update()
	before, rugNode := e.outline(top), e.node(top, "rug")
	attach := func(name string) func(*editor.Node) {
		return func(n *editor.Node) {
			n.Assets = append(n.Assets, editor.Attachment{Attachment: asset.Attachment{Asset: asset.Named(name)}})
		}
	}
	for why, edit := range map[string]func(*editor.Tx){
		"no node has":        func(tx *editor.Tx) { tx.Delete(s, 12345) },
		"not a finite":       func(tx *editor.Tx) { tx.SetLocal(s, lamp, simd.At(float32(math.NaN()), 0, 0)) },
		"below itself":       func(tx *editor.Tx) { tx.Reparent(s, table, lamp, 0) },
		"are not within":     func(tx *editor.Tx) { tx.Write(material, 1000, []byte("x")) },
		"b.material:1:":      func(tx *editor.Tx) { tx.SetBytes(material, []byte("(material")) },
		"gone.png":           func(tx *editor.Tx) { tx.Update(s, lamp, attach("gone.png")) },
		"cannot be under":    func(tx *editor.Tx) { tx.Update(s, lamp, attach("paint.png")) },
		"book":               func(tx *editor.Tx) { tx.Delete(s, e.key(s, "table/book")) },
		`the rule "no cats"`: func(tx *editor.Tx) { tx.Add(s, table, editor.Node{Name: "cat"}) },
		"idle.scene":         func(tx *editor.Tx) { tx.Add(idle, 0, editor.Node{Name: "cat"}) },
		"no cycles": func(tx *editor.Tx) {
			tx.Add(s, table, editor.Node{Kind: asset.PrefabNode, Details: &asset.Details{Prefab: asset.Named("outer.scene")}})
		},
		"on purpose": func(*editor.Tx) { panic("on purpose") },
	} {
		err := func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("%v", cause)
				}
			}()
			return e.Do(why, always(func(tx *editor.Tx) {
				tx.Change(material, setRoughness(0))
				tx.Delete(s, rug)
				edit(tx)
			}))
		}()
		require.ErrorContains(t, err, why)
		assert.Empty(t, e.update(), why)
		assert.Empty(t, e.Problems(), why)
		assert.Equal(t, before, e.outline(top), why)
		assert.Equal(t, rugNode, e.node(top, "rug"), why)
		assert.Equal(t, float32(0.5), e.roughness(b), why)
		assert.Equal(t, []editor.Divergence{{Name: "room.scene", Transactions: []string{"earlier"}}}, e.Divergent(), why)
		assert.Equal(t, []string{"earlier"}, e.History().Undo, why)
		assert.Equal(t, before, e.outline(e.spawn("outer.scene")), why)
	}
	require.ErrorContains(t, e.Do("outer", func(*editor.Tx) error { _, err := e.Undo(); return err }), "under way")
}

func TestUndoingADeleteRestoresIDs(t *testing.T) {
	e := newTool(t, "room.scene", room)
	top, s, g := e.spawn("room.scene"), e.scene("room.scene"), e.d.Scene()
	ids := func() (ids []handle.ID) {
		for h := range g.Walk(top) {
			ids = append(ids, g.ID(h))
		}
		return ids
	}
	before, rug := ids(), e.node(top, "rug")
	e.do("delete", func(tx *editor.Tx) { tx.Delete(s, e.key(s, "table")) })
	assert.Equal(t, "rug=0", e.outline(top))
	assert.Equal(t, 1, s.Len())
	e.undo()
	assert.Equal(t, roomOutline, e.outline(top))
	assert.Equal(t, before, ids())
	assert.Equal(t, rug, e.node(top, "rug"))
	assert.Equal(t, float32(40), db.Get(e.d, asset.LightType, dbtest.Find(t, e.d, "room.scene#light/lamp")).Intensity)

	lamp := e.node(top, "lamp")
	e.do("rename, move and dim", func(tx *editor.Tx) {
		key := g.Key(lamp)
		tx.Reparent(s, key, 0, e.key(s, "rug"))
		tx.Update(s, key, func(n *editor.Node) { n.Name, asset.LightType.Record(n.Assets[0].Inline).Intensity = "torch", 5 })
	})
	assert.Equal(t, "table=1 table/book=0 torch=0 rug=0", e.outline(top))
	assert.Equal(t, lamp, e.node(top, "torch"))
	assert.Equal(t, float32(5), db.Get(e.d, asset.LightType, dbtest.Find(t, e.d, "room.scene#light/torch")).Intensity)
	e.update()
	assert.Empty(t, e.Problems())
}

func TestADragIsOneStep(t *testing.T) {
	e := newTool(t, "room.scene", room, "a.material", rough(0))
	top, s, a := e.spawn("room.scene"), e.scene("room.scene"), e.file("a.material")
	drag := func(x float32) {
		require.NoError(t, e.Drag("slide", always(func(tx *editor.Tx) {
			tx.SetLocal(s, e.key(s, "rug"), simd.At(x, 0, 0))
			tx.Change(a, setRoughness(x/100))
		})))
	}
	drag(11)
	first := e.History().Bytes
	for x := range 50 {
		drag(float32(x + 12))
	}
	assert.Equal(t, editor.History{Undo: []string{"slide"}, Bytes: first}, e.History())
	assert.Equal(t, []string{"slide"}, e.Divergent()[0].Transactions)
	e.EndDrag()
	drag(7)
	drag(61)
	assert.Equal(t, []string{"slide"}, e.History().Undo, "a drag that comes back is no step")
	assert.Equal(t, []string{"slide"}, e.Divergent()[0].Transactions)
	drag(8)
	e.undo()
	assert.Contains(t, e.outline(top), "rug=61")
	e.undo()
	assert.Equal(t, roomOutline, e.outline(top))
	assert.Equal(t, rough(0), string(a.Bytes()))
}

func TestHistoryKeepsOnlyWhatChanged(t *testing.T) {
	const side, limit = 320, 16 << 10
	flat := strings.Repeat("\x01", side*side)
	e := newProject(t, "hill.dat", flat).mount(editor.Options{Poll: never, HistoryLimit: limit})
	h, hill := e.load("hill.dat"), e.file("hill.dat")
	for i := range 20 {
		e.do("raise", func(tx *editor.Tx) {
			for y := range 16 {
				tx.Write(hill, (200+y)*side+300, bytes.Repeat([]byte{byte(2 + i)}, 16))
			}
		})
		if i == 0 {
			assert.Less(t, e.History().Bytes, int64(2048))
		}
	}
	kept := len(e.History().Undo)
	assert.InDelta(t, limit-1024, e.History().Bytes, 1024)
	assert.Len(t, e.Divergent()[0].Transactions, 20)
	for range kept {
		e.undo()
	}
	assert.Equal(t, byte(21-kept), e.content(h)[210*side+310])
	require.NoError(t, e.Revert())
	assert.Equal(t, flat, e.content(h))
}

func TestMovesRespectOverrides(t *testing.T) {
	e := newTool(t, "room.scene", room,
		"outer.scene", `(scene (transform "a" (prefab "room.scene" (at "rug" (position 9 0 0)))) (transform "b" (prefab "room.scene")))`)
	top, s, outer := e.spawn("outer.scene"), e.scene("room.scene"), e.scene("outer.scene")
	e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "rug"), simd.At(4, 0, 0)) })
	rug := func(under string) float32 { return e.d.Scene().Local(e.node(e.node(top, under), "rug")).Position.X }
	assert.Equal(t, []float32{9, 4}, []float32{rug("a"), rug("b")})
	e.do("move the override", func(tx *editor.Tx) { tx.SetLocal(outer, e.key(outer, "a//rug"), simd.At(8, 0, 0)) })
	assert.Equal(t, []float32{8, 4}, []float32{rug("a"), rug("b")})
}

func TestWhatCannotBeEdited(t *testing.T) {
	e := newTool(t, append(yard, "bad.scene", "(scene (oops))")...)
	e.scene("yard.scene")
	for name, why := range map[string]string{"tri.obj": "as a prefab", "bad.scene": "bad.scene:1:9", "gone.scene": "does not exist"} {
		_, err := e.EditScene(name)
		require.ErrorContains(t, err, why)
	}
	for name, why := range map[string]string{"tri.obj#mesh/Sail": "a part of a file", "YARD.scene": "both as a scene", "../up.txt": "outside"} {
		_, err := e.EditFile(name)
		require.ErrorContains(t, err, why)
	}
	paint := e.file("paint.png")
	require.ErrorContains(t, e.Do("", always(func(tx *editor.Tx) { tx.Change(paint, func(*asset.Draft) {}) })), "no text form")
}

func TestUnsavedEditsReachAGame(t *testing.T) {
	p := newProject(t, "room.scene", room, "a.material", rough(0.25))
	e := p.mount(editor.Options{Link: true})
	s, a := e.scene("room.scene"), e.file("a.material")
	e.do("before there is a hub", func(tx *editor.Tx) { tx.Change(a, setRoughness(0.5)) })
	p.serve()
	g, _ := p.follow()
	top, material := g.spawn("room.scene"), g.load("a.material")
	shows := func(roughness float32, outline string) {
		t.Helper()
		g.until(func() bool { return g.roughness(material) == roughness && g.outline(top) == outline })
	}
	shows(0.5, roomOutline)
	e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "rug"), simd.At(2, 0, 0)) })
	shows(0.5, "table=1 table/lamp=0 table/book=0 rug=2")
	e.do("replace", func(tx *editor.Tx) {
		tx.Delete(s, e.key(s, "table"))
		tx.Add(s, 0, editor.Node{Name: "cat"})
	})
	e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "cat"), simd.At(3, 0, 0)) })
	shows(0.5, "rug=2 cat=3")
	cat := g.node(top, "cat")

	e.save()
	e.do("after the save", func(tx *editor.Tx) { tx.Change(a, setRoughness(0.75)) })
	shows(0.75, "rug=2 cat=3")
	assert.Equal(t, cat, g.node(top, "cat"), "the old file never showed")
	e.undo()
	e.undo()
	shows(0.5, "rug=2 cat=0")
	require.NoError(t, e.Close())
	shows(0.5, "rug=2 cat=3")
}
