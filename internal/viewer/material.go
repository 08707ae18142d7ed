//go:build gl && cgo

package viewer

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/handle"
)

// mapSlots are the textures that are drawn. Each has the texture unit of its position.
var mapSlots = [...]asset.TextureSlot{
	asset.BaseColorMap, asset.MetallicRoughnessMap, asset.NormalsMap, asset.OcclusionMap,
	asset.EmissiveMap, asset.RoughnessMap, asset.MetallicMap, asset.OpacityMap, asset.SheenColorMap,
}

// alphaSlots are those that decide the shape of a cut-out.
var alphaSlots = []asset.TextureSlot{asset.BaseColorMap, asset.OpacityMap}

// The other texture units.
const (
	shadowUnit = len(mapSlots) + iota
	rowsUnit
	deltasUnit
	overlayUnit
)

// The materials of a submesh that has none, and of the placeholders for meshes.
var (
	defaultMaterial = asset.DefaultMaterial()
	loadingMaterial = asset.Material{BaseColor: [4]float32{0.22, 0.22, 0.22, 1}, Roughness: 1}
	failureMaterial = asset.Material{BaseColor: [4]float32{1, 0, 1, 1}, Roughness: 1}
)

// materialOf returns what to draw a mesh with. A material's record, unlike its textures, is there from the start.
func materialOf(d *db.DB, h handle.Handle, mesh db.Showing) *asset.Material {
	switch mesh {
	case db.ShowingLoading:
		return &loadingMaterial
	case db.ShowingFailure:
		return &failureMaterial
	default:
		return cmp.Or(db.Get(d, asset.MaterialType, h), &defaultMaterial)
	}
}

// blended reports whether m lets through what is behind it. Glass does so by alpha.
func blended(m *asset.Material) bool { return m.Alpha == asset.Blend || m.Transmission > 0 }

// setMaterial sets all of a material but its maps.
func setMaterial(p *program, m *asset.Material) {
	color, cutoff := m.BaseColor, float32(0)
	color[3] *= 1 - 0.75*m.Transmission
	if m.Alpha == asset.Mask {
		cutoff = m.AlphaCutoff
	}
	gl.Uniform4fv(p.at("baseColor"), 1, &color[0])
	p.setFloat("alphaCutoff", cutoff)
	p.setFloat("metallic", m.Metallic)
	p.setFloat("roughness", m.Roughness)
	p.setVec3("sheen", vec3(m.SheenColor))
	p.setFloat("sheenRoughness", m.SheenRoughness)
	p.setVec3("emissive", vec3(m.Emissive).Scale(m.EmissiveStrength))
	p.setBool("unlit", m.Flags&asset.Unlit != 0)
	p.setBool("blended", blended(m))
	enable(gl.BLEND, blended(m))
	gl.DepthMask(!blended(m))
}

// A mapSet is the maps of a material that are bound, as material.glsl reads them.
type mapSet struct {
	bound        uint // a bit for each
	uvSets, srgb [len(mapSlots)]int32
	transforms   [len(mapSlots)][6]float32
	strengths    [len(mapSlots)]float32
}

// bindMaps binds as much of a material's textures as is on the GPU, for the wanted
// slots. A base colour that is missing shows its placeholder, and other maps are left out.
func (r *renderer) bindMaps(material handle.Handle, m *asset.Material, wanted []asset.TextureSlot) (s mapSet) {
	for _, b := range m.Textures.In(r.db.Tables(material)) {
		t, showing := r.gpu.Texture(r.db.Dep(material, b.Texture))
		usable := showing == db.ShowingAsset || showing != db.ShowingNothing && b.Slot == asset.BaseColorMap
		if !usable || !slices.Contains(wanted, b.Slot) || opengl.Target(t.Object) != gl.TEXTURE_2D {
			continue
		}
		unit := slices.Index(mapSlots[:], b.Slot)
		bindTexture(unit, gl.TEXTURE_2D, opengl.Name(t.Object))
		gl.BindSampler(uint32(unit), r.samplers.get(b.Sampler, r.gpu.Filtering()))

		sin64, cos64 := math.Sincos(float64(b.Rotation))
		sin, cos := float32(sin64), float32(cos64)
		s.transforms[unit] = [6]float32{cos * b.Scale[0], -sin * b.Scale[0], sin * b.Scale[1], cos * b.Scale[1], b.Offset[0], b.Offset[1]}
		s.uvSets[unit], s.strengths[unit] = min(int32(b.UVSet), uvSets-1), b.Strength
		if s.bound |= 1 << unit; t.Record.Flags&asset.SRGB != 0 {
			s.srgb[unit] = 1
		}
	}
	return s
}

func (s *mapSet) set(p *program) {
	var units [len(mapSlots)]int32
	for i := range units {
		units[i] = int32(i)
	}
	const count = int32(len(units))
	gl.Uniform1iv(p.at("maps"), count, &units[0])
	gl.Uniform1iv(p.at("uvSets"), count, &s.uvSets[0])
	gl.Uniform1iv(p.at("srgb"), count, &s.srgb[0])
	gl.Uniform1fv(p.at("strengths"), count, &s.strengths[0])
	gl.UniformMatrix3x2fv(p.at("uvTransforms"), count, false, &s.transforms[0][0])
}
