package obj_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders/obj"
	"github.com/quarry/quarry/simd"
)

const triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

func ExampleLoader() {
	project := loadtest.Files{
		"door.obj": []byte("mtllib door.mtl\no Door\n" + triangle + "usemtl Oak\nf 1 2 3\n"),
		"door.mtl": []byte("newmtl Oak\nKd 0.4 0.2 0.1\n"),
	}.Project(obj.Loader)
	drafts, _, _ := project.Load("door.obj")
	for _, d := range drafts {
		fmt.Println(d.Type, d.Name)
	}
	// Output:
	// Scene door.obj
	// Mesh door.obj#mesh/Door
	// Material door.obj#material/Oak
}

// load loads a.obj, with side files given as names and contents in turn.
func load(t testing.TB, text string, others ...string) loadtest.Loaded {
	t.Helper()
	files := loadtest.Files{"a.obj": []byte(text)}
	for i := 0; i < len(others); i += 2 {
		files[others[i]] = []byte(others[i+1])
	}
	return loadtest.Load(t, files.Project(obj.Loader), "a.obj")
}

func meshOf(t *testing.T, l loadtest.Loaded, name string) *asset.MeshData {
	t.Helper()
	m, err := asset.ReadMesh(l.Named(t, "a.obj#mesh/"+name))
	require.NoError(t, err)
	return m
}

func geometry(t *testing.T, text string) *asset.Geometry {
	t.Helper()
	return &meshOf(t, load(t, text), "default").Levels[0]
}

func TestConcaveFace(t *testing.T) {
	g := geometry(t, "v 4 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nv 0 0 0\nv 4 0 0\nf 1 2 3 4 5 6")
	var area float32
	for p, i := g.Positions(), g.Indices[0]; len(i) > 0; i = i[3:] {
		area += p[i[1]].Sub(p[i[0]]).Cross(p[i[2]].Sub(p[i[0]])).Length() / 2
	}
	assert.EqualValues(t, 6, area)
	assert.Len(t, g.Streams, 1)
}

func TestCorners(t *testing.T) {
	g := geometry(t, "f 1 2 3\n"+triangle+"vt 0.25 0.25\nvt 0.5\nvn 0 0 2\nf -3/-2/-1 2/2 -1//1\nv 9 9 9\nf 1/1/1 2/2/ 3/0/1")
	assert.Equal(t, [][]uint32{{0, 1, 2, 3, 4, 5, 3, 4, 5}}, g.Indices)
	assert.Equal(t, []simd.Vec3{{}, {X: 1}, {Y: 1}, {}, {X: 1}, {Y: 1}}, g.Positions())
	assert.Equal(t, []float32{0, 0, 0, 0, 0, 0, 0.25, 0.75, 0.5, 1, 0, 0}, g.Stream(asset.UV, 0).Values)
	assert.Equal(t, []float32{0, 0, 1, 0, 0, 0, 0, 0, 1}, g.Stream(asset.Normal, 0).Values[9:])
}

func TestLinesAndPoints(t *testing.T) {
	m := meshOf(t, load(t, triangle+"l 1 2 3\np 3 1\nf 1 2 3\nf 3 1\nl 2"), "default")
	assert.Equal(t, []asset.SubmeshData{{Topology: asset.Lines}, {Topology: asset.Points}, {Topology: asset.Triangles}}, m.Submeshes)
	assert.Equal(t, [][]uint32{{0, 1, 1, 2, 2, 0}, {2, 0, 1}, {0, 1, 2}}, m.Levels[0].Indices)
	assert.Equal(t, []asset.SubmeshData{{Topology: asset.Points}}, meshOf(t, load(t, triangle), "default").Submeshes)
}

func TestObjectsAndGroups(t *testing.T) {
	const face = "f 1 2 3\n"
	l := load(t, triangle+face+"o Cart\ng front wheel\n"+face+"g Empty\ng Body\n"+face+"g front wheel\n"+face+"o Horse\ng Horse\n"+face+"g Body\n"+face)
	scene, err := asset.ReadScene(l.Drafts[0])
	require.NoError(t, err)
	var rows []string
	for _, n := range scene.Nodes[1:] {
		row := scene.Nodes[n.Parent].Name + "/" + n.Name
		for _, a := range n.Assets {
			row += " " + a.Asset.Name
		}
		rows = append(rows, row)
	}
	assert.Equal(t, []string{
		"/default a.obj#mesh/default", "/Cart", "Cart/front wheel a.obj#mesh/front wheel", "Cart/Body a.obj#mesh/Body",
		"/Horse a.obj#mesh/Horse", "Horse/Body a.obj#mesh/Body.2",
	}, rows)
	assert.Equal(t, asset.KeyOf("node/Body.2"), scene.Nodes[6].Key)
	assert.Len(t, meshOf(t, l, "front wheel").Levels[0].Indices[0], 6)
}

