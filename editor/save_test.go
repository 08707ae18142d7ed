package editor_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

// spellings are the ways in which editors save a text.
var spellings = map[string]func(string) string{
	"plain": func(s string) string { return s },
	"from Notepad": func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n")) // it holds anything
		return s
	},
	"with a mark":  func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	"Windows-1252": func(s string) string { return strings.ReplaceAll(s, "é", "\xe9") },
}

func TestASaveChangesOnlyWhatWasEdited(t *testing.T) {
	for name, spell := range spellings {
		t.Run(name, func(t *testing.T) {
			e := newTool(t, "room.scene", spell(room))
			s := e.scene("room.scene")
			e.do("furnish", func(tx *editor.Tx) {
				tx.Update(s, e.key(s, "table"), func(n *editor.Node) { n.Local.Position.X = 2 })
				tx.SetLocal(s, e.key(s, "table/book"), simd.At(0, 1, 0))
				tx.Add(s, 0, editor.Node{Name: "cat"})
			})
			saved, err := e.Save()
			require.NoError(t, err)
			assert.Equal(t, []string{"room.scene"}, saved)
			assert.Equal(t, spell(`; The study.
(scene
	(transform "table" (position 2 0 0) (euler 0 90 0) ; oak
		(transform "lamp" (light point (intensity 40)))
		; Do not move this.
		(transform "book" (position 0 1 0)))
	(transform "rug")
	(transform "cat")
)
`), e.read("room.scene"))
			assert.Empty(t, e.Divergent())

			e.reload()
			e.undo()
			assert.Equal(t, []string{"undo furnish"}, e.Divergent()[0].Transactions)
			e.save()
			assert.Equal(t, spell(room), e.read("room.scene"))
		})
	}
}

func TestASavedMaterialKeepsItsBase(t *testing.T) {
	e := newTool(t, "paint.png", picture(2), "base.material", `(material (roughness 0.5) (unlit) (texture normal "paint.png"))`,
		"a.material", "(material (from \"base.material\") ; shared\n  (metallic .25))\n")
	a := e.file("a.material")
	e.do("polish", func(tx *editor.Tx) { tx.Change(a, setRoughness(0.125)) })
	assert.Equal(t, "(material (from \"base.material\") ; shared\n  (metallic .25)\n  (roughness 0.125)\n)\n", string(a.Bytes()))
	e.do("strip", func(tx *editor.Tx) {
		tx.Change(a, func(d *asset.Draft) {
			m := asset.MaterialType.Record(d)
			m.Roughness, m.Flags, m.Textures.Count = 1, 0, 0
		})
	})
	e.save()
	assert.Equal(t, "(material (from \"base.material\") ; shared\n  (metallic .25)\n  (roughness 1)\n  (unlit false)\n  (texture normal none)\n)\n", e.read("a.material"))
}

func TestWhatCannotBePatchedKeepsItsCommentsAndItsEncoding(t *testing.T) {
	for name, spell := range spellings {
		e := newTool(t, "m.scene", spell("(scene (transform \"a\" (matrix 1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1))) ; the café\n"))
		s := e.scene("m.scene")
		e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "a"), simd.At(6, 0, 0)) })
		e.save()
		assert.Equal(t, spell("(scene ; the café\n  (transform \"a\" (position 6 0 0))\n)\n"), e.read("m.scene"), name)
	}
}

func TestATransformPackIsSavedWithItsScene(t *testing.T) {
	var scene, pack bytes.Buffer
	require.NoError(t, text.Write(&scene, dbtest.Text(t, "room.scene", room)[0], text.WriteOptions{
		Pack: &pack, PackName: "room.transforms", Inline: func(asset.Dep) *asset.Draft { return dbtest.Text(t, "room.scene", room)[1] },
	}))
	e := newTool(t, "room.scene", scene.String(), "room.transforms", pack.String())
	s := e.scene("room.scene")
	e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "rug"), simd.At(7, 0, 0)) })
	e.do("delete", func(tx *editor.Tx) { tx.Delete(s, e.key(s, "table/book")) })
	e.save()
	assert.NotContains(t, e.read("room.scene"), "position")
	other := e.mount(editor.Options{Poll: never})
	assert.Equal(t, "table=1 table/lamp=0 rug=7", other.outline(other.spawn("room.scene")))
	e.undo()
	e.undo()
	e.save()
	assert.Equal(t, []string{scene.String(), pack.String()}, []string{e.read("room.scene"), e.read("room.transforms")})
}

