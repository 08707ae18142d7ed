//go:build gl && cgo

package opengl

import (
	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
)

// These are from EXT_texture_sRGB, which go-gl's core profile leaves out.
const (
	compressedSRGBAlphaDXT1 = 0x8C4D
	compressedSRGBAlphaDXT3 = 0x8C4E
	compressedSRGBAlphaDXT5 = 0x8C4F
)

var formats = [...]struct {
	linear, srgb     uint32 // the internal formats
	channels, number uint32 // of pixels that are not compressed
}{
	asset.R8:         {gl.R8, 0, gl.RED, gl.UNSIGNED_BYTE},
	asset.RG8:        {gl.RG8, 0, gl.RG, gl.UNSIGNED_BYTE},
	asset.RGBA8:      {gl.RGBA8, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE},
	asset.RGBA16:     {gl.RGBA16, 0, gl.RGBA, gl.UNSIGNED_SHORT},
	asset.RGBA16F:    {gl.RGBA16F, 0, gl.RGBA, gl.HALF_FLOAT},
	asset.RGBA32F:    {gl.RGBA32F, 0, gl.RGBA, gl.FLOAT},
	asset.BC1:        {linear: gl.COMPRESSED_RGBA_S3TC_DXT1_EXT, srgb: compressedSRGBAlphaDXT1},
	asset.BC2:        {linear: gl.COMPRESSED_RGBA_S3TC_DXT3_EXT, srgb: compressedSRGBAlphaDXT3},
	asset.BC3:        {linear: gl.COMPRESSED_RGBA_S3TC_DXT5_EXT, srgb: compressedSRGBAlphaDXT5},
	asset.BC4:        {linear: gl.COMPRESSED_RED_RGTC1},
	asset.BC4Signed:  {linear: gl.COMPRESSED_SIGNED_RED_RGTC1},
	asset.BC5:        {linear: gl.COMPRESSED_RG_RGTC2},
	asset.BC5Signed:  {linear: gl.COMPRESSED_SIGNED_RG_RGTC2},
	asset.BC6H:       {linear: gl.COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT_ARB},
	asset.BC6HSigned: {linear: gl.COMPRESSED_RGB_BPTC_SIGNED_FLOAT_ARB},
	asset.BC7:        {linear: gl.COMPRESSED_RGBA_BPTC_UNORM_ARB, srgb: gl.COMPRESSED_SRGB_ALPHA_BPTC_UNORM_ARB},
}

// internalFormat returns zero for a format that OpenGL has no name for.
func internalFormat(spec gpu.TextureSpec) uint32 {
	switch {
	case spec.Format >= asset.PixelFormat(len(formats)):
		return 0
	case spec.SRGB:
		return formats[spec.Format].srgb
	}
	return formats[spec.Format].linear
}

// Supports implements [gpu.Device].
func (d *Device) Supports(spec gpu.TextureSpec) bool {
	if internalFormat(spec) == 0 {
		return false
	}
	switch spec.Format {
	case asset.BC1, asset.BC2, asset.BC3:
		return d.s3tc && (d.s3tcSRGB || !spec.SRGB)
	case asset.BC6H, asset.BC6HSigned, asset.BC7:
		return d.bptc
	}
	return true
}