func TestSmoothingGroups(t *testing.T) {
	const h = math.Sqrt2 / 2
	for between, want := range map[string][]float32{"": {0, h, h}, "g other\n": {0, h, h}, "s 2\n": {0, 0, 1}, "s off\n": {0, 0, 1}} {
		g := geometry(t, triangle+"v 0 0 5\ns 1\nf 1 2 3\n"+between+"f 2 1 4")
		assert.InDeltaSlice(t, want, g.Stream(asset.Normal, 0).Values[:3], 1e-6, between)
	}
	assert.Nil(t, geometry(t, triangle+"s 0\nf 1 2 3").Stream(asset.Normal, 0))
	assert.Equal(t, []float32{1, 0, 0, 0, 0, 1, 0, 0, 1}, geometry(t, triangle+"vn 1 0 0\ns 1\nf 1//1 2 3").Stream(asset.Normal, 0).Values)
}

func TestVertexColors(t *testing.T) {
	assert.Equal(t, []float32{1, 1, 1, 1, 1, 0, 0, 0.5}, geometry(t, "v 0 0 0\nv 1 0 0 1 0 0 0.5\nl 1 2").Stream(asset.Color, 0).Values)
	for level := 2; level < 256; level++ {
		x := float64(level) / 255
		want := math.Pow((x+0.055)/1.055, 2.4)
		if x <= 0.04045 {
			want = x / 12.92
		}
		for _, text := range []string{fmt.Sprint(level), fmt.Sprint(x)} {
			require.InEpsilon(t, want, geometry(t, "v 0 0 0 0 0 "+text+"\np 1").Stream(asset.Color, 0).Values[2], 1e-6, text)
		}
	}
}

