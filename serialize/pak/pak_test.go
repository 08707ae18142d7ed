package pak

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/testenv"
)

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func data(name string, content []byte) *asset.Draft {
	d, record := asset.DataType.New()
	record.Bytes = d.AddPart(content)
	return d.As(asset.Named(name))
}

// small uses every table of the format.
func small() []*asset.Draft {
	notes := data("Docs/Straße.txt", bytes.Repeat([]byte("quarry "), 40))
	notes.Props = asset.Props{}.With("on", true).With("n", int64(-3)).With("x", 0.5).With("by", "é").With("v", []float64{1, 2})
	notes.Deps = []asset.Dep{{}, asset.Named("elsewhere.png")}
	return []*asset.Draft{
		notes, data("docs/empty", nil), data("docs.bin", noise(70)),
		asset.NewRegistry().Named("Mesh").Placeholder(true).As(asset.Named("Box.glb#mesh/Top")),
	}
}

// large adds a part of several blocks, one of which does not shrink, and a page-aligned one.
func large() []*asset.Draft {
	blocks := slices.Concat(bytes.Repeat([]byte("abcdefgh"), blockSize/8), noise(blockSize), make([]byte, 999))
	return append(small(), data("blocks", blocks), data("noise", noise(pageAlignAbove)))
}

// memory is a file in memory.
type memory []byte

func (m *memory) WriteAt(p []byte, at int64) (int, error) {
	*m = append(*m, make([]byte, max(int(at)+len(p)-len(*m), 0))...)
	return copy((*m)[at:], p), nil
}

var (
	someBase    = Base{Hash{1, 2, 3}, "base.pak"}
	someRemoved = []handle.ID{{9}, {4}, {9}}
)

// patch returns the bytes of a patch that holds the drafts.
func patch(t testing.TB, codec Codec, drafts ...*asset.Draft) []byte {
	t.Helper()
	var file memory
	w := NewWriter(&file)
	w.SetBase(someBase, someRemoved)
	for _, d := range drafts {
		require.NoError(t, w.Add(Encode(d, codec)))
	}
	w.SetMain(drafts[0].ID)
	require.NoError(t, w.Close())
	return file
}

func read(file []byte) (*Reader, error) {
	return NewReader(bytes.NewReader(file), int64(len(file)), "game.pak", Options{})
}

func mustRead(t testing.TB, file []byte) *Reader {
	t.Helper()
	r, err := read(file)
	require.NoError(t, err)
	return r
}

func TestRoundTrip(t *testing.T) {
	for _, codec := range []Codec{Raw, LZ4} {
		path, drafts := filepath.Join(t.TempDir(), "game.pak"), large()
		require.NoError(t, WriteFile(path, codec, drafts...))
		r, err := Open(path, Options{})
		require.NoError(t, err)
		require.NoError(t, r.Verify(asset.NewRegistry()))
		require.Equal(t, len(drafts), r.Len())
		for _, want := range drafts {
			e, found := r.FindID(want.ID)
			require.True(t, found)
			got, err := e.Draft()
			require.NoError(t, err)
			require.Equal(t, describe(want), describe(got))
		}
		main, _ := r.Main()
		require.NoError(t, errors.Join(r.Close(), r.Close()))
		require.Equal(t, drafts[0].Dep(), main.Dep(), "the index outlives the file")
	}
}

// describe returns a draft as read_pak.py prints it.
func describe(d *asset.Draft) map[string]any {
	props, deps, parts := map[string]any{}, [][]string{}, []string{}
	for _, p := range d.Props {
		props[p.Name] = p.Value
	}
	for _, dep := range d.Deps {
		deps = append(deps, []string{dep.ID.String(), dep.Name})
	}
	for _, p := range d.Parts {
		parts = append(parts, fmt.Sprintf("%x", sha256.Sum256(p)))
	}
	return map[string]any{
		"id": d.ID, "name": d.Name, "type": d.Type, "record": hex.EncodeToString(d.Record),
		"tables": hex.EncodeToString(d.Tables), "props": props, "deps": deps, "parts": parts,
	}
}

// The script also checks the CRCs, hashes and alignment, and that every other byte is zero.
func TestPythonReadsTheDocumentedLayout(t *testing.T) {
	python, drafts, assets := testenv.Tool(t, "python3"), large(), map[string]any{}
	for _, d := range drafts {
		assets[d.Name] = describe(d)
	}
	want, err := json.Marshal(map[string]any{
		"main": drafts[0].Name, "base": []string{someBase.Hash.String(), someBase.Name},
		"removed": fmt.Sprintf("04%030d09%030d", 0, 0), "assets": assets,
	})
	require.NoError(t, err)
	for _, codec := range []Codec{Raw, LZ4} {
		path := filepath.Join(t.TempDir(), "game.pak")
		require.NoError(t, os.WriteFile(path, patch(t, codec, drafts...), 0o666))
		got, err := exec.Command(python, "testdata/read_pak.py", path).CombinedOutput()
		require.NoError(t, err, "%s", got)
		require.JSONEq(t, string(want), string(got))
	}
}

