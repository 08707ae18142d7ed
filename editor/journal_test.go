package editor_test

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/editor/internal/journal"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/simd"
)

var journaled = []string{
	"room.scene", room, "a.material", rough(0), "tri.obj", triangle,
	"outer.scene", `(scene (transform "in" (prefab "room.scene" (at "rug" (position 9 0 0)))) (transform "bulb" (light spot)) (transform "old"))`,
}

// editEveryField makes the edits that the journals in testdata hold.
func (t tool) editEveryField() {
	s, a := t.scene("outer.scene"), t.file("a.material")
	t.do("one", func(tx *editor.Tx) {
		tx.Change(a, setRoughness(0.5))
		tx.Add(s, 0, editor.Node{
			Name: "new", Flags: asset.Hidden,
			Assets: []editor.Attachment{{Attachment: asset.Attachment{
				Asset: asset.Named("tri.obj#mesh/Sail"), Materials: []asset.MaterialOverride{{Submesh: 1, Material: asset.Named("a.material")}},
			}}},
			Details: &asset.Details{Tags: []string{"tag"}, Props: asset.Props{
				{Name: "count", Value: int64(4)}, {Name: "path", Value: []float64{1, 2}}, {Name: "word", Value: "w"},
			}},
		})
	})
	t.do("two", func(tx *editor.Tx) {
		tx.Change(a, setRoughness(0.125))
		tx.SetLocal(s, t.key(s, "in//rug"), simd.At(8, 7, 6))
		tx.Update(s, t.key(s, "bulb"), func(n *editor.Node) { asset.LightType.Record(n.Assets[0].Inline).Intensity = 5 })
		tx.Reparent(s, t.key(s, "bulb"), t.key(s, "new"), 0)
		tx.Delete(s, t.key(s, "old"))
	})
}

func pinnedJournals(t testing.TB) (journals [][]byte) {
	for _, name := range []string{"material", "scene"} {
		data, err := os.ReadFile(filepath.Join("testdata", name+"-v1.journal"))
		require.NoError(t, err)
		journals = append(journals, data)
	}
	return journals
}

// abandon leaves journals for the project, as an editor that has crashed does.
func (p project) abandon(journals ...[]byte) {
	p.Setenv("QUARRY_HOME", p.TempDir())
	left, err := document.Open(document.Base{Files: document.Files{{Path: "any"}}}, nil)
	require.NoError(p, err)
	left.(*document.File).SetBytes([]byte("edited"))
	j := journal.New(p.root)
	require.NoError(p, j.Note(left, document.Change{}))
	paths, err := filepath.Glob(filepath.Join(os.Getenv("QUARRY_HOME"), "journals", "*", "*", "*.journal"))
	require.NoError(p, err)
	for i, data := range journals {
		require.NoError(p, os.WriteFile(filepath.Join(filepath.Dir(paths[0]), string(rune('a'+i))+".journal"), data, 0o600))
	}
	require.NoError(p, j.Forget("any"))
	j.Close()
}

func TestJournalsOfVersion1AreRecovered(t *testing.T) {
	want := newTool(t, journaled...)
	want.editEveryField()
	want.save()

	p := newProject(t, journaled...)
	p.abandon(pinnedJournals(t)...)
	e := p.mount(editor.Options{Poll: never})
	_, err := e.Recover()
	require.NoError(t, err)
	e.save()
	for _, name := range []string{"a.material", "outer.scene"} {
		assert.Equal(t, want.read(name), e.read(name))
	}
}

const journalHeader = "QUARRYJL\x01\x00\x00\x00"

// journalOf returns a journal of one entry.
func journalOf(t testing.TB, base document.Base, changes ...document.Change) []byte {
	var stream bytes.Buffer
	encoder := gob.NewEncoder(&stream)
	require.NoError(t, encoder.Encode(base))
	for _, c := range changes {
		require.NoError(t, encoder.Encode(c))
	}
	return withChecksums(slices.Concat([]byte(journalHeader), bytes.Repeat([]byte{0xff}, 8), stream.Bytes()))
}

// withChecksums mends a journal's entries, and cuts the last one's length to what there is.
func withChecksums(data []byte) []byte {
	data = slices.Clone(data)
	for rest := data[min(len(data), len(journalHeader)):]; len(rest) >= 8; {
		size := min(binary.LittleEndian.Uint32(rest), uint32(len(rest)-8))
		binary.LittleEndian.PutUint32(rest, size)
		binary.LittleEndian.PutUint32(rest[4:], crc32.ChecksumIEEE(rest[8:][:size]))
		rest = rest[8+size:]
	}
	return data
}

