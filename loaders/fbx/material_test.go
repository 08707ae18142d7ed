package fbx_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

func TestMaterials(t *testing.T) {
	const physical, main = "3dsMax|Parameters|", "3dsMax|main|"
	for name, c := range map[string]struct {
		records []string
		want    []float64 // base colour, metallic, roughness
		normals string
	}{
		"Lambert": {
			[]string{`ShadingModel: "lambert"`, prop("DiffuseColor", 1, 0.5, 0), prop("DiffuseFactor", 0.8), prop("TransparencyFactor", 1)},
			[]float64{0.8, 0.4, 0, 1, 0, 1}, "NormalMap",
		},
		"Phong": {
			[]string{prop("ShininessExponent", 30), prop("ReflectionFactor", 0.5), prop("TransparencyFactor", 0.5), prop("TransparentColor", 0.5, 0.5, 0.5)},
			[]float64{0.8, 0.8, 0.8, 0.75, 0, 0.5}, "NormalMap",
		},
		"Standard Surface": {
			[]string{prop("Maya|base", 0.5), prop("Maya|baseColor", 1, 0.5, 0), prop("Maya|metalness", 0.1), prop("Maya|specularRoughness", 0.2)},
			[]float64{0.5, 0.25, 0, 1, 0.1, 0.2}, "Maya|normalCamera",
		},
		"Stingray": {
			[]string{prop("Maya|use_color_map", 0), prop("Maya|base_color", 1, 0.5, 0), prop("Maya|metallic", 0.3), prop("Maya|roughness", 0.4)},
			[]float64{1, 0.5, 0, 1, 0.3, 0.4}, "Maya|TEX_normal_map",
		},
		"Physical": {
			[]string{prop(physical+"base_color", 1, 0.5, 0, 1), prop(physical+"metalness", 0.5), prop(physical+"roughness", 0.1), prop(physical+"roughness_inv", 1)},
			[]float64{1, 0.5, 0, 1, 0.5, 0.9}, physical + "bump_map",
		},
		"glTF": {
			[]string{prop(main+"baseColor", 0, 1, 0, 1), prop(main+"alphaMode", 1), prop(main+"metalness", 0.6), prop(main+"roughness", 0.7)},
			[]float64{0, 1, 0, 1, 0.6, 0.7}, main + "normalMap",
		},
		"Metal/Rough": {
			[]string{prop(main+"basecolor", 0, 0, 1, 1), prop(main+"metalness", 0.8), prop(main+"roughness", 0.25), prop(main+"useGlossiness", 2)},
			[]float64{0, 0, 1, 1, 0.8, 0.25}, main + "norm_map",
		},
	} {
		d := &document{}
		d.texture(d.add(0, "Material", "M", "", c.records...), c.normals, "n.png")
		p := d.open(t, "n.png")
		m, bindings := p.material("M")
		near(t, c.want, append(m.BaseColor[:], m.Metallic, m.Roughness), 1e-6, name)
		assert.Equal(t, c.want[3] < 1, m.Alpha == asset.Blend, name)
		assert.Equal(t, []asset.TextureBinding{asset.Bind(asset.NormalsMap, 1)}, bindings, name)
		assert.Empty(t, p.Warnings, name)
	}
}

func TestAnInvisibleMaterialIsKeptWithAWarning(t *testing.T) {
	d := &document{}
	d.add(0, "Material", "M", "", prop("Opacity", 0))
	p := d.open(t)
	m, _ := p.material("M")
	assert.Zero(t, m.BaseColor[3])
	require.Len(t, p.Warnings, 1)
	assert.ErrorContains(t, p.Warnings[0], `Material "M": it is invisible`)
}

func TestAMapThatIsSwitchedOffIsNotBound(t *testing.T) {
	d := &document{}
	d.texture(d.add(0, "Material", "M", "", prop("Maya|use_color_map", 0)), "Maya|TEX_color_map", "c.png")
	p := d.open(t, "c.png")
	_, bindings := p.material("M")
	assert.Empty(t, bindings)
	assert.Empty(t, p.Warnings)
}

func TestTextureSettings(t *testing.T) {
	for swap := range 2 {
		d := &document{}
		id := d.model(0, "A")
		uvs := array("UV", 0, 0)
		d.quads(id, layer("UV: 1", "AllSame", "Direct", `Name: "light"`, uvs), layer("UV: 0", "AllSame", "Direct", `Name: "main"`, uvs))
		material := d.add(id, "Material", "M", "")
		d.texture(material, "DiffuseColor", "c.png", prop("UVSet", "light"), prop("WrapModeV", 1), prop("UVSwap", swap),
			prop("Translation", 0.1, 0.2, 0), prop("Rotation", 0, 0, 30), prop("Scaling", 2, 3, 1))
		d.texture(material, "TransparentColor", "c.png")
		m, bindings := d.open(t, "c.png").material("M")
		require.Len(t, bindings, 1, "the colour map's own alpha is the opacity")
		assert.Equal(t, asset.Blend, m.Alpha)
		assert.Equal(t, uint16(1), bindings[0].UVSet)
		assert.Equal(t, asset.Sampler{WrapV: asset.Clamp}, bindings[0].Sampler)
		uv := []float64{0.3, 0.9}
		u, v := 2*uv[swap], 3*uv[1-swap]
		sin, cos := math.Sincos(math.Pi / 6)
		near(t, []float64{0.1 + cos*u - sin*v, 1 - (0.2 + sin*u + cos*v)}, mapUV(bindings[0], uv[0], 1-uv[1]), 1e-6)
	}
}

func TestImagesAreFound(t *testing.T) {
	d := &document{}
	textured := func(name, file string) int { return d.texture(d.add(0, "Material", name, ""), "DiffuseColor", file) }
	textured("Relative", `Maps\Wood.PNG`)
	textured("Absolute", `C:\Users\artist\stone.png`)
	textured("Extracted", `C:\old\cloth.png`)
	d.add(textured("Hollow", `x\skin.png`), "Video", "", "Clip", `RelativeFilename: "x\skin.png"`, "Content: ,")
	d.add(textured("Embedded", `x\skin.png`), "Video", "", "Clip", `RelativeFilename: "x\skin.png"`, content())
	layered := d.add(0, "LayeredTexture", "", "")
	d.connect(layered, d.add(0, "Material", "Layered", ""), "DiffuseColor")
	d.texture(layered, "", "stone.png")
	textured("Missing", "gone.png")
	textured("Folder", "maps")
	d.add(textured("Damaged", "bad.png"), "Video", "", "Clip", `RelativeFilename: "bad.png"`, `Content: "AAAA"`)

	p := d.open(t, "maps/wood.png", "stone.png", "a.fbm/cloth.png")
	for name, want := range map[string]string{
		"Relative": "maps/wood.png", "Absolute": "stone.png", "Extracted": "a.fbm/cloth.png", "Layered": "stone.png",
		"Hollow": "a.fbx#texture/skin.png", "Embedded": "a.fbx#texture/skin.png",
	} {
		assert.Equal(t, []asset.Dep{asset.Named(want)}, p.part("material/"+name).Deps, name)
	}
	require.Len(t, p.Warnings, 3)
	for i, c := range [][2]string{{"Missing", "gone.png does not exist"}, {"Folder", "names no image file"}, {"Damaged", `image "bad.png" is left out`}} {
		m, bindings := p.material(c[0])
		assert.Empty(t, bindings)
		assert.Equal(t, float32(0.8), m.BaseColor[0])
		assert.ErrorContains(t, p.Warnings[i], c[1])
	}
}
