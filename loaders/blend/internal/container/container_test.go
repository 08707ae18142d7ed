package container_test

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders/blend/internal/blendtest"
	"github.com/quarry/quarry/loaders/blend/internal/container"
)

var compressions = map[string]func([]byte) []byte{
	"plain": slices.Clone[[]byte],
	"gzip": func(data []byte) []byte {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, _ = w.Write(data) // a buffer takes every write
		w.Close()
		return b.Bytes()
	},
	"Zstandard": func(data []byte) []byte { // in frames and with a table to skip, as Blender has it
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17))
		return append(w.EncodeAll(data[20:], w.EncodeAll(data[:20], nil)), "\x5e\x2a\x4d\x18\x02\x00\x00\x00ab"...)
	},
}

func sample(header string) *blendtest.File {
	return blendtest.New(header, "//../kit.blend").Link("/far/away.blend", []byte("packed"))
}

func rewritten(t *testing.T, f *container.File, paths ...string) []byte {
	t.Helper()
	var b bytes.Buffer
	require.NoError(t, f.Write(&b, paths))
	return b.Bytes()
}

func TestEveryFormGetsItsNewPaths(t *testing.T) {
	for _, header := range blendtest.Headers {
		for name, compress := range compressions {
			data := compress(sample(header).Bytes())
			f, err := container.Read(data, asset.Limits{})
			require.NoError(t, err, header, name)
			require.Len(t, f.Libraries, 2)
			assert.Equal(t, "//../kit.blend", f.Libraries[0].Path)
			assert.Nil(t, f.Libraries[0].Packed)
			assert.Equal(t, "/far/away.blend", f.Libraries[1].Path)
			assert.Equal(t, "packed", string(f.Libraries[1].Packed))
			assert.Equal(t, blendtest.New(header, "/a", "/b").Bytes(), rewritten(t, f, "/a", "/b"), header, name)
			assert.Equal(t, compress(sample(header).Bytes()), data, "the input is left as it was")
		}
	}
}

func TestWhatFollowsTheEndIsLeftOut(t *testing.T) {
	const header = "BLENDER-v304"
	whole := blendtest.New(header).Bytes()
	f, err := container.Read(slices.Concat(whole, sample(header).Bytes()[len(header):]), asset.Limits{})
	require.NoError(t, err)
	assert.Equal(t, whole, rewritten(t, f))
}

func TestAPathMustFit(t *testing.T) {
	f, err := container.Read(blendtest.New("BLENDER_v249", "a").Bytes(), asset.Limits{})
	require.NoError(t, err)
	longest := strings.Repeat("x", blendtest.PathSize-1)
	assert.Contains(t, string(rewritten(t, f, longest)), longest+"\x00")
	assert.ErrorContains(t, f.Write(new(bytes.Buffer), []string{longest + "x"}), "room for a library's path of 239 bytes")
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, header := range blendtest.Headers {
		whole := sample(header).Bytes()
		for n := range bytes.LastIndex(whole, []byte("ENDB")) + len("ENDB") {
			_, err := container.Read(whole[:n], asset.Limits{})
			require.Error(t, err, "%s, cut to %d bytes", header, n)
		}
	}
	for _, name := range []string{"gzip", "Zstandard"} {
		const table = 10
		whole := compressions[name](sample("BLENDER-v304").Bytes())
		for n := range len(whole) - table {
			_, err := container.Read(whole[:n], asset.Limits{})
			require.Error(t, err, "%s, cut to %d bytes", name, n)
		}
	}
}

func TestEveryTruncationOfTheDNAIsRefused(t *testing.T) {
	f := sample("BLENDER-v304")
	dna := f.DNA()
	for n := range dna {
		cut := *f
		cut.Blocks = append(slices.Clone(f.Blocks), blendtest.Block{Code: "DNA1", Body: dna[:n]}, blendtest.Block{Code: "ENDB"})
		_, err := container.Read(cut.Bytes(), asset.Limits{})
		require.ErrorContains(t, err, "its DNA is malformed", n)
	}
}

func TestABombIsRefusedWithoutBeingHeld(t *testing.T) {
	const limit = 8 << 20
	for _, name := range []string{"gzip", "Zstandard"} {
		bomb := bytes.Repeat(compressions[name](make([]byte, 1<<20)), 1<<10)
		var err error
		allocated := testenv.Allocated(func() { _, err = container.Read(bomb, asset.Limits{Bytes: limit}) })
		var over *asset.LimitError
		require.ErrorAs(t, err, &over, name)
		assert.Equal(t, "Bytes", over.Limit)
		assert.Less(t, over.Got, int64(2*limit), "it stops there")
		assert.Less(t, allocated, int64(limit/2), name)
	}
}