// badJournals has each by what the refusal says.
func badJournals(t testing.TB) map[string][]byte {
	file := func(path string) document.Base {
		return document.Base{Files: document.Files{{Path: path, Data: []byte("a")}}}
	}
	scene := func(text string, overrides ...asset.Key) document.Base {
		return document.Base{Files: document.Files{{Path: "outer.scene", Data: []byte(text)}}, IsScene: true, Overrides: overrides}
	}
	splice := func(offset int) document.Change {
		return document.Change{Splices: []document.Splice{{Offset: offset, After: []byte("b")}}}
	}
	loop := &document.Record{Node: document.Node{Local: simd.Identity()}, Next: 7}
	return map[string][]byte{
		"its header is missing":                   {},
		"version 2, and this program reads 1":     []byte("QUARRYJL\x02\x00\x00\x00"),
		"which file it is of":                     []byte(journalHeader + "\xff\xff\xff\xff\x00\x00\x00\x00"),
		"../outside/secret.lua is not within the": journalOf(t, file("../outside/secret.lua"), splice(0)),
		"/new.lua is not within the project":      journalOf(t, file("/new.lua"), splice(0)),
		"does not fit the bytes at 2":             journalOf(t, file("a.lua"), splice(2)),
		"outer.scene: its nodes do not form one":  journalOf(t, scene(`(scene (transform "a" (key 7)))`), document.Change{Records: []document.RecordChange{{Key: 7, After: loop}}}),
		"do not form one tree":                    journalOf(t, scene(journaled[len(journaled)-1], 0)),
	}
}

func TestABadJournalIsRefusedAndKept(t *testing.T) {
	for says, data := range badJournals(t) {
		p := newProject(t, journaled...)
		p.abandon(data)
		e := p.mount(editor.Options{Poll: never})
		recovered, err := e.Recover()
		assert.ErrorContains(t, err, says)
		assert.Empty(t, recovered, says)
		assert.True(t, e.Recoverable(), says)
	}
}

func TestADamagedEntryEndsAJournal(t *testing.T) {
	data := pinnedJournals(t)[0]
	whole, err := journal.Parse(data)
	require.NoError(t, err)
	for i := len(journalHeader); i < len(data); i++ {
		changed := slices.Clone(data)
		changed[i] ^= 0x10
		for _, damaged := range [][]byte{changed, data[:i]} {
			if edits, err := journal.Parse(damaged); err == nil {
				require.Equal(t, journal.Edits{Base: whole.Base, Changes: whole.Changes[:1]}, edits, i)
			}
		}
	}
}

// oddNodes are rows that no text makes.
func oddNodes() (nodes []document.Node) {
	for _, kind := range []asset.NodeKind{asset.PrefabNode, asset.OverrideNode, 99} {
		nodes = append(nodes, document.Node{Kind: kind, Flags: math.MaxUint16})
	}
	for _, name := range []string{"Light", "Camera", "Collider", "Scene"} {
		for _, record := range [][]byte{nil, bytes.Repeat([]byte{0xff}, 200)} {
			nodes = append(nodes, document.Node{Assets: []document.Attachment{{Inline: &asset.Draft{Type: name, Version: 1, Record: record}}}})
		}
	}
	return nodes
}

// FuzzJournal recovers a journal, and undoes, redoes and saves what it holds.
func FuzzJournal(f *testing.F) {
	for _, data := range pinnedJournals(f) {
		f.Add(data)
	}
	for _, data := range badJournals(f) {
		f.Add(data)
	}
	for _, path := range []string{"door/secret.lua", "door/new/a.lua", "window.lua"} {
		f.Add(journalOf(f, document.Base{Files: document.Files{{Path: path, Data: []byte(secret)}}},
			document.Change{Splices: []document.Splice{{Before: []byte(secret), After: []byte("b")}}}))
	}
	for _, n := range oddNodes() {
		n.Local = simd.Identity()
		base := document.Base{Files: document.Files{{Path: "outer.scene", Data: []byte(`(scene (transform "a" (key 7)))`)}}, IsScene: true}
		f.Add(journalOf(f, base, document.Change{Records: []document.RecordChange{{Key: 7, After: &document.Record{Node: n}}}}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = journal.Parse(data)
		data = withChecksums(data)
		var err error
		require.Less(t, testenv.Allocated(func() { _, err = journal.Parse(data) }), int64(64<<20+1000*len(data)))
		if err != nil {
			return
		}
		p := newFencedProject(t, journaled...)
		p.abandon(data)
		e := p.mount(editor.Options{Poll: never})
		e.spawn("outer.scene")
		if recovered, _ := e.Recover(); len(recovered) == 0 {
			require.Empty(t, e.Divergent())
			return
		}
		e.update()
		if _, err := e.Undo(); err == nil {
			require.Empty(t, e.Divergent())
			_, _ = e.Redo()
		}
		if _, err := e.ForceSave(); err == nil {
			require.Empty(t, e.Divergent())
		}
		e.reload()
		p.expectOutsideUntouched()
	})
}
