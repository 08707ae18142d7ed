package fbx

import "github.com/quarry/quarry/asset"

// dialects lists the physically based materials that exporters store in
// properties of their own, each known by one property that only it has.
var dialects = [...]struct {
	prefix, mark string
	convert      func(*shading)
}{
	{"Maya|", "specularRoughness", (*shading).standardSurface},
	{"Maya|", "use_color_map", (*shading).stingray},
	{"3dsMax|Parameters|", "roughness_inv", (*shading).maxPhysical},
	{"3dsMax|main|", "alphaMode", (*shading).maxGLTF},
	{"3dsMax|main|", "metalness", (*shading).maxMetalRough},
}

// standardSurface converts Maya's and Arnold's Standard Surface, whose textures sit on the values themselves.
func (s *shading) standardSurface() {
	value := func(slot asset.TextureSlot, name string, fallback float64) float32 {
		return s.mapped(slot, s.number(name, fallback), name)
	}
	s.base(s.number("base", 1), "baseColor", "baseColor")
	s.emission(s.number("emission", 0), "emissionColor", "emissionColor")
	opacity := s.color("opacity", 1)
	s.opacity(float64(opacity[0]+opacity[1]+opacity[2])/3, "opacity")
	s.bind(asset.NormalsMap, "normalCamera")
	s.Metallic, s.Roughness = value(asset.MetallicMap, "metalness", 0), value(asset.RoughnessMap, "specularRoughness", 0.2)
	s.Specular, s.SpecularColor = saturate(s.number("specular", 1)), s.color("specularColor", 1)
	if s.bind(asset.SpecularColorMap, "specularColor") != nil {
		s.SpecularColor = white
	}
	s.IOR, s.Transmission = float32(max(s.number("specularIOR", 1.5), 1)), value(asset.TransmissionMap, "transmission", 0)
	s.Clearcoat, s.ClearcoatRoughness = value(asset.ClearcoatMap, "coat", 0), value(asset.ClearcoatRoughnessMap, "coatRoughness", 0.1)
	for i, x := range s.color("sheenColor", 1) {
		s.SheenColor[i] = saturate(float64(x) * s.number("sheen", 0))
	}
	s.SheenRoughness = saturate(s.number("sheenRoughness", 0.3))
}

// stingray converts Maya's Stingray PBS.
func (s *shading) stingray() {
	s.base(1, "base_color", "TEX_color_map")
	s.emission(s.number("emissive_intensity", 1), "emissive", "TEX_emissive_map")
	if s.opacity(s.number("opacity", 1)); s.number("use_opacity_map", 0) != 0 {
		s.Alpha, s.BaseColor[3] = asset.Blend, 1 // the map is the colour map's alpha
	}
	s.bind(asset.NormalsMap, "TEX_normal_map")
	s.bind(asset.OcclusionMap, "TEX_ao_map")
	s.Metallic = s.mapped(asset.MetallicMap, s.number("metallic", 0), "TEX_metallic_map")
	s.Roughness = s.mapped(asset.RoughnessMap, s.number("roughness", 0.33), "TEX_roughness_map")
}

// roughness reads a value that may be a glossiness instead. A glossiness map has no slot.
func (s *shading) roughness(slot asset.TextureSlot, glossy bool, name, texture string) float32 {
	if glossy {
		return saturate(1 - s.number(name, 1))
	}
	return s.mapped(slot, s.number(name, 0), texture)
}

// maxPhysical converts the Physical Material of 3ds Max.
func (s *shading) maxPhysical() {
	s.base(s.number("base_weight", 1), "base_color", "base_color_map")
	s.emission(s.number("emission", 0), "emit_color", "emit_color_map")
	s.opacity(1, "cutout_map")
	s.bindScaled(asset.NormalsMap, s.number("bump_map_amt", 1), "bump_map")
	s.bindScaled(asset.HeightMap, s.number("displacement_map_amt", 1), "displacement_map")
	s.Metallic = s.mapped(asset.MetallicMap, s.number("metalness", 0), "metalness_map")
	s.Roughness = s.roughness(asset.RoughnessMap, s.number("roughness_inv", 0) != 0, "roughness", "roughness_map")
	s.Specular, s.SpecularColor = saturate(s.number("reflectivity", 1)), s.color("refl_color", 1)
	s.IOR = float32(max(s.number("trans_ior", 1.5), 1))
	s.Transmission = s.mapped(asset.TransmissionMap, s.number("transparency", 0), "transparency_map")
	s.Clearcoat = s.mapped(asset.ClearcoatMap, s.number("coating", 0), "coat_map")
	s.ClearcoatRoughness = s.roughness(asset.ClearcoatRoughnessMap, s.number("coat_roughness_inv", 0) != 0, "coat_roughness", "coat_rough_map")
}

// maxGLTF converts the glTF Material of 3ds Max.
func (s *shading) maxGLTF() {
	s.base(1, "baseColor", "baseColorMap")
	s.emission(1, "emissionColor", "emissionMap")
	s.opacity(1, "AlphaMap")
	const masked, blended = 2, 3
	switch s.number("alphaMode", 0) {
	case masked:
		s.Alpha, s.AlphaCutoff = asset.Mask, saturate(s.number("alphaCutoff", 0.5))
	case blended:
		s.Alpha = asset.Blend
	default:
		s.Alpha = asset.Opaque
	}
	if s.number("DoubleSided", 0) != 0 {
		s.Flags |= asset.DoubleSided
	}
	s.bindScaled(asset.NormalsMap, s.number("normal", 1), "normalMap")
	s.bindScaled(asset.OcclusionMap, s.number("ambientOcclusion", 1), "ambientOcclusionMap")
	s.Metallic = s.mapped(asset.MetallicMap, s.number("metalness", 0), "metalnessMap")
	s.Roughness = s.mapped(asset.RoughnessMap, s.number("roughness", 0.5), "roughnessMap")
}

// maxMetalRough converts the PBR Material (Metal/Rough) of 3ds Max.
func (s *shading) maxMetalRough() {
	s.base(1, "basecolor", "base_color_map")
	s.emission(1, "emit_color", "emit_color_map")
	s.opacity(1, "opacity_map")
	s.bindScaled(asset.NormalsMap, s.number("bump_map_amt", 1), "norm_map")
	s.bind(asset.OcclusionMap, "ao_map")
	s.Metallic = s.mapped(asset.MetallicMap, s.number("metalness", 0), "metalness_map")
	s.Roughness = s.roughness(asset.RoughnessMap, s.number("useGlossiness", 0) == 1, "roughness", "roughness_map")
}
