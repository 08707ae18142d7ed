package gltf_test

import (
	"encoding/json"
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
)

// painted returns a model with the given material, and with one embedded texture.
func painted(material string) *model {
	m := newModel()
	m.add("images", object{"name": "Grain", "uri": dataURI(pixel(color.NRGBA{9, 8, 7, 6}))})
	m.add("textures", object{"source": 0})
	m.doc["materials"] = list{json.RawMessage(material)}
	return m
}

func TestDefaultMaterial(t *testing.T) {
	l := painted(`{}`).load(t)
	got, _ := l.material("unnamed")
	assert.Equal(t, asset.DefaultMaterial(), got)
	assert.Len(t, l.Drafts, 2, "an image that nothing uses is not decoded")
}

func TestEveryFactorAndSlot(t *testing.T) {
	// Each texture's UV set is the number of the slot that it should reach.
	got, bindings := painted(`{
		"pbrMetallicRoughness": {"baseColorFactor": [1, 2, 3, 4], "metallicFactor": 5, "roughnessFactor": 6,
			"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 0, "texCoord": 1}},
		"normalTexture": {"index": 0, "texCoord": 2, "scale": 2}, "occlusionTexture": {"index": 0, "texCoord": 3, "strength": 3},
		"emissiveTexture": {"index": 0, "texCoord": 4}, "emissiveFactor": [7, 8, 9],
		"alphaMode": "MASK", "alphaCutoff": 10, "doubleSided": true,
		"extensions": {
			"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 11}, "KHR_materials_ior": {"ior": 12},
			"KHR_materials_specular": {"specularFactor": 13, "specularColorFactor": [14, 15, 16],
				"specularTexture": {"index": 0, "texCoord": 5}, "specularColorTexture": {"index": 0, "texCoord": 6}},
			"KHR_materials_clearcoat": {"clearcoatFactor": 17, "clearcoatRoughnessFactor": 18, "clearcoatTexture": {"index": 0, "texCoord": 7},
				"clearcoatRoughnessTexture": {"index": 0, "texCoord": 8}, "clearcoatNormalTexture": {"index": 0, "texCoord": 9, "scale": 9}},
			"KHR_materials_sheen": {"sheenColorFactor": [19, 20, 21], "sheenRoughnessFactor": 22,
				"sheenColorTexture": {"index": 0, "texCoord": 10}, "sheenRoughnessTexture": {"index": 0, "texCoord": 11}},
			"KHR_materials_transmission": {"transmissionFactor": 23, "transmissionTexture": {"index": 0, "texCoord": 12}},
			"KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 24, "diffuseTransmissionColorFactor": [25, 26, 27],
				"diffuseTransmissionTexture": {"index": 0, "texCoord": 13}, "diffuseTransmissionColorTexture": {"index": 0, "texCoord": 14}},
			"KHR_materials_volume": {"thicknessFactor": 28, "attenuationDistance": 29, "attenuationColor": [30, 31, 32],
				"thicknessTexture": {"index": 0, "texCoord": 15}},
			"KHR_materials_dispersion": {"dispersion": 33},
			"KHR_materials_iridescence": {"iridescenceFactor": 34, "iridescenceIor": 35,
				"iridescenceThicknessMinimum": 36, "iridescenceThicknessMaximum": 37,
				"iridescenceTexture": {"index": 0, "texCoord": 16}, "iridescenceThicknessTexture": {"index": 0, "texCoord": 17}},
			"KHR_materials_anisotropy": {"anisotropyStrength": 38, "anisotropyRotation": 39, "anisotropyTexture": {"index": 0, "texCoord": 18}}
		}}`).load(t).material("unnamed")
	assert.Equal(t, asset.Material{
		BaseColor: [4]float32{1, 2, 3, 4}, Metallic: 5, Roughness: 6, Emissive: [3]float32{7, 8, 9},
		Alpha: asset.Mask, AlphaCutoff: 10, Flags: asset.DoubleSided | asset.Unlit, EmissiveStrength: 11, IOR: 12,
		Specular: 13, SpecularColor: [3]float32{14, 15, 16}, Clearcoat: 17, ClearcoatRoughness: 18,
		SheenColor: [3]float32{19, 20, 21}, SheenRoughness: 22, Transmission: 23,
		DiffuseTransmission: 24, DiffuseTransmissionColor: [3]float32{25, 26, 27},
		Thickness: 28, AttenuationDistance: 29, AttenuationColor: [3]float32{30, 31, 32}, Dispersion: 33,
		Iridescence: 34, IridescenceIOR: 35, IridescenceThickness: [2]float32{36, 37}, Anisotropy: 38, AnisotropyRotation: 39,
	}, got)
	require.Len(t, bindings, int(asset.AnisotropyMap)+1)
	for i, b := range bindings {
		want := asset.Bind(asset.TextureSlot(i), 1)
		if want.UVSet = uint16(i); b.Slot == asset.NormalsMap || b.Slot == asset.OcclusionMap || b.Slot == asset.ClearcoatNormalsMap {
			want.Strength = float32(i)
		}
		assert.Equal(t, want, b)
	}
}