func TestWhatBlenderCouldReadInAnotherWayIsRefused(t *testing.T) {
	const library, placeholder, packed = 1, 2, 4 // among the sample's blocks
	type file = *blendtest.File
	insert := func(at int, code string) func(file) {
		return func(f file) { f.Blocks = slices.Insert(f.Blocks, at, blendtest.Block{Code: code}) }
	}
	member := func(kind, i int, declarations ...string) func(file) {
		return func(f file) {
			f.Structs[kind].Members = slices.Replace(f.Structs[kind].Members, i, i+1, declarations...)
		}
	}
	declare := func(name string) func(file) {
		return func(f file) { f.Structs = append(f.Structs, blendtest.Struct{Name: name}) }
	}
	for name, c := range map[string]struct {
		change  func(file)
		message string
	}{
		"a later format":                   {func(f file) { f.Header = "BLENDER17-02v0600" }, "a later Blender"},
		"a library under another code":     {func(f file) { f.Blocks[library].Code = "OB" }, "follows no library"},
		"a block before a placeholder":     {insert(placeholder, "OB"), "follows no library"},
		"a code in the other byte order":   {insert(placeholder, "\x00\x00ID"), "follows no library"},
		"no DNA":                           {insert(placeholder, "ENDB"), "no DNA"},
		"a second DNA":                     {insert(library, "DNA1"), "DNA twice"},
		"a library of another struct":      {func(f file) { f.Blocks[library].Kind = blendtest.ID }, "something else"},
		"no library in the block":          {func(f file) { f.Blocks[library].Count = 0 }, "something else"},
		"a short library":                  {func(f file) { f.Blocks[library].Body = f.Blocks[library].Body[:40] }, "something else"},
		"a library with an object's name":  {func(f file) { copy(f.Blocks[library].Body[8:], "OB") }, "something else"},
		"a second struct of the name":      {declare("Library"), `"Library" twice`},
		"char as a struct":                 {declare("char"), "malformed"},
		"a struct that is mended too far":  {declare("ClothSimSettings"), "malformed"},
		"a wide char":                      {func(f file) { f.Sizes["char"] = 2 }, "malformed"},
		"pointers of two sizes":            {func(f file) { f.Sizes["ListBase"] = 8 }, "malformed"},
		"a size that is not the sum":       {func(f file) { f.Sizes["int"] = 8 }, "the struct ID"},
		"a second path of the name":        {member(blendtest.Library, 3, "char name[240]"), "the struct Library"},
		"a length that is read otherwise":  {member(blendtest.Library, 2, "char name[2x40]"), "the struct Library"},
		"a path of numbers":                {member(blendtest.Library, 2, "int name[60]"), "name and path"},
		"numbers before the path":          {member(blendtest.Library, 1, "int tot[2]"), "name and path"},
		"numbers before the name":          {member(blendtest.ID, 0, "int tot[2]"), "name and path"},
		"an ID that is called otherwise":   {member(blendtest.Library, 0, "ID other"), "name and path"},
		"more packed bytes than there are": {func(f file) { f.Blocks[packed].Body[0] = 200 }, "not whole"},
	} {
		f := sample("BLENDER-v304")
		c.change(f)
		_, err := container.Read(f.Bytes(), asset.Limits{})
		assert.ErrorContains(t, err, c.message, name)
	}
}

// FuzzRead holds that a copy has the new paths and nothing packed, and is its own copy.
func FuzzRead(f *testing.F) {
	for _, header := range blendtest.Headers {
		f.Add(sample(header).Bytes())
	}
	for _, compress := range compressions {
		f.Add(compress(sample("BLENDER-v304").Bytes()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := container.Read(data, asset.Limits{Bytes: 1 << 20})
		if err != nil {
			return
		}
		paths := slices.Repeat([]string{"/new"}, len(file.Libraries))
		var copied bytes.Buffer
		if err := file.Write(&copied, paths); err != nil {
			require.ErrorContains(t, err, "room for")
			return
		}
		again, err := container.Read(copied.Bytes(), asset.Limits{})
		require.NoError(t, err)
		require.Len(t, again.Libraries, len(paths))
		for _, l := range again.Libraries {
			require.Equal(t, "/new", l.Path)
			require.Nil(t, l.Packed)
		}
		require.Equal(t, copied.Bytes(), rewritten(t, again, paths...))
	})
}
