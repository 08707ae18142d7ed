package gltf

import (
	"math"

	"github.com/quarry/quarry/asset"
)

// OpenGL's numbers for what a sampler does by default.
const (
	glRepeat    = 10497
	glLinear    = 9729
	glTrilinear = 9987
)

var (
	wraps   = map[int]asset.Wrap{glRepeat: asset.Repeat, 33071: asset.Clamp, 33648: asset.Mirror}
	filters = map[int]asset.FilterFlags{
		9728:        asset.MinifyNearest | asset.NoMips,
		glLinear:    asset.NoMips,
		9984:        asset.MinifyNearest | asset.MipNearest,
		9985:        asset.MipNearest,
		9986:        asset.MinifyNearest,
		glTrilinear: 0,
	}
)

// sources returns a texture's references to images, the preferred one first.
func sources(texture value) (refs []value) {
	for _, ref := range [...]value{extension(texture, webpTexture).Get("source"), texture.Get("source")} {
		if ref.Exists() {
			refs = append(refs, ref)
		}
	}
	return refs
}

// binding makes the texture that info refers to a dependency of material. The
// result has no Texture if the image cannot be had.
func (im *importer) binding(material *asset.Draft, slot asset.TextureSlot, info value) asset.TextureBinding {
	b, texture := asset.Bind(slot, 0), im.textures.item(info.Get("index"))
	refs := sources(texture)
	if len(refs) == 0 {
		im.warnOnce(texture, "a texture without a PNG, JPEG or WebP source is left out")
	}
	for _, ref := range refs {
		if b.Texture == 0 {
			b.Texture = material.AddDep(im.image(ref))
		}
	}
	if ref := texture.Get("sampler"); ref.Exists() {
		s := im.samplers.item(ref)
		b.Sampler = asset.Sampler{
			WrapU:  code(s.Get("wrapS"), glRepeat, wraps),
			WrapV:  code(s.Get("wrapT"), glRepeat, wraps),
			Filter: code(s.Get("minFilter"), glTrilinear, filters),
		}
		// Some writers give a filter with mips here too.
		if code(s.Get("magFilter"), glLinear, filters)&asset.MinifyNearest != 0 {
			b.Sampler.Filter |= asset.MagnifyNearest
		}
	}
	switch slot {
	case asset.NormalsMap, asset.ClearcoatNormalsMap:
		b.Strength = info.Get("scale").FloatOr(1)
	case asset.OcclusionMap:
		b.Strength = info.Get("strength").FloatOr(1)
	}
	transform := extension(info, textureTransform)
	transform.Get("offset").Fill(b.Offset[:])
	transform.Get("scale").Fill(b.Scale[:])
	b.Rotation = transform.Get("rotation").FloatOr(0)
	set := transform.Get("texCoord").IntOr(info.Get("texCoord").IntOr(0))
	if set > math.MaxUint8 {
		info.Failf("there can be no UV set %d", set)
	}
	b.UVSet = uint16(set)
	return b
}