func TestASaveDoesNotWriteThroughAHardLink(t *testing.T) {
	t.Setenv("QUARRY_HOME", t.TempDir())
	p := newFencedProject(t)
	require.NoError(t, os.Link(p.path("../outside/secret.lua"), p.path("twin.lua")))
	e := p.mount(editor.Options{Poll: never})
	f := e.file("twin.lua")
	e.do("edit", func(tx *editor.Tx) { tx.SetBytes(f, []byte("b")) })
	_, err := e.Save()
	require.NoError(t, err)
	assert.Equal(t, "b", p.read("twin.lua"))
	p.expectOutsideUntouched()
}

func TestCheckout(t *testing.T) {
	p := newProject(t, "a.material", rough(0), "b.material", rough(0))
	var asked []string
	var answer func(string) error
	e := p.mount(editor.Options{Poll: never, Checkout: func(path string) error {
		asked = append(asked, path)
		return answer(path)
	}})
	require.NoError(t, os.Chmod(p.path("a.material"), 0o444))
	e.do("both", func(tx *editor.Tx) {
		tx.Change(e.file("a.material"), setRoughness(0.5))
		tx.Change(e.file("b.material"), setRoughness(0.5))
	})
	answer = func(string) error { return nil }
	saved, err := e.Save()
	require.ErrorContains(t, err, "a.material is read-only")
	assert.Equal(t, []string{"b.material"}, saved)
	assert.Equal(t, []string{p.path("a.material"), p.path("b.material")}, asked)

	answer = func(string) error { return errors.New("it is locked") }
	_, err = e.Save("A.material")
	require.EqualError(t, err, "a.material: checking it out: it is locked")
	assert.Equal(t, rough(0), p.read("a.material"))
	answer = func(path string) error { return os.Chmod(path, 0o644) }
	e.save()
	assert.Equal(t, rough(0.5), p.read("a.material"))
	_, err = e.Save("c.material")
	require.ErrorContains(t, err, "has not been edited")
}

func TestTheFileChangesUnderEdits(t *testing.T) {
	e := newTool(t, "room.scene", room, "a.material", rough(0))
	top, h, s, a := e.spawn("room.scene"), e.load("a.material"), e.scene("room.scene"), e.file("a.material")
	e.do("move", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "rug"), simd.At(2, 0, 0)) })
	e.write("room.scene", `(scene (transform "theirs"))`)
	e.write("a.material", rough(0.5))
	_, err := e.Save()
	require.ErrorIs(t, err, editor.ErrConflict, "even before it has been noticed")
	e.reload()
	assert.Equal(t, rough(0.5), string(a.Bytes()))
	assert.Equal(t, float32(0.5), e.roughness(h))
	assert.Equal(t, "table=1 table/lamp=0 table/book=0 rug=2", e.outline(top))
	assert.Equal(t, []editor.Divergence{{Name: "room.scene", Transactions: []string{"move"}, Conflict: true}}, e.Divergent())
	require.Len(t, e.Problems(), 1)

	require.NoError(t, e.Revert("room.scene"))
	assert.Equal(t, "theirs=0", e.outline(top))
	assert.Empty(t, e.History().Undo)
	assert.Empty(t, e.Problems())

	e.do("add", func(tx *editor.Tx) { tx.Add(s, e.key(s, "theirs"), editor.Node{Name: "mine"}) })
	require.NoError(t, os.Remove(e.path("room.scene")))
	e.reload()
	e.do("add", func(tx *editor.Tx) { tx.Add(s, 0, editor.Node{Name: "more"}) })
	assert.Equal(t, "theirs=0 theirs/mine=0 more=0", e.outline(top))
	_, err = e.Save()
	require.ErrorIs(t, err, editor.ErrConflict)
	require.ErrorContains(t, err, "deleted or moved")
	_, err = e.ForceSave()
	require.NoError(t, err)
	assert.Contains(t, e.read("room.scene"), `"more"`)
	assert.Empty(t, e.Problems())
}

