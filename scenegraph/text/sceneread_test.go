package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

func TestHall(t *testing.T) {
	named := asset.Named
	lamp := simd.Identity()
	lamp.Rotation = simd.Quat{Y: 0.70710677, W: 0.70710677}
	want := asset.NewScene()
	add := func(n asset.Node) uint32 {
		if n.Local == (simd.Transform{}) {
			n.Local = simd.Identity()
		}
		return want.Add(n)
	}
	prefab := func(parent uint32, name string) uint32 {
		return add(asset.Node{Parent: parent, Kind: asset.PrefabNode, Details: &asset.Details{Prefab: named(name)}})
	}
	want.Nodes[0].Assets = []asset.Attachment{{Asset: named("scripts/door.lua")}}
	table := add(asset.Node{Name: "table", Local: simd.At(1, 0, 2), Assets: []asset.Attachment{{
		Asset: named("models/table.glb#mesh/Top"), Materials: []asset.MaterialOverride{{Slot: "Wood", Material: named("oak.material")}},
	}}})
	prefab(add(asset.Node{Parent: table, Name: "lamp", Local: lamp, Assets: []asset.Attachment{{Asset: file.Part("light/lamp")}}}), "models/lamp.glb")
	guard := add(asset.Node{Name: "guard", Details: &asset.Details{Tags: []string{"enemy"}, Props: asset.Props{{Name: "health", Value: int64(40)}}}})
	knight := prefab(guard, "characters/Knight.glb")
	want.Nodes[knight].Details.Playing.Tracks = []asset.Track{asset.Play("Idle")}
	add(asset.Node{Parent: knight, Kind: asset.OverrideNode, Name: "2H_Sword", Flags: asset.Hidden})
	hand := add(asset.Node{Parent: knight, Kind: asset.OverrideNode, Name: "handslot.r"})
	prefab(add(asset.Node{Parent: hand, Name: "torch"}), "models/torch.glb")
	scene, err := want.Draft()
	require.NoError(t, err)
	light := asset.LightType.Draft(asset.Light{Color: [3]float32{1, 0.9, 0.7}, Intensity: 40})

	assert.Equal(t, []*asset.Draft{scene.As(file), light.As(file.Part("light/lamp"))}, files{}.read(t, sample(t, "hall.scene")))
}

