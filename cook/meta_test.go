package cook_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

func TestNearerSettingsWin(t *testing.T) {
	b := files{
		"quarry.project": `(project (texture (max-side 8) (format rgba8)))`,
		"a.meta":         `(meta (texture (max-side 4)) (part "texture/Elsewhere" (texture (mips))))`,
		"a/b.meta":       `(texture (mips false))`,
		"a/b/3.png.meta": `(meta (texture (max-side 2)))`,
		"a/m.gltf.meta":  `(meta (texture (max-side 2) (format bc1)) (part "texture/Grain" (texture (max-side 0))))`,
		"0.png":          picture(1), "a/1.png": picture(1), "a/b/2.png": picture(1), "a/b/3.png": picture(1), "a/m.gltf": table,
	}.build(t, cook.Options{})
	type look struct {
		width, mips uint32
		format      asset.PixelFormat
	}
	for name, want := range map[string]look{
		"0.png": {8, 4, asset.RGBA8}, "a/1.png": {4, 3, asset.RGBA8}, "a/b/2.png": {4, 1, asset.RGBA8}, "a/b/3.png": {2, 1, asset.RGBA8},
		"a/m.gltf#texture/Grain": {16, 5, asset.BC1},
	} {
		got := b.texture(name)
		require.Equal(t, want, look{got.Width, got.Mips, got.Format}, name)
	}
}

func TestCompressionSetting(t *testing.T) {
	b := files{"a.txt": string(make([]byte, 999)), "b.txt": string(make([]byte, 998)), "b.txt.meta": `(compression none)`}.build(t, cook.Options{})
	require.Equal(t, pak.LZ4, b.entry("a.txt").Parts()[0].Codec)
	require.Equal(t, pak.Raw, b.entry("b.txt").Parts()[0].Codec)
}

func TestEditorStaysLossless(t *testing.T) {
	b := files{
		"a.png": picture(0), "a.png.meta": `(meta (texture (format bc1) (max-side 4) (mips) (color-space linear)) (compression lz4))`,
	}.build(t, cook.Options{Profile: new(profile.Editor())})
	require.Equal(t, &asset.Texture{Width: 16, Height: 16, Layers: 1, Mips: 1, Format: asset.RGBA8}, b.texture("a.png"))
	require.Equal(t, pak.Raw, b.entry("a.png").Parts()[0].Codec)
}

func TestPinnedID(t *testing.T) {
	b := files{
		"a.gltf": table, "a.gltf.meta": `(meta (id "` + someID + `"))`, "s.scene": `(scene (transform "t" (mesh "a.gltf#mesh/Top")))`,
		"u.txt": "", "u.txt.meta": "fileFormatVersion: 2\nguid: 0123\n",
	}.build(t, cook.Options{})
	id, _ := handle.ParseID(someID)
	require.Equal(t, id, b.entry("a.gltf").Dep().ID)
	require.Equal(t, id.Derive("mesh/Top"), b.entry("s.scene").Deps()[0].ID)
	require.Equal(t, asset.Named("u.txt"), b.entry("u.txt").Dep())
}

func TestFolderRemap(t *testing.T) {
	b := files{
		"kit.meta":         `(meta (remap "Wood" "kit/red.material") (remap "Stone" "kit/red.material"))`,
		"kit/red.material": `(material (from "kit/a.gltf#material/Wood") (base-color 1 0 0))`,
		"kit/a.gltf":       table, "kit/deep/b.gltf": table, "kit/c.gltf": table, "outside.gltf": table,
		"kit/c.gltf.meta": `(meta (remap "Wood" "outside.gltf#material/Wood"))`,
		"kit/bare.obj":    "v 0 0 0\nv 1 0 0\nv 0 1 0\no Top\nusemtl Stone\nf 1 2 3\n",
	}.build(t, cook.Options{})
	for file, want := range map[string]string{
		"kit/a.gltf": "kit/red.material", "kit/deep/b.gltf": "kit/red.material", "kit/bare.obj": "kit/red.material",
		"kit/c.gltf": "outside.gltf#material/Wood", "outside.gltf": "outside.gltf#material/Wood",
	} {
		require.Equal(t, []asset.Dep{asset.Named(want)}, b.entry(file+"#mesh/Top").Deps(), file)
	}
	red := b.draft("kit/red.material")
	require.Equal(t, [4]float32{1, 0, 0, 1}, asset.MaterialType.Record(red).BaseColor)
	require.Equal(t, float32(0.25), asset.MaterialType.Record(red).Roughness)
	require.Equal(t, []asset.Dep{asset.Named("kit/a.gltf#texture/Grain")}, red.Deps)
}

func TestBadSidecars(t *testing.T) {
	for meta, want := range map[string]string{
		`(remap "Wod" "x.material")`:                       `a.gltf.meta:1:8: a.gltf has no material "Wod": did you mean "Wood"?`,
		`(remap "Wood" "gone.material")`:                   `a.gltf.meta:1:8: gone.material does not exist under the project root ROOT`,
		`(remap "Wood" "a.gltf#texture/Grain")`:            `a.gltf#texture/Grain does not fit here: a Texture cannot be under a Mesh`,
		`(remap "Wood" "x.material") (remap "Wood" "y")`:   `a.gltf.meta:1:36: the material "Wood" is already remapped`,
		`(part "texture/Gain")`:                            `a.gltf.meta:1:7: a.gltf has no part "texture/Gain": did you mean "texture/Grain"?`,
		`(part "Grain")`:                                   `is not the label of a part`,
		"(meta\n (textur))":                                `a.gltf.meta:2:3: `,
		`(id 12)`:                                          `a.gltf.meta:1:5: `,
		`(texture (normal-map) (color-space srgb))`:        `a normal map cannot be sRGB`,
		`(meta (id 00000000-0000-0000-0000-000000000000))`: `zero UUID`,
	} {
		failures := files{"a.gltf": table, "a.gltf.meta": meta, "x.material": "(material)"}.failures(t)
		require.Len(t, failures, 1, meta)
		require.Contains(t, failures[0], want, meta)
	}
	require.Len(t, files{"kit.meta": "(", "kit/a.txt": "", "kit/b.txt": ""}.failures(t), 1, "one mistake is reported once")
}
