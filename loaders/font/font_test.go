package font

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/sfnt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
)

// collection returns a collection that lists one font twice.
func collection(font []byte) []byte {
	const header = "ttcf\x00\x01\x00\x00\x00\x00\x00\x02\x00\x00\x00\x14\x00\x00\x00\x14"
	file := append([]byte(header), font...)
	for entry := range slices.Chunk(file[len(header)+headerSize:][:be.Uint16(font[4:])*entrySize], entrySize) {
		be.PutUint32(entry[8:], be.Uint32(entry[8:])+uint32(len(header)))
	}
	return file
}

// bare is a font with nothing but a count of seven glyphs.
var bare = []byte("OTTO\x00\x01\x00\x10\x00\x00\x00\x00" + "maxp....\x00\x00\x00\x1c\x00\x00\x00\x06" + "\x00\x00\x50\x00\x00\x07")

func TestFacts(t *testing.T) {
	face, err := sfnt.Parse(gomonobold.TTF)
	require.NoError(t, err)
	files := loadtest.Files{"a.TTF": gomonobold.TTF, "b.ttc": collection(gomonobold.TTF), "no extension": gomonobold.TTF}
	for name, file := range files {
		loaded := loadtest.Load(t, files.Project(Loader), name)
		d := loaded.Named(t, name)
		font := asset.FontType.Record(d)
		assert.Empty(t, loaded.Warnings)
		assert.Equal(t, "Go Mono", font.Family.Text(d.Tables))
		assert.Equal(t, "Bold", font.Style.Text(d.Tables))
		assert.EqualValues(t, face.NumGlyphs(), font.Glyphs)
		assert.True(t, bytes.Equal(file, font.Data.In(d.Parts)))
	}
}

func TestFontThatSfntRefuses(t *testing.T) {
	loaded := loadtest.Load(t, loadtest.Files{"a.otf": bare}.Project(Loader), "a.otf")
	assert.EqualValues(t, 7, asset.FontType.Record(loaded.Drafts[0]).Glyphs)
	assert.ErrorContains(t, loaded.Warnings[0], "kept without its family and style")
}

func TestFontThatSfntPanicsOn(t *testing.T) {
	// The first table becomes a GPOS whose script asks for a feature from an empty list.
	file := bytes.Clone(gomonobold.TTF)
	copy(file[headerSize:], "GPOS")
	copy(file[be.Uint32(file[headerSize+8:]):], "\x00\x01\x00\x00\x00\x0a\x00\x1e\x00\x00"+
		"\x00\x01latn\x00\x08"+"\x00\x04\x00\x00"+"\x00\x00\xff\xff\x00\x01\x00\x00"+"\x00\x00")
	loaded := loadtest.Load(t, loadtest.Files{"a.ttf": file}.Project(Loader), "a.ttf")
	require.Len(t, loaded.Warnings, 1)
	assert.ErrorContains(t, loaded.Warnings[0], "a table is damaged")
}

func TestOtherFiles(t *testing.T) {
	for _, other := range []string{"", "true", "true, false, true, false, true, false", "\x00\x01\x00\x00" + string(make([]byte, 99))} {
		assert.False(t, Loader.Sniff([]byte(other)), "%q", other)
	}
	_, _, err := loadtest.Files{"a.ttf": []byte("wOF2 is for the web")}.Project(Loader).Load("a.ttf")
	assert.EqualError(t, err, `a.ttf: offset 0: not a TrueType or OpenType font: it starts with "wOF2"`)
}

func TestEveryTruncation(t *testing.T) {
	const padding = 3
	for _, file := range [][]byte{bare, collection(bare), gomonobold.TTF[:len(gomonobold.TTF)-padding]} {
		for size := range file {
			if _, err := readTables(file[:size:size]); err == nil {
				t.Fatalf("cut to %d of %d bytes, it is accepted", size, len(file))
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(bare)
	f.Add(collection(bare))
	f.Add(gomonobold.TTF)
	registry := asset.NewRegistry()
	f.Fuzz(func(t *testing.T, file []byte) {
		Loader.Sniff(file)
		if drafts, err := load(&loaders.Source{Data: file}); err == nil {
			require.NoError(t, registry.Check(drafts[0]))
		}
	})
}