func TestSavedFormsLoadTheSame(t *testing.T) {
	clean := strings.ReplaceAll(sample(t, "hall.scene"), `"guard"`, `"garde-côte"`)
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	encoded := func(e encoding.Encoding) string {
		out, err := e.NewEncoder().String(replaced("\n", "\r\n"))
		require.NoError(t, err)
		return out
	}
	for form, source := range map[string]string{
		"mark":            "\uFEFF" + clean,
		"CRLF":            replaced("\n", "\r\n"),
		"CR":              replaced("\n", "\r"),
		"tabs":            replaced("  ", "\t"),
		"no-break spaces": replaced("  ", "\u00A0", "1 0 2", "1\u00A00\u00A02"),
		"curly quotes":    replaced(`"table"`, "“table”", `"Wood"`, "„Wood“"),
		"backslashes":     replaced("models/", `models\`, "scripts/", `.\scripts\\`),
		"capitals":        replaced("(scene", "(SCENE", "(transform", "(Transform", "point", "POINT", "(props", "(Props", "(at", "(AT"),
		"numbers":         replaced("1 0 2", "1. +0 .2e1", "0.9", ".90", "intensity 40", "intensity +4E1"),
		"prefab head":     replaced("(scene", "(prefab"),
		"UTF-16 LE":       encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16 BE":       encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"bare UTF-16 LE":  encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"bare UTF-16 BE":  encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
		"UTF-32 LE":       encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
		"UTF-32 BE":       encoded(utf32.UTF32(utf32.BigEndian, utf32.UseBOM)),
		"Windows-1252":    encoded(charmap.Windows1252),
	} {
		assert.Equal(t, files{}.read(t, clean), files{}.read(t, source), form)
		assert.Equal(t, files{}.read(t, clean), files{}.read(t, format(t, source)), form)
	}
}

func TestSceneErrors(t *testing.T) {
	for _, c := range [][2]string{
		{"; nothing\n", `1:1: the file is empty`},
		{`(scene) (material)`, `1:10: a file holds one asset`},
		{"(scene\n  (transform (posiiton 1 2 3)))", `2:15: unknown keyword "posiiton" in (transform): did you mean "position"?`},
		{`(scene (mesh "a.glb#mesh/A"))`, `1:9: rule "only transforms and scripts under the root"`},
		{`(prefab (prefab "a.glb"))`, `1:10: rule "only transforms and scripts under the root"`},
		{`(scene (light point))`, `1:9: rule "only transforms and scripts under the root"`},
		{`(scene (transform (material "a.material")))`, `1:20: rule "materials under a mesh"`},
		{`(scene (transform (mesh "a" (texture normal "b"))))`, `1:30: rule "textures and shaders under a material"`},
		{`(scene (transform (at "a")))`, `1:20: (at) changes a node of a prefab`},
		{`(scene (transform (mesh "a.glb#material/A")))`, `1:25: a.glb#material/A names a part of the kind "material", where "mesh" is needed`},
		{`(scene (script ""))`, `1:16: this reference is empty`},
		{`(scene (script "00000000-0000-0000-0000-000000000000"))`, `1:16: the zero UUID`},
		{`(scene (transform table))`, `1:19: (transform) needs a string here, not "table"`},
		{`(scene (transform (euler 0 0 0) (rotation 0 0 0 1)))`, `1:34: (rotation) sets what an earlier form has set`},
		{`(scene (transform (scale 1 2)))`, `1:29: (scale) needs a number here`},
		{`(scene (transform (position 1 nan 2)))`, `1:31: (position) needs a number here, not "nan": numbers must be finite`},
		{`(scene (transform (props (a inf))))`, `1:29: a property is a finite number`},
		{`(scene (transform (props (a 99999999999999999999))))`, `1:29: (a) needs a whole number`},
		{`(scene (transform (hidden) (shown)))`, `1:29: a node cannot be both`},
		{`(scene (transform (key 0)))`, `1:24: a key cannot be zero`},
		{`(scene (transform (key xyz)))`, `1:24: "xyz" is not a hexadecimal number`},
		{`(scene (transform "a" (key 1)) (transform "b" (key 0x01)))`, `1:33: the nodes "a" and "b" share the key`},
		{`(scene (transform (matrix 1 0 0 5 0 1 0 0 0 0 1 0 0 0 0 1)))`, `1:20: a matrix is written column by column`},
		{`(scene (transform (matrix 3e38 3e38 0 0 0 0 0 0 0 0 0 0 0 0 0 1)))`, `1:20: this matrix scales by more`},
		{`(scene (instance "a" (at "b" (matrix 1 0 0 0 1 1 0 0 0 0 1 0 0 0 0 1))))`, `1:31: this matrix has shear`},
		{`(scene (instance "a.glb#node/"))`, `1:18: the name of a node must follow`},
		{`(scene (instance "a" (play (once))))`, `(play) needs the name of a clip`},
		{`(scene (transform (label "door")) (move "dor"))`, `1:41: no label is called "dor": did you mean "door"?`},
		{`(scene (clip "a" "b") (clip "a" "c"))`, `1:29: there is a clip "a" already`},
	} {
		assert.ErrorContains(t, files{}.fault(c[0]), c[1], c[0])
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	source := strings.TrimSpace(sample(t, "everything.scene"))
	for size := range len(source) {
		require.Error(t, files{}.fault(source[:size]), size)
	}
}

func TestLimits(t *testing.T) {
	source := []byte(`(scene (transform (transform)) (transform))`)
	for limits, fault := range map[asset.Limits]string{{Nodes: 2}: "1:33: too many nodes", {Depth: 2}: "1:20: forms are nested too deeply"} {
		_, err := text.Read(file, source, nil, limits)
		var exceeded *asset.LimitError
		assert.ErrorAs(t, err, &exceeded)
		assert.ErrorContains(t, err, fault)
	}
	_, err := text.Read(file, source, nil, asset.Limits{Nodes: 3, Depth: 3})
	assert.NoError(t, err)
}

func TestShearIsKeptAndChangesNoKey(t *testing.T) {
	s := files{}.scene(t, `(scene (transform "a" (transform "child") (matrix 1 0 0 0  2 1 0 0  0 0 3 0  4 5 6 1)))`)
	require.Len(t, s.Nodes, 4)
	got, want := s.Nodes[1].Local.Affine().Mul(s.Nodes[2].Local.Affine()).Mat4(), simd.Mat4{1, 0, 0, 0, 2, 1, 0, 0, 0, 0, 3, 0, 4, 5, 6, 1}
	assert.InDeltaSlice(t, want[:], got[:], 1e-5)
	plain := files{}.scene(t, `(scene (transform "a" (transform "child")))`)
	assert.Equal(t, plain.Nodes[1].Key, s.Nodes[2].Key)
	assert.Equal(t, plain.Nodes[2].Key, s.Nodes[3].Key)
	assert.EqualValues(t, 2, s.Nodes[3].Parent)
}

func TestRotationsAreNormalised(t *testing.T) {
	s := files{}.scene(t, `(scene (transform (rotation 0 3 0 4)))`)
	assert.Equal(t, simd.Quat{Y: 0.6, W: 0.8}, s.Nodes[1].Local.Rotation)
}

func TestInlinePartsAreLabelledAfterTheirNodes(t *testing.T) {
	var got []string
	for _, d := range (files{}).read(t, `(scene (transform "a" (light point) (light spot) (camera perspective))
		(transform "a.2" (prefab "p.glb" (light point))) (transform (collider box)))`) {
		got = append(got, strings.TrimPrefix(d.Name, file.Name))
	}
	assert.Equal(t, []string{"", "#light/a", "#light/a.3", "#camera/a", "#light/a.2", "#collider/unnamed"}, got)
}

func TestDraftsDoNotShareTheText(t *testing.T) {
	source := sample(t, "everything.scene")
	data := []byte(source)
	drafts, err := text.Read(file, data, nil, asset.Limits{})
	require.NoError(t, err)
	clear(data)
	assert.Equal(t, files{}.read(t, source), drafts)
}

func TestPlainNodesAllocateNothing(t *testing.T) {
	data := []byte("(scene" + strings.Repeat(`(transform "a" (position 1 2 3) (euler 0 90 0) (transform (scale 2)))`, 1000) + ")")
	assert.Less(t, testing.AllocsPerRun(3, func() {
		_, err := text.Read(file, data, nil, asset.Limits{})
		require.NoError(t, err)
	}), 50.0)
}
