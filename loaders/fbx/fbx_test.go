package fbx_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/fbx"
)

func Example() {
	const file = `; FBX 7.4.0 project file
Objects: {
	Model: 1, "Model::Sail", "Mesh" { }
	Geometry: 2, "Geometry::", "Mesh" {
		Vertices: *9 { a: 0,0,0, 200,0,0, 0,350,0 }
		PolygonVertexIndex: *3 { a: 0,1,-3 }
	}
}
Connections: {
	C: "OO",1,0
	C: "OO",2,1
}`
	project := &loaders.Project{FS: fstest.MapFS{"boat.fbx": {Data: []byte(file)}}, Loaders: loaders.Set{fbx.Loader}}
	drafts, _, err := project.Load("boat.fbx")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(drafts[0].Name, drafts[0].Type)
	fmt.Println(drafts[1].Name, asset.MeshType.Record(drafts[1]).Bounds.Max)
	// Output:
	// boat.fbx Scene
	// boat.fbx#mesh/Sail {2 3.5 0}
}

func load(data []byte, limits asset.Limits) ([]*asset.Draft, error) {
	project := loadtest.Files{"a.fbx": data}.Project(fbx.Loader)
	project.Limits = limits
	drafts, _, err := project.Load("a.fbx")
	return drafts, err
}

var (
	narrow = encoding{version: 7400, order: binary.LittleEndian}
	wide   = encoding{version: 7700, order: binary.LittleEndian, deflated: true}
)

func TestEncodingsAgree(t *testing.T) {
	ascii := everything().bytes()
	want := open(t, loadtest.Files{"a.fbx": ascii}, "a.fbx")
	assert.Empty(t, want.Warnings)
	var names []string
	for _, d := range want.Drafts {
		names = append(names, strings.TrimPrefix(d.Name, "a.fbx#"))
	}
	assert.ElementsMatch(t, []string{
		"a.fbx", "texture/skin", "material/Skin", "camera/Bone", "light/Bone", `mesh/Body "é"`, `skin/Body "é"`, "animation/Wave",
	}, names)

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(ascii)
	require.NoError(t, err)
	for name, data := range map[string][]byte{
		"32-bit":          narrow.encode(t, ascii),
		"64-bit deflated": wide.encode(t, ascii),
		"big-endian":      encoding{version: 7100, order: binary.BigEndian, deflated: true}.encode(t, ascii),
		"CRLF and a mark": append([]byte("\ufeff"), bytes.ReplaceAll(ascii, []byte("\n"), []byte(" ; note\r\n\t"))...),
		"Windows-1252":    bytes.ReplaceAll(ascii, []byte("é"), []byte("\xe9")),
		"UTF-16":          utf16,
	} {
		got, err := load(data, asset.Limits{})
		require.NoError(t, err, name)
		assert.Equal(t, want.Drafts, got, name)
		assert.Equal(t, name != "UTF-16", fbx.Loader.Sniff(data[:loaders.SniffLength]), name)
	}
	assert.False(t, fbx.Loader.Sniff([]byte("; a scene\n(scene)")))
}

func TestVersion6100IsRefused(t *testing.T) {
	for _, data := range []string{
		"Kaydara FBX Binary  \x00\x1a\x00\xd4\x17\x00\x00",
		"; FBX 6.1.0 project file\nObjects: { Key: 1,U,s,0,0,n,2$ }",
		"FBXHeaderExtension: { FBXVersion: 6100 }",
	} {
		_, err := load([]byte(data), asset.Limits{})
		assert.ErrorContains(t, err, "a.fbx: FBX version 6100 is not supported: export the file again as FBX 7")
	}
}

