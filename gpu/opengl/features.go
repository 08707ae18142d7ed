//go:build gl && cgo

package opengl

import (
	"fmt"

	"github.com/go-gl/gl/v4.1-core/gl"
)

// features are what a driver has beyond OpenGL 4.1, and its limits. A function's
// address proves nothing, since some loaders return one for any name.
type features struct {
	textureStorage, bufferStorage bool
	blockUnpacking                bool // the UNPACK_COMPRESSED_BLOCK settings exist
	s3tc, s3tcSRGB, bptc          bool

	maxSide, maxCubeSide, maxLayers int
}

func (f *features) detect(plain bool) error {
	version := 10*integer(gl.MAJOR_VERSION) + integer(gl.MINOR_VERSION)
	if version < 41 {
		_ = check("") // before 3.0, asking was itself an error
		return fmt.Errorf("OpenGL 4.1 is needed, and the context is %s: ask for a 4.1 core profile", gl.GoStr(gl.GetString(gl.VERSION)))
	}
	has := map[string]bool{}
	for i := range uint32(integer(gl.NUM_EXTENSIONS)) {
		has[gl.GoStr(gl.GetStringi(gl.EXTENSIONS, i))] = true
	}
	*f = features{
		textureStorage: !plain && (version >= 42 || has["GL_ARB_texture_storage"]),
		bufferStorage:  !plain && (version >= 44 || has["GL_ARB_buffer_storage"]),
		bptc:           !plain && (version >= 42 || has["GL_ARB_texture_compression_bptc"]),
		blockUnpacking: version >= 42 || has["GL_ARB_compressed_texture_pixel_storage"],
		s3tc:           has["GL_EXT_texture_compression_s3tc"],
		// A core profile may list only the extension that builds on EXT_texture_sRGB.
		s3tcSRGB: has["GL_EXT_texture_sRGB"] || has["GL_EXT_texture_sRGB_decode"],

		maxSide:     integer(gl.MAX_TEXTURE_SIZE),
		maxCubeSide: integer(gl.MAX_CUBE_MAP_TEXTURE_SIZE),
		maxLayers:   integer(gl.MAX_ARRAY_TEXTURE_LAYERS),
	}
	return check("asking what the driver has")
}

func integer(name uint32) int {
	var value int32
	gl.GetIntegerv(name, &value)
	return int(value)
}