func TestSpecularGlossinessReplacesItsFallback(t *testing.T) {
	got, bindings := painted(`{
		"pbrMetallicRoughness": {"metallicFactor": 0.5, "metallicRoughnessTexture": {"index": 0}},
		"extensions": {"KHR_materials_pbrSpecularGlossiness": {
			"diffuseFactor": [0.1, 0.2, 0.3, 0.4], "specularFactor": [0.5, 0.6, 0.7], "glossinessFactor": 0.75,
			"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 0}}}}`).load(t).material("unnamed")
	want := asset.DefaultMaterial()
	want.BaseColor, want.SpecularColor = [4]float32{0.1, 0.2, 0.3, 0.4}, [3]float32{0.5, 0.6, 0.7}
	want.Metallic, want.Roughness, want.IOR = 0, 0.25, 0
	assert.Equal(t, want, got)
	assert.Equal(t, []asset.TextureBinding{asset.Bind(asset.BaseColorMap, 1), asset.Bind(asset.SpecularGlossinessMap, 1)}, bindings)
}

func TestSamplerAndTransform(t *testing.T) {
	m := painted(`{"emissiveTexture": {"index": 0, "texCoord": 1,
		"extensions": {"KHR_texture_transform": {"offset": [1, 2], "rotation": 3, "scale": [0, 5], "texCoord": 2}}}}`)
	m.at("textures", 0)["sampler"] = m.add("samplers", object{"wrapS": 33648, "wrapT": 33071, "magFilter": 9728, "minFilter": 9985})
	l := m.load(t)
	_, bindings := l.material("unnamed")
	assert.Equal(t, []asset.TextureBinding{{
		Slot: asset.EmissiveMap, UVSet: 2, Texture: 1, Strength: 1, Offset: [2]float32{1, 2}, Rotation: 3, Scale: [2]float32{0, 5},
		Sampler: asset.Sampler{WrapU: asset.Mirror, WrapV: asset.Clamp, Filter: asset.MagnifyNearest | asset.MipNearest},
	}}, bindings)
	assert.Equal(t, []byte{9, 8, 7, 6}, l.part("texture/Grain").Parts[0])
}

func TestImagesInFilesAndImagesThatCannotBeHad(t *testing.T) {
	webp := func(source int) object { return object{"EXT_texture_webp": object{"source": source}} }
	for name, c := range map[string]struct {
		texture       object
		want, warning string
	}{
		"a file":              {object{"source": 1}, "Maps/old oak.webp", ""},
		"WebP first":          {object{"source": 0, "extensions": webp(1)}, "Maps/old oak.webp", ""},
		"WebP's fallback":     {object{"source": 0, "extensions": webp(2)}, file + "#texture/Grain", "gone.webp does not exist"},
		"a missing file":      {object{"source": 2}, "", "images[2]: texture/Lost is left out: gone.webp does not exist"},
		"no image's contents": {object{"source": 3}, "", "images[3]: texture/Junk is left out"},
		"a stray file":        {object{"source": 4}, "Textures/new ash.png", "the texture C:/me/new ash.png is missing, so Textures/new ash.png is used"},
		"no source":           {object{}, "", "textures[0]: a texture without"},
	} {
		t.Run(name, func(t *testing.T) {
			m := painted(`{"emissiveTexture": {"index": 0}}`)
			m.add("images", object{"uri": "maps/old%20oak.webp"})
			m.add("images", object{"name": "Lost", "uri": "gone.webp"})
			m.add("images", object{"name": "Junk", "bufferView": m.view([]byte("junk"))})
			m.add("images", object{"uri": "C:/me/new%20ash.png"})
			m.doc["textures"] = list{c.texture}
			l := loadFiles(t, loadtest.Files{file: m.glb(), "Maps/old oak.webp": nil, "Textures/new ash.png": nil})
			if c.warning == "" {
				l.warned()
			} else {
				l.warned(c.warning)
			}
			if _, bindings := l.material("unnamed"); c.want == "" {
				assert.Empty(t, bindings)
			} else {
				assert.Equal(t, asset.Named(c.want), bindings[0].Texture.In(l.part("material/unnamed").Deps))
			}
		})
	}
}