func TestEveryTruncationFails(t *testing.T) {
	d := &document{}
	d.quads(d.model(0, "A", prop("Lcl Translation", 1, 2.5, 3)))
	ascii := d.bytes()
	const wideNull, narrowNull = 25, 13
	for _, c := range []struct {
		data  []byte
		whole int // the one shorter length that lacks only the final null record
	}{{ascii, 0}, {narrow.encode(t, ascii), narrowNull}, {wide.encode(t, ascii), wideNull}} {
		for length := range len(c.data) {
			_, err := load(c.data[:length], asset.Limits{})
			require.Equal(t, length == len(c.data)-c.whole, err == nil, "%d of %d bytes: %v", length, len(c.data), err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	good := string(everything().bytes())
	for _, c := range []struct{ old, new, want string }{
		{"a: 0,1,2,-4", "a: 0,1,9,-4", `a.fbx:\d+: Geometry: "": corner 2 uses vertex 9 of 6`},
		{"a: 0,0,0,1,0,0,1", "a: 0,-1.#IND,0,1,0,0,1", `a position is not a finite number`},
		{"a: 0,0,0,1,0,0,1", "a: 0,0x,0,1,0,0,1", `a.fbx:\d+: Vertices: "0x" is not a number`},
		{"Vertices: *18", "Vertices: *19", `ends after 18 of its 19 numbers`},
		{"Vertices: *18", "Vertices: *17", `does not end after its 17 numbers`},
		{"Vertices: *18", "Vertices: *4000000000", `exceeds the Bytes limit`},
		{"Weights: *2 { a: 1,", "Weights: *1 { a: ", `1 weights for 2 vertices`},
		{"Transform:", "Other:", `its Transform is not 16 finite numbers`},
		{"KeyTime: *2 { a: 0,", "KeyTime: *2 { a: 9e10,", `key 1 comes before key 0`},
		{`C: "OO",1,0`, `C: "OO",1,2`, `"Bone": its ancestors form a cycle`},
		{`"UnitScaleFactor", "", "", "A", 100`, `"UnitScaleFactor", "", "", "A", 0`, `UnitScaleFactor is 0`},
		{`"UnitScaleFactor", "", "", "A", 100`, `"UpAxis", "", "", "A", 0`, `UpAxis is 0, but the three axes`},
		{good, "solid cube", `not an FBX file`},
	} {
		require.Contains(t, good, c.old)
		_, err := load([]byte(strings.Replace(good, c.old, c.new, 1)), asset.Limits{})
		require.Error(t, err, c.want)
		assert.Regexp(t, c.want, err.Error())
	}
}

func TestDamagedArrays(t *testing.T) {
	good := wide.encode(t, everything().bytes())
	head := bytes.Index(good, []byte("Verticesl")) + len("Verticesl")
	end := head + 12 + int(binary.LittleEndian.Uint32(good[head+8:]))
	for _, c := range []struct {
		at    int
		value uint32
		want  string
	}{
		{head, 1 << 31, "exceeds the Bytes limit"},
		{head, 1 << 24, "bytes cannot hold an array of 16777216"},
		{head, 19, "the deflated array of 19 is damaged"},
		{head, 17, "it holds more than that"},
		{head + 4, 2, "unknown array encoding 2"},
		{head + 8, 1 << 30, "cut short or damaged"},
		{end - 4, 0, "invalid checksum"},
	} {
		data := bytes.Clone(good)
		binary.LittleEndian.PutUint32(data[c.at:], c.value)
		_, err := load(data, asset.Limits{})
		require.Error(t, err, c.want)
		assert.Regexp(t, `^a.fbx: offset \d+: Vertices: .*`+c.want, err.Error())
	}
}

// BenchmarkLoad reads a grid of 40,000 quads with normals and UVs.
func BenchmarkLoad(b *testing.B) {
	const side = 201
	var vertices, uvs, corners []float64
	for i := range side * side {
		x, y := float64(i%side), float64(i/side)
		vertices, uvs = append(vertices, x/7, y/7, float64(i%13)/100), append(uvs, x/side, y/side)
		if x < side-1 && y < side-1 {
			corners = append(corners, float64(i), float64(i+1), float64(i+side+1), float64(^(i + side)))
		}
	}
	d := &document{}
	d.add(d.model(0, "Grid"), "Geometry", "", "Mesh", array("Vertices", vertices...), array("PolygonVertexIndex", corners...),
		layer("Normal: 0", "ByVertice", "Direct", array("Normals", vertices...)), layer("UV: 0", "ByVertice", "Direct", array("UV", uvs...)))
	for name, data := range map[string][]byte{"ascii": d.bytes(), "binary": wide.encode(b, d.bytes())} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				_, err := load(data, asset.Limits{})
				require.NoError(b, err)
			}
		})
	}
}