// testdata/version1.pak must stay readable, and as long as the version is 1, the writer must reproduce it.
func TestVersion1(t *testing.T) {
	fixture, err := os.ReadFile("testdata/version1.pak")
	require.NoError(t, err)
	require.NoError(t, mustRead(t, fixture).Verify(asset.NewRegistry()))
	require.Equal(t, fixture, patch(t, Raw, small()[:3]...))
}

func TestDeterminism(t *testing.T) {
	drafts := large()
	file := patch(t, LZ4, drafts...)
	drafts[0].Record[0] = 7 // a back link
	require.True(t, bytes.Equal(file, patch(t, LZ4, drafts...)))
	slices.Reverse(drafts)
	require.Equal(t, mustRead(t, file).Hash(), mustRead(t, patch(t, Raw, drafts...)).Hash())
	drafts[0].Parts[0][5]++
	require.NotEqual(t, mustRead(t, file).Hash(), mustRead(t, patch(t, Raw, drafts...)).Hash())
}

func TestIdenticalDataIsStoredOnce(t *testing.T) {
	content := noise(10_000)
	file := patch(t, Raw, data("a", content), data("b", slices.Clone(content)), data("a", content))
	require.Equal(t, 1, bytes.Count(file, content))
	entries := slices.Collect(mustRead(t, file).Entries(""))
	require.Len(t, entries, 2)
	require.Equal(t, entries[0].Parts(), entries[1].Parts())
	require.Equal(t, entries[0].Hash(), entries[1].Hash())
}

func TestLookups(t *testing.T) {
	r := mustRead(t, patch(t, Raw, small()...))
	for name, want := range map[string]bool{`DOCS\STRASSE.TXT`: true, "box.GLB#mesh/Top": true, "Box.glb#mesh/top": false, "docs": false, "": false, "zz": false} {
		_, found := r.Find(name)
		require.Equal(t, want, found, name)
	}
	var inDocs []string
	for e := range r.Entries("DOCS/") {
		inDocs = append(inDocs, e.Dep().Name)
	}
	require.Equal(t, []string{"docs/empty", "Docs/Straße.txt"}, inDocs)
	require.True(t, r.Removes(handle.ID{4}))
	require.False(t, r.Removes(handle.ID{5}))
}

func TestEmptyPak(t *testing.T) {
	var file memory
	require.NoError(t, NewWriter(&file).Close())
	r := mustRead(t, file)
	require.NoError(t, r.Verify(asset.NewRegistry()))
	_, hasMain := r.Main()
	_, isPatch := r.Base()
	require.False(t, hasMain || isPatch || r.Len() > 0)
}

func TestWriterRefuses(t *testing.T) {
	w := NewWriter(new(memory))
	require.NoError(t, w.Add(Encode(data("a.bin", []byte{1}), Raw)))
	odd := data("odd", nil)
	odd.Props = asset.Props{{Name: "n", Value: 1}}
	hollow := Encode(data("hollow", []byte{3}), Raw)
	hollow.Stored[0] = nil
	for want, e := range map[string]*Encoded{
		"a.bin and A.BIN are different assets": Encode(data("A.BIN", []byte{2}), Raw),
		"a.bin and b share the ID":             Encode(data("b", nil).As(asset.Dep{ID: asset.Named("a.bin").ID, Name: "b"}), Raw),
		"needs a name":                         Encode(asset.DataType.Draft(asset.Data{}), Raw),
		`odd: property "n" is a int`:           Encode(odd, Raw),
		"a record cannot have 0 bytes":         Encode(&asset.Draft{Name: "x", Type: "X"}, Raw),
		"hollow: a part has 0 of its 1 bytes":  hollow,
	} {
		require.ErrorContains(t, w.Add(e), want, want)
	}
}

// fullDisk takes no byte beyond its size.
type fullDisk int64

var errFull = errors.New("no space left")

func (d fullDisk) WriteAt(p []byte, at int64) (int, error) {
	if at+int64(len(p)) > int64(d) {
		return 0, errFull
	}
	return len(p), nil
}

func TestFullDiskIsReported(t *testing.T) {
	size := len(patch(t, Raw, large()...))
	for _, room := range []int{0, size / 2, size - 100} {
		w := NewWriter(fullDisk(room))
		for _, d := range large() {
			_ = w.Add(Encode(d, Raw)) // Close must report it even so
		}
		require.ErrorIs(t, w.Close(), errFull)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.pak")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o666))
	require.Error(t, WriteFile(path, Raw, append(large(), data("NOISE", nil))...))
	kept, _ := os.ReadFile(path)
	require.Equal(t, "old", string(kept))
	files, _ := os.ReadDir(filepath.Dir(path))
	require.Len(t, files, 1)
}

func TestOpeningAllocatesNothingPerAsset(t *testing.T) {
	allocations := func(assets int) float64 {
		var drafts []*asset.Draft
		for i := range assets {
			drafts = append(drafts, data(fmt.Sprint("a/", i), []byte{byte(i)}))
			drafts[i].AddDep(drafts[i/2].Dep())
		}
		file := patch(t, Raw, drafts...)
		return testing.AllocsPerRun(20, func() { mustRead(t, file) })
	}
	require.Equal(t, allocations(1), allocations(2000))
}