const (
	sample = "mtllib é b.mtl\no Café #1\nv 0.5 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0.5\nvt 0.5 1\nvn 0 0 1\n" +
		"usemtl Chêne #25\ns 1\nf 1/1/1 2/1/1 3/1/1\nf 2 4 3\n"
	sampleLibrary = "newmtl Chêne #25\nKd 0.5 0.5 1\nNs 10\nmap_Kd -s 2 2 1 maps/é 2.png\n"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	encode := func(e encoding.Encoding) func(string) string {
		return func(s string) string {
			s, err := e.NewEncoder().String(s)
			require.NoError(t, err)
			return s
		}
	}
	want := load(t, sample, "é b.mtl", sampleLibrary, "maps/é 2.png", "")
	require.Len(t, want.Drafts[2].Deps, 1)
	for name, change := range map[string]func(string) string{
		"CRLF": replace("\n", "\r\n"), "CR": replace("\n", "\r"), "padding": replace("\n", " \t\n\n  "),
		"tabs": replace("v ", "v\t", "0 ", "0 \t ", "Kd ", "Kd\u00a0"), "case": replace("v ", "V ", "Kd", "KD", "b.mtl", "B.MTL"),
		"numbers": replace("0.5", "+.5e0"), "decimal commas": replace("0.5", "0,5"),
		"comments":     replace("\n", " # to C:\\\n#or D:\\\n"),
		"continuation": replace("2/1/1 ", "\\\n2/1/1\\ \r\n", "Kd ", "Kd \\\n"),
		"BOM":          encode(unicode.UTF8BOM), "Windows-1252": encode(charmap.Windows1252),
		"UTF-16": encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)), "bare UTF-16": encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
		"padded name":     replace("#25", "#25\x00\x00"),
		"no last newline": strings.TrimSpace, "DOS end": func(s string) string { return s + "\x1a\x00" },
	} {
		assert.Equal(t, want, load(t, change(sample), "é b.mtl", change(sampleLibrary), "maps/é 2.png", ""), name)
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "a.obj: the file is empty",
		"v 1 2":                           `a.obj:1: "v" needs at least 3 numbers, and has 2`,
		"v 1 2 3 4 5":                     "a.obj:1: a vertex has 5 numbers",
		"\r\n\r\nv 1 2 x":                 `a.obj:3: "x" is not a number`,
		"v 1, 2, 3":                       `a.obj:1: "1," is not a number`,
		"v 1 \\\n2 3\nv 1 2 1e39":         `a.obj:3: "1e39" is not a finite number`,
		"v 1 2 -1.#IND00":                 `a.obj:1: "-1.#IND00" is not a finite number`,
		triangle + "f 1 2 4\nf 1 2 3":     "a.obj:4: there is no vertex 4: the file has 3",
		triangle + "vt 0 0\nf 1/2 2 3":    "a.obj:5: there is no UV 2: the file has 1",
		triangle + "f 0 1 2":              "a.obj:4: the corner \"0\" names vertex 0, but vertices count from 1",
		triangle + "f -4 1 2":             "a.obj:4: vertex -4 reaches back beyond the 3 so far",
		triangle + "f 1 2 4294967297":     `a.obj:4: "4294967297" is not a corner`,
		triangle + "f 1 2 3/1/1/1":        `a.obj:4: "3/1/1/1" is not a corner`,
		triangle + "f":                    `a.obj:4: "f" needs the numbers of its vertices`,
		"<html>\n":                        `a.obj:1: "<html>" is not an OBJ statement`,
		"\x64\x86\x03\x00\x00\x00\x00abc": "a.obj: this is binary data",
	} {
		_, _, err := loadtest.Files{"a.obj": []byte(text)}.Project(obj.Loader).Load("a.obj")
		assert.ErrorContains(t, err, want)
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing": "the file has no geometry",
		triangle + "f 1 2 3\nsurf 0 1 0 1 1 2 3\nend":   "line 5: free-form curves and surfaces are left out",
		triangle + "f 1 2 3\nzz 1\nzz 2":                `line 5: the statement "zz" is not supported`,
		triangle + "vn -nan(ind) 0 0\nf 1//1 2//1 3//1": "line 4: normals and UVs that are not finite",
		triangle + "f 1/1 2/2 3/3":                      "line 4: a corner names a UV, but the file has none",
		triangle + "usemtl Oak\nf 1 2 3":                `no material library defines "Oak"`,
		triangle + "mtllib x y.mtl\nusemtl a\nf 1 2 3":  "line 4: a material library is left out: x y.mtl does not exist",
	} {
		warnings := load(t, text).Warnings
		require.Len(t, warnings, 1, text)
		assert.ErrorContains(t, warnings[0], want)
	}
}

func TestLimits(t *testing.T) {
	for _, limits := range []asset.Limits{{Nodes: 1}, {Bytes: 100}} {
		p := loadtest.Files{"a.obj": []byte(triangle + "f 1 2 3\ng b\nf 1 2 3")}.Project(obj.Loader)
		p.Limits = limits
		_, _, err := p.Load("a.obj")
		assert.ErrorAs(t, err, new(*asset.LimitError))
	}
}

func BenchmarkLoad(b *testing.B) {
	const side = 300
	var text []byte
	for i := range side * side {
		x, y := float64(i%side)/side, float64(i/side)/side
		text = fmt.Appendf(text, "v %f %f %f\nvt %f %f\nvn %f %f 1.0000\n", x, y, x*y, x, y, -y, -x)
		if i%side > 0 && i > side {
			text = fmt.Appendf(text, "f %[1]d/%[1]d/%[1]d %[2]d/%[2]d/%[2]d %[3]d/%[3]d/%[3]d %[4]d/%[4]d/%[4]d\n", i-side, i-side+1, i+1, i)
		}
	}
	p := loadtest.Files{"a.obj": text}.Project(obj.Loader)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _, err := p.Load("a.obj")
		require.NoError(b, err)
	}
}

func TestAFileThatEndsWithinAFace(t *testing.T) {
	const whole = triangle + "vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1"
	for cut := 1; cut <= len("/1/1 2/1/1 3/1/1"); cut++ {
		_, _, err := loadtest.Files{"a.obj": []byte(whole[:len(whole)-cut])}.Project(obj.Loader).Load("a.obj")
		assert.ErrorContains(t, err, "a.obj:6: the file ends within a face", cut)
	}
	assert.Empty(t, load(t, whole).Warnings)
}