// editUntilKilled is the child process of TestEditsSurviveACrash.
func editUntilKilled(p project) {
	e := p.mount(editor.Options{})
	s, a := e.scene("outer.scene"), e.file("a.material")
	e.do("saved", func(tx *editor.Tx) { tx.Add(s, 0, editor.Node{Name: "saved"}) })
	e.save()
	e.do("override", func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "in//rug"), simd.At(8, 0, 0)) })
	e.do("add", func(tx *editor.Tx) {
		tx.Add(s, 0, editor.Node{Name: "unsaved", Details: &asset.Details{Props: asset.Props{{Name: "health", Value: int64(4)}}}})
		tx.Change(a, setRoughness(0.5))
	})
	first := 0 // from which there are enough for the journal to start afresh
	if testing.Short() {
		first = 11990
	}
	for x := first; x < 12000; x++ {
		require.NoError(p, e.Drag("drag", always(func(tx *editor.Tx) { tx.SetLocal(s, e.key(s, "unsaved"), simd.At(float32(x+1), 0, 0)) })))
	}
	e.do("undone", func(tx *editor.Tx) { tx.Delete(s, e.key(s, "saved")) })
	e.undo()
	fmt.Println("ready")
	time.Sleep(time.Minute)
}

func TestEditsSurviveACrash(t *testing.T) {
	if root := os.Getenv(childRoot); root != "" {
		editUntilKilled(project{t, root})
	}
	t.Setenv("QUARRY_HOME", t.TempDir())
	e := newTool(t, "room.scene", room, "a.material", rough(0),
		"outer.scene", `(scene (transform "in" (prefab "room.scene" (at "rug" (position 9 0 0)))))`)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestEditsSurviveACrash$", fmt.Sprint("-test.short=", testing.Short()))
	child.Env = append(os.Environ(), childRoot+"="+e.root, "TMPDIR="+t.TempDir())
	out, err := child.StdoutPipe()
	require.NoError(t, errors.Join(err, child.Start()))
	line, _ := bufio.NewReader(out).ReadString('\n')
	require.Equal(t, "ready\n", line)
	recovered, err := e.Recover()
	require.NoError(t, err)
	assert.Empty(t, recovered, "a running editor's are its own")
	assert.False(t, e.Recoverable())
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())

	journals, err := filepath.Glob(filepath.Join(os.Getenv("QUARRY_HOME"), "journals", "*", "*", "*.journal"))
	require.NoError(t, err)
	require.Len(t, journals, 2)
	for _, path := range journals {
		data, err := os.ReadFile(path)
		require.NoError(t, errors.Join(err, os.WriteFile(path, append(data, 40, 1, 2), 0o600)), "a torn entry")
	}
	assert.True(t, e.Recoverable())
	e.write("a.material", rough(0.25))
	top := e.spawn("outer.scene")
	recovered, err = e.Recover()
	require.NoError(t, err)
	assert.Equal(t, []string{"a.material", "outer.scene"}, recovered)
	assert.Regexp(t, `rug=8 saved=0 unsaved=12000$`, e.outline(top))
	assert.Equal(t, int64(4), e.d.Scene().Props(e.node(top, "unsaved")).Get("health"))
	assert.Equal(t, float32(0.5), e.roughness(e.load("a.material")))
	assert.Equal(t, []bool{true, false}, []bool{e.Divergent()[0].Conflict, e.Divergent()[1].Conflict})

	require.NoError(t, e.Close())
	again := e.mount(editor.Options{Poll: never})
	recovered, err = again.Recover()
	require.NoError(t, err)
	assert.Len(t, recovered, 2, "closing loses nothing either")
	again.undo()
	assert.Empty(t, again.Divergent())
	require.NoError(t, again.Close())
	left, err := os.ReadDir(filepath.Join(os.Getenv("QUARRY_HOME"), "journals"))
	require.NoError(t, err)
	assert.Empty(t, left)
}
