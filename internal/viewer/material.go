//go:build gl && cgo

package viewer

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/handle"
)

// mapSlots are the textures that are drawn. Each has the texture unit of its position.
var mapSlots = [...]asset.TextureSlot{
	asset.BaseColorMap, asset.MetallicRoughnessMap, asset.NormalsMap, asset.OcclusionMap,
	asset.EmissiveMap, asset.RoughnessMap, asset.MetallicMap, asset.OpacityMap,
}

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

func (r *renderer) setMaterial(p *program, h handle.Handle, m *asset.Material) {
	color, cutoff := m.BaseColor, float32(0)
	color[3] *= 1 - 0.75*m.Transmission
	if m.Alpha == asset.Mask {
		cutoff = m.AlphaCutoff
	}
	gl.Uniform4fv(p.at("baseColor"), 1, &color[0])
	p.setFloat("alphaCutoff", cutoff)
	p.setFloat("metallic", m.Metallic)
	p.setFloat("roughness", m.Roughness)
	p.setVec3("emissive", vec3(m.Emissive).Scale(m.EmissiveStrength))
	p.setBool("unlit", m.Flags&asset.Unlit != 0)
	p.setBool("blended", blended(m))
	enable(gl.CULL_FACE, m.Flags&asset.DoubleSided == 0)
	enable(gl.BLEND, blended(m))
	gl.DepthMask(!blended(m))
	r.setMaps(p, h, m.Textures.In(r.db.Tables(h)))
}

func (r *renderer) setMaps(p *program, material handle.Handle, bindings []asset.TextureBinding) {
	const maps = int32(len(mapSlots))
	var (
		units, sets, srgb [maps]int32
		transforms        [maps][6]float32
		strengths         [maps]float32
	)
	for unit := range maps {
		units[unit], sets[unit] = unit, -1
	}
	for _, b := range bindings {
		unit := slices.Index(mapSlots[:], b.Slot)
		if unit < 0 {
			continue
		}
		t, bound := r.bindMap(unit, r.db.Dep(material, b.Texture), b)
		if !bound {
			continue
		}
		if t.Record.Flags&asset.SRGB != 0 {
			srgb[unit] = 1
		}
		sin, cos := math.Sincos(float64(b.Rotation))
		s, c := float32(sin), float32(cos)
		transforms[unit] = [6]float32{c * b.Scale[0], -s * b.Scale[0], s * b.Scale[1], c * b.Scale[1], b.Offset[0], b.Offset[1]}
		sets[unit], strengths[unit] = min(int32(b.UVSet), uvSets-1), b.Strength
	}
	gl.Uniform1iv(p.at("maps"), maps, &units[0])
	gl.Uniform1iv(p.at("uvSets"), maps, &sets[0])
	gl.Uniform1iv(p.at("srgb"), maps, &srgb[0])
	gl.Uniform1fv(p.at("strengths"), maps, &strengths[0])
	gl.UniformMatrix3x2fv(p.at("uvTransforms"), maps, false, &transforms[0][0])
}

// bindMap binds as much of a texture as is on the GPU, and reports whether it bound anything.
// A base colour that is missing shows its placeholder, and other maps are left out.
func (r *renderer) bindMap(unit int, h handle.Handle, b asset.TextureBinding) (t gpu.Texture, bound bool) {
	t, showing := r.gpu.Texture(h)
	if showing == db.ShowingNothing || opengl.Target(t.Object) != gl.TEXTURE_2D || (showing != db.ShowingAsset && b.Slot != asset.BaseColorMap) {
		return t, false
	}
	bindTexture(unit, gl.TEXTURE_2D, opengl.Name(t.Object))
	gl.BindSampler(uint32(unit), r.samplers.get(b.Sampler, r.gpu.Filtering()))
	return t, true
}
