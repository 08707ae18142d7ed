package obj_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
)

const usesM = triangle + "usemtl m\nf 1 2 3\n"

// loadLibrary loads a library that defines m, among some images.
func loadLibrary(t *testing.T, text string) loadtest.Loaded {
	t.Helper()
	return load(t, "mtllib lib\\b.mtl\n"+usesM, "lib/b.mtl", text,
		"lib/a.png", "", "lib/2 old  oak.png", "", "lib/maps/b.png", "", "lib/wall_nrm.png", "", "top.png", "")
}

func material(t *testing.T, text string) (*asset.Draft, *asset.Material) {
	t.Helper()
	l := loadLibrary(t, text)
	require.Empty(t, l.Warnings)
	d := l.Named(t, "a.obj#material/m")
	return d, asset.MaterialType.Record(d)
}

func TestFactors(t *testing.T) {
	type m = asset.Material
	for text, change := range map[string]func(*m){
		"":                          func(*m) {},
		"Kd 0.5":                    func(m *m) { m.BaseColor = [4]float32{0.5, 0.5, 0.5, 1} },
		"Ns 250\nNi 1.45":           func(m *m) { m.Roughness, m.IOR = 0.5, 1.45 },
		"Ks 0.25 0.125 0":           func(m *m) { m.Specular, m.SpecularColor = 0.5, [3]float32{1, 0.5, 0} },
		"Ke 4 2 0":                  func(m *m) { m.EmissiveStrength, m.Emissive = 4, [3]float32{1, 0.5, 0} },
		"d -halo 0.5\nTr 0.9":       func(m *m) { m.Alpha, m.BaseColor[3] = asset.Blend, 0.5 },
		"Tr 0.25":                   func(m *m) { m.Alpha, m.BaseColor[3] = asset.Blend, 0.75 },
		"Tr 1\nTf 1 1 1\nNi 1":      func(*m) {},
		"illum 3\nKa 0.5 0.5 0.5":   func(m *m) { m.Metallic = 0.5 },
		"Pr .2\nPm .3\nNs 9\nTf .5": func(m *m) { m.Roughness, m.Metallic, m.Transmission = 0.2, 0.3, 0.5 },
		"Pc .5\nPcr .6\nPs .4":      func(m *m) { m.Clearcoat, m.ClearcoatRoughness, m.SheenColor = 0.5, 0.6, [3]float32{0.4, 0.4, 0.4} },
		"aniso .7\nanisor .25":      func(m *m) { m.Anisotropy, m.AnisotropyRotation = 0.7, math.Pi/2 },
	} {
		want := asset.DefaultMaterial()
		want.BaseColor, want.Metallic = [4]float32{0.8, 0.8, 0.8, 1}, 0
		change(&want)
		_, got := material(t, "newmtl m\n"+text)
		assert.Equal(t, want, *got, text)
	}
}

func TestAnInvisibleMaterialIsKeptWithAWarning(t *testing.T) {
	l := loadLibrary(t, "newmtl m\nd 0.000000")
	require.Len(t, l.Warnings, 1)
	assert.ErrorContains(t, l.Warnings[0], `lib/b.mtl: the material "m" is invisible`)
	m := asset.MaterialType.Record(l.Named(t, "a.obj#material/m"))
	assert.Equal(t, []any{asset.Blend, float32(0)}, []any{m.Alpha, m.BaseColor[3]})

	_, m = material(t, "newmtl m\nd 0\nmap_d a.png")
	assert.Equal(t, float32(1), m.BaseColor[3], "a map replaces the factor")
}

func TestTexturePaths(t *testing.T) {
	for written, want := range map[string]string{
		`.\A.PNG`: "lib/a.png", `maps\\b.png`: "lib/maps/b.png", `..\top.png`: "top.png", "top.png": "top.png",
		`C:\Users\me\a.png`: "lib/a.png", `D:\work\maps\b.png`: "lib/maps/b.png", `\\server\share\a.png`: "lib/a.png",
		"-s 1 1 1 2 old  oak.png -bm 2": "lib/2 old  oak.png", `"2 old  oak.png" -clamp off`: "lib/2 old  oak.png",
		`2\ old\ \ oak.png`: "lib/2 old  oak.png", "file:///C:/2%20old%20%20oak.png": "lib/2 old  oak.png",
		"-blendu on -mm 0 1 -t 1 -imfchan r -texres 256 a.png": "lib/a.png",
	} {
		d, _ := material(t, "newmtl m\nmap_Kd "+written)
		assert.Equal(t, []asset.Dep{asset.Named(want)}, d.Deps, written)
	}
}

