//go:build gl && cgo

package viewer

import (
	"strings"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/profile"
)

var wrapModes = [...]int32{asset.Repeat: gl.REPEAT, asset.Clamp: gl.CLAMP_TO_EDGE, asset.Mirror: gl.MIRRORED_REPEAT}

// A samplerCache makes a sampler object for each way of reading textures that is in use.
type samplerCache struct {
	names      map[sampling]uint32
	anisotropy float32 // the driver's most; zero if it is not to be used
}

type sampling struct {
	asset.Sampler
	profile.Filtering
}

func newSamplerCache() *samplerCache {
	c := &samplerCache{names: map[sampling]uint32{}}
	// With anisotropy, Mesa's software driver takes up to a minute to compile a shader.
	if strings.Contains(gl.GoStr(gl.GetString(gl.RENDERER)), "llvmpipe") {
		return c
	}
	var count int32
	gl.GetIntegerv(gl.NUM_EXTENSIONS, &count)
	for i := range uint32(count) {
		if gl.GoStr(gl.GetStringi(gl.EXTENSIONS, i)) == "GL_EXT_texture_filter_anisotropic" {
			gl.GetFloatv(gl.MAX_TEXTURE_MAX_ANISOTROPY, &c.anisotropy)
		}
	}
	return c
}

func (c *samplerCache) get(s asset.Sampler, hint profile.Filtering) uint32 {
	if name, ok := c.names[sampling{s, hint}]; ok {
		return name
	}
	name := generate(gl.GenSamplers)
	c.names[sampling{s, hint}] = name

	magnify, minify := int32(gl.LINEAR), [...]int32{gl.LINEAR, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR_MIPMAP_LINEAR}
	if s.Filter&asset.MagnifyNearest != 0 {
		magnify = gl.NEAREST
	}
	if s.Filter&asset.MinifyNearest != 0 {
		minify = [...]int32{gl.NEAREST, gl.NEAREST_MIPMAP_NEAREST, gl.NEAREST_MIPMAP_LINEAR}
	}
	mips := 2
	if s.Filter&asset.NoMips != 0 {
		mips = 0
	} else if s.Filter&asset.MipNearest != 0 || !hint.Trilinear {
		mips = 1
	}
	gl.SamplerParameteri(name, gl.TEXTURE_MAG_FILTER, magnify)
	gl.SamplerParameteri(name, gl.TEXTURE_MIN_FILTER, minify[mips])
	gl.SamplerParameteri(name, gl.TEXTURE_WRAP_S, wrapModes[s.WrapU])
	gl.SamplerParameteri(name, gl.TEXTURE_WRAP_T, wrapModes[s.WrapV])
	if c.anisotropy > 0 && s.Filter == 0 { // it would blur a texture that asks for hard pixels
		gl.SamplerParameterf(name, gl.TEXTURE_MAX_ANISOTROPY, min(float32(hint.Anisotropy), c.anisotropy))
	}
	return name
}
