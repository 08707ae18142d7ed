package gltf

import (
	"iter"

	"github.com/quarry/quarry/asset"
)

// The extensions of a material.
const (
	anisotropy          = "KHR_materials_anisotropy"
	clearcoat           = "KHR_materials_clearcoat"
	diffuseTransmission = "KHR_materials_diffuse_transmission"
	dispersion          = "KHR_materials_dispersion"
	emissiveStrength    = "KHR_materials_emissive_strength"
	ior                 = "KHR_materials_ior"
	iridescence         = "KHR_materials_iridescence"
	sheen               = "KHR_materials_sheen"
	specular            = "KHR_materials_specular"
	specularGlossiness  = "KHR_materials_pbrSpecularGlossiness"
	transmission        = "KHR_materials_transmission"
	unlit               = "KHR_materials_unlit"
	volume              = "KHR_materials_volume"
)

// The two sections of a material that are not extensions.
const (
	itself            = ""
	metallicRoughness = "pbrMetallicRoughness"
)

// section returns a material itself, its metallic-roughness or one of its extensions.
// Specular-glossiness replaces metallic-roughness, which is then only a fallback.
func section(material value, name string) value {
	switch {
	case name == itself:
		return material
	case name == metallicRoughness && !extension(material, specularGlossiness).Exists():
		return material.Get(name)
	}
	return extension(material, name)
}

// textureKeys says where a material keeps each of its textures, in order of slot.
var textureKeys = []struct {
	slot         asset.TextureSlot
	section, key string
}{
	{asset.BaseColorMap, metallicRoughness, "baseColorTexture"},
	{asset.BaseColorMap, specularGlossiness, "diffuseTexture"},
	{asset.MetallicRoughnessMap, metallicRoughness, "metallicRoughnessTexture"},
	{asset.NormalsMap, itself, "normalTexture"},
	{asset.OcclusionMap, itself, "occlusionTexture"},
	{asset.EmissiveMap, itself, "emissiveTexture"},
	{asset.SpecularMap, specular, "specularTexture"},
	{asset.SpecularColorMap, specular, "specularColorTexture"},
	{asset.ClearcoatMap, clearcoat, "clearcoatTexture"},
	{asset.ClearcoatRoughnessMap, clearcoat, "clearcoatRoughnessTexture"},
	{asset.ClearcoatNormalsMap, clearcoat, "clearcoatNormalTexture"},
	{asset.SheenColorMap, sheen, "sheenColorTexture"},
	{asset.SheenRoughnessMap, sheen, "sheenRoughnessTexture"},
	{asset.TransmissionMap, transmission, "transmissionTexture"},
	{asset.DiffuseTransmissionMap, diffuseTransmission, "diffuseTransmissionTexture"},
	{asset.DiffuseTransmissionColorMap, diffuseTransmission, "diffuseTransmissionColorTexture"},
	{asset.ThicknessMap, volume, "thicknessTexture"},
	{asset.IridescenceMap, iridescence, "iridescenceTexture"},
	{asset.IridescenceThicknessMap, iridescence, "iridescenceThicknessTexture"},
	{asset.AnisotropyMap, anisotropy, "anisotropyTexture"},
	{asset.SpecularGlossinessMap, specularGlossiness, "specularGlossinessTexture"},
}

// texturesOf yields the texture references of a material, in order of slot.
func texturesOf(material value) iter.Seq2[asset.TextureSlot, value] {
	return func(yield func(asset.TextureSlot, value) bool) {
		for _, t := range textureKeys {
			if info := section(material, t.section).Get(t.key); info.Exists() && !yield(t.slot, info) {
				return
			}
		}
	}
}

var alphaModes = map[string]asset.AlphaMode{"OPAQUE": asset.Opaque, "MASK": asset.Mask, "BLEND": asset.Blend}

func (im *importer) material(v value, label string) asset.Dep {
	d, m := asset.MaterialType.New()
	*m = factors(v)
	m.Alpha = choice(v.Get("alphaMode"), "OPAQUE", alphaModes)
	if v.Get("doubleSided").BoolOr(false) {
		m.Flags |= asset.DoubleSided
	}
	if extension(v, unlit).Exists() {
		m.Flags |= asset.Unlit
	}
	var bindings []asset.TextureBinding
	for slot, info := range texturesOf(v) {
		if b := im.binding(d, slot, info); b.Texture != 0 {
			bindings = append(bindings, b)
		}
	}
	m.Textures = asset.Append(&d.Tables, bindings)
	return im.addPart(d, label, v)
}

// factors returns the numbers of a material.
func factors(v value) asset.Material {
	m := asset.DefaultMaterial()
	number := func(dst *float32, in, key string) { *dst = section(v, in).Get(key).FloatOr(*dst) }
	color := func(dst []float32, in, key string) { section(v, in).Get(key).Fill(dst) }

	color(m.BaseColor[:], metallicRoughness, "baseColorFactor")
	number(&m.Metallic, metallicRoughness, "metallicFactor")
	number(&m.Roughness, metallicRoughness, "roughnessFactor")
	color(m.Emissive[:], itself, "emissiveFactor")
	number(&m.EmissiveStrength, emissiveStrength, "emissiveStrength")
	number(&m.AlphaCutoff, itself, "alphaCutoff")
	number(&m.IOR, ior, "ior")
	number(&m.Specular, specular, "specularFactor")
	color(m.SpecularColor[:], specular, "specularColorFactor")
	number(&m.Clearcoat, clearcoat, "clearcoatFactor")
	number(&m.ClearcoatRoughness, clearcoat, "clearcoatRoughnessFactor")
	color(m.SheenColor[:], sheen, "sheenColorFactor")
	number(&m.SheenRoughness, sheen, "sheenRoughnessFactor")
	number(&m.Transmission, transmission, "transmissionFactor")
	number(&m.DiffuseTransmission, diffuseTransmission, "diffuseTransmissionFactor")
	color(m.DiffuseTransmissionColor[:], diffuseTransmission, "diffuseTransmissionColorFactor")
	number(&m.Thickness, volume, "thicknessFactor")
	number(&m.AttenuationDistance, volume, "attenuationDistance")
	color(m.AttenuationColor[:], volume, "attenuationColor")
	number(&m.Dispersion, dispersion, "dispersion")
	number(&m.Iridescence, iridescence, "iridescenceFactor")
	number(&m.IridescenceIOR, iridescence, "iridescenceIor")
	number(&m.IridescenceThickness[0], iridescence, "iridescenceThicknessMinimum")
	number(&m.IridescenceThickness[1], iridescence, "iridescenceThicknessMaximum")
	number(&m.Anisotropy, anisotropy, "anisotropyStrength")
	number(&m.AnisotropyRotation, anisotropy, "anisotropyRotation")

	// An index of refraction of zero makes the specular colour the reflectance
	// itself, so a dielectric can stand for specular-glossiness without loss.
	if old := extension(v, specularGlossiness); old.Exists() {
		m.Metallic, m.IOR, m.Roughness = 0, 0, 1-old.Get("glossinessFactor").FloatOr(1)
		color(m.BaseColor[:], specularGlossiness, "diffuseFactor")
		color(m.SpecularColor[:], specularGlossiness, "specularFactor")
	}
	return m
}
