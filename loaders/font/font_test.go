package font

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/sfnt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/testenv"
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

func words(values ...int) (s string) {
	for _, v := range values {
		s += string(be.AppendUint16(nil, uint16(v)))
	}
	return s
}

// withTable returns a font of seven glyphs that has one more table.
func withTable(tag, table string) []byte {
	return []byte("OTTO" + words(2, 32, 1, 0) + "maxp...." + words(0, 44, 0, 6) + tag + "...." + words(0, 50, 0, len(table)) + words(0, 0x5000, 7) + table)
}

type nameRecord struct {
	platform, encoding, language, id int
	text                             string
}

func named(records ...nameRecord) []byte {
	table, texts := words(0, len(records), namesHeaderSize+nameRecordSize*len(records)), ""
	for _, r := range records {
		table, texts = table+words(r.platform, r.encoding, r.language, r.id, len(r.text), len(texts)), texts+r.text
	}
	return withTable("name", table+texts)
}

var (
	macName      = nameRecord{1, 0, 0, familyName, "Caf\x8e"}
	japaneseName = nameRecord{3, 1, 0x411, familyName, words('明', '朝')}
	englishName  = nameRecord{3, 1, 0x409, familyName, words('M', 0xd83d, 0xdddd)}
)

func TestNames(t *testing.T) {
	for want, file := range map[string][]byte{
		"Café": named(macName, englishName),
		"M🗝":   named(japaneseName, englishName),
		"明朝":   named(nameRecord{1, 1, 11, familyName, "\x96\xbe"}, japaneseName),
		"T":    named(englishName, nameRecord{0, 3, 0, typographicFamilyName, words('T')}),
	} {
		loaded := loadtest.Load(t, loadtest.Files{"a.otf": file}.Project(Loader), "a.otf")
		assert.Equal(t, want, asset.FontType.Record(loaded.Drafts[0]).Family.Text(loaded.Drafts[0].Tables))
		assert.Empty(t, loaded.Warnings)
	}
}

func TestFontWithoutNames(t *testing.T) {
	for _, file := range [][]byte{bare, withTable("name", words(0, 9, 0)), withTable("name", words(0, 1, 18, 3, 1, 0x409, familyName, 4, 0, 'a'))} {
		loaded := loadtest.Load(t, loadtest.Files{"a.otf": file}.Project(Loader), "a.otf")
		assert.EqualValues(t, 7, asset.FontType.Record(loaded.Drafts[0]).Glyphs)
		assert.ErrorContains(t, loaded.Warnings[0], "kept without its family")
	}
}

// kerningBomb has 500 features that each name one lookup, of 500 subtables that are all the same one.
// A reader of kerning, such as package sfnt, makes a quarter of a million of them.
func kerningBomb() []byte {
	const n = 500
	scripts := words(1) + "latn" + words(8, 4, 0, 0, 0xffff, n) + strings.Repeat(words(0), n)
	features := words(1) + "kern" + words(8, 0, 1, 0)
	lookups := words(1, 4, 2, 0, n) + strings.Repeat(words(6+2*n), n) + words(1, 10, 0, 0, 0) + words(1, 100) + strings.Repeat(words(0), 100)
	table := words(1, 0, 10, 10+len(scripts), 10+len(scripts)+len(features)) + scripts + features + lookups
	file := slices.Concat(gomonobold.TTF, []byte(table))
	copy(file[headerSize:], "GPOS...."+words(len(gomonobold.TTF)>>16, len(gomonobold.TTF), 0, len(table)))
	return file
}

func TestTablesThatMultiplyCostLittle(t *testing.T) {
	sharing := func(fonts int) []byte {
		const tables = 1000
		return []byte("ttcf" + words(1, 0, 0, fonts) + strings.Repeat(words(0, headerSize+4*fonts), fonts) +
			"OTTO" + words(tables, 0, 0, 0) + strings.Repeat("maxp...."+words(0, 0, 0, 6), tables))
	}
	for _, file := range [][]byte{kerningBomb(), sharing(1024)} {
		var err error
		assert.Less(t, testenv.Allocated(func() { _, err = load(&loaders.Source{Data: file}) }), int64(1<<18))
		assert.NoError(t, err)
	}
	_, err := load(&loaders.Source{Data: sharing(1025)})
	assert.ErrorContains(t, err, "1025 fonts exceeds the limit of 1024")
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
	f.Add(named(japaneseName, macName, nameRecord{0, 3, 0, styleName, words('B')}))
	f.Add(collection(named(englishName)))
	registry := asset.NewRegistry()
	f.Fuzz(func(t *testing.T, file []byte) {
		var drafts []*asset.Draft
		var err error
		spent := testenv.Allocated(func() {
			Loader.Sniff(file)
			drafts, err = load(&loaders.Source{Data: file})
		})
		require.LessOrEqual(t, spent, int64(1<<18+64*len(file)))
		if err == nil {
			require.NoError(t, registry.Check(drafts[0]))
			require.True(t, utf8.ValidString(asset.FontType.Record(drafts[0]).Family.Text(drafts[0].Tables)))
		}
	})
}
