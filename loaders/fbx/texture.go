package fbx

import (
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
)

func isTexture(o *object.Object) bool { return o.Class == "Texture" || o.Class == "LayeredTexture" }

// binding returns how a material uses a texture's image.
func (im *importer) binding(slot asset.TextureSlot, image asset.Ref, texture, material *object.Object) asset.TextureBinding {
	b := asset.Bind(slot, image)
	b.UVSet = im.uvSet(material, texture.Text("UVSet"))
	if texture.Bool("WrapModeU", false) {
		b.Sampler.WrapU = asset.Clamp
	}
	if texture.Bool("WrapModeV", false) {
		b.Sampler.WrapV = asset.Clamp
	}

	// UVs are scaled, turned counter-clockwise and then moved, with V up.
	offset, degrees, scale := uvPair(texture, "Translation", 0), texture.Triple("Rotation", 0)[2], uvPair(texture, "Scaling", 1)
	if im.blender && scale[0] != 0 && scale[1] != 0 {
		// Blender stores its Mapping node with the scale inverted, and the angle negated and in radians.
		degrees, scale = float64(degrees*(-180/math.Pi)), [2]float64{1 / scale[0], 1 / scale[1]}
	}
	if texture.Bool("UVSwap", false) {
		degrees, scale = degrees+90, [2]float64{scale[1], -scale[0]}
	}
	// With V down the angle reads as clockwise, as Quarry's does, and the pivot moves from (0, 1) to the origin.
	sin, cos := sincos(degrees)
	b.Offset = [2]float32{float32(offset[0] - float64(sin*scale[1])), float32(1 - offset[1] - float64(cos*scale[1]))}
	b.Scale = [2]float32{float32(scale[0]), float32(scale[1])}
	if degrees != 0 {
		b.Rotation = float32(degrees * (math.Pi / 180))
	}
	return b
}

// uvPair reads a property of a texture, or else the older record that says the same.
func uvPair(texture *object.Object, name string, fallback float64) [2]float64 {
	if older := texture.Record.Child("ModelUV" + name).Floats(); !texture.Has(name) && len(older) == 2 &&
		allFinite([]float32{float32(older[0]), float32(older[1])}) {
		return [2]float64(older)
	}
	v := texture.Triple(name, fallback)
	return [2]float64{v[0], v[1]}
}

// uvSet returns the number of the named UV set, in the first mesh that has it and uses the material.
func (im *importer) uvSet(material *object.Object, name string) uint16 {
	const longest = 256 // which bounds the time to compare names
	if name == "" || len(name) > longest {
		return 0
	}
	for _, model := range material.Parents("Model", "") {
		geometry := im.nodeOf[model].geometry
		if geometry == nil {
			continue
		}
		sets, known := im.uvNames[geometry]
		if !known {
			for _, element := range elements(geometry, uvLayer) {
				sets = append(sets, element.Child("Name").Text(0))
			}
			im.uvNames[geometry] = sets
		}
		if set := slices.Index(sets, name); set >= 0 {
			return uint16(set)
		}
	}
	return 0
}