func TestMapOptions(t *testing.T) {
	d, m := material(t, "newmtl m\nnorm -o 0.5 0.25 -s 2 4 1 -clamp on a.png -bm 3")
	assert.Equal(t, []asset.TextureBinding{{
		Slot: asset.NormalsMap, Texture: 1, Strength: 3, Sampler: asset.Sampler{WrapU: asset.Clamp, WrapV: asset.Clamp},
		Scale: [2]float32{2, 4}, Offset: [2]float32{0.5, -3.25}, // the bottom edge, V = 1, lands a quarter of the way up
	}}, m.Textures.In(d.Tables))
}

func TestMapSlots(t *testing.T) {
	for text, want := range map[string][]asset.TextureSlot{
		"newmtl m\nbump a.png\nmap_Ka top.png":                                {asset.HeightMap},
		"newmtl m\nmap_bump wall_nrm.png":                                     {asset.NormalsMap},
		"newmtl m\nmap_d a.png\nmap_Kd a.png":                                 {asset.BaseColorMap},
		"newmtl m\nmap_d top.png\nmap_Kd a.png":                               {asset.BaseColorMap, asset.OpacityMap},
		"# Blender 3\nnewmtl m\nmap_refl a.png\nmap_Ns a.png\nmap_Bump a.png": {asset.NormalsMap, asset.RoughnessMap, asset.MetallicMap},
	} {
		d, m := material(t, text)
		var got []asset.TextureSlot
		for _, b := range m.Textures.In(d.Tables) {
			got = append(got, b.Slot)
		}
		assert.Equal(t, want, got, text)
	}
	_, m := material(t, "newmtl m\nKd 0 0 0\nmap_Kd a.png\nmap_d a.png\nmap_Pm a.png")
	assert.Equal(t, []any{[4]float32{1, 1, 1, 1}, asset.Blend, float32(1)}, []any{m.BaseColor, m.Alpha, m.Metallic})
}

func TestChannelsOfPackedMaps(t *testing.T) {
	d, m := material(t, "newmtl m\nPr 0.5\nmap_Pr -imfchan g a.png\nmap_Pm -imfchan B a.png\nmap_Kd top.png\nmap_d -imfchan m top.png")
	assert.Equal(t, []asset.TextureBinding{asset.Bind(asset.BaseColorMap, 1), asset.Bind(asset.MetallicRoughnessMap, 2)}, m.Textures.In(d.Tables))
	assert.Equal(t, []float32{1, 1}, []float32{m.Metallic, m.Roughness})

	l := loadLibrary(t, "newmtl m\nmap_Pr -imfchan b a.png")
	require.Len(t, l.Warnings, 1)
	assert.ErrorContains(t, l.Warnings[0], "-imfchan b is ignored for lib/a.png")
}

func TestAFaultyStatementIsLeftOut(t *testing.T) {
	for text, want := range map[string]string{
		"map_Kd gone.png": "lib/gone.png does not exist", "map_Kd": "it names no file", "bump -bm a.png": "the option -bm needs a number",
		"Kd red": `"red" is not a number`, "Kd 1 1": "it needs one number or three", "Kd xyz 1 1 1": "only RGB colours are read",
		"decal a.png": "a material has no slot",
	} {
		l := loadLibrary(t, "newmtl m\nKd 0 1 0\n"+text)
		require.Len(t, l.Warnings, 1, text)
		assert.ErrorContains(t, l.Warnings[0], "lib/b.mtl:3: "+want)
		assert.Equal(t, [4]float32{0, 1, 0, 1}, asset.MaterialType.Record(l.Drafts[2]).BaseColor)
	}
}

func TestFindingLibraries(t *testing.T) {
	for _, line := range []string{"b c.mtl", `"b c.mtl"`, `x.mtl b\ c.mtl`, "x.mtl b c.mtl y.mtl", "x.mtl\nmtllib b c.mtl", `C:\old\B C.MTL`} {
		l := load(t, usesM+"mtllib "+line, "b c.mtl", "newmtl unused\nmap_Kd gone.png\nnewmtl M", "x.mtl", "", "y.mtl", "")
		assert.Empty(t, l.Warnings, line)
		assert.Equal(t, []asset.SubmeshData{{Slot: "m", Material: l.Drafts[2].Dep()}}, meshOf(t, l, "default").Submeshes)
	}
	assert.Len(t, load(t, triangle+"usemtl old  oak\nf 1 2 3", "a.mtl", "newmtl Old\u00a0Oak").Drafts, 3)
	assert.Len(t, load(t, "mtllib renamed.mtl\n"+usesM, "a.mtl", "newmtl m").Drafts, 3)
	assert.Equal(t, []asset.SubmeshData{{Slot: "m"}}, meshOf(t, load(t, usesM), "default").Submeshes)
}
