//go:build gl && cgo

package opengl

import (
	"fmt"
	"math"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
)

func targetOf(spec gpu.TextureSpec) uint32 {
	switch {
	case spec.Cube && spec.Layers > 6:
		return gl.TEXTURE_CUBE_MAP_ARRAY
	case spec.Cube:
		return gl.TEXTURE_CUBE_MAP
	case spec.Layers > 1:
		return gl.TEXTURE_2D_ARRAY
	}
	return gl.TEXTURE_2D
}

// imageOf returns the two-dimensional target of one layer, or false for an array, which has none.
func imageOf(target uint32, layer int) (uint32, bool) {
	if target == gl.TEXTURE_CUBE_MAP {
		return gl.TEXTURE_CUBE_MAP_POSITIVE_X + uint32(layer), true
	}
	return target, target == gl.TEXTURE_2D
}

// CreateTexture implements [gpu.Device]. The texture filters trilinearly and repeats, unless
// the engine binds a sampler. Its first row is the top one, which suits UVs that start there.
func (d *Device) CreateTexture(spec gpu.TextureSpec) (gpu.Object, error) {
	if err := d.fits(spec); err != nil {
		return 0, err
	}
	target := targetOf(spec)
	gl.GenTextures(1, &d.name)
	texture := gpu.Object(target)<<32 | gpu.Object(d.name)
	d.textures[texture] = spec
	gl.BindTexture(target, d.name)
	gl.TexParameteri(target, gl.TEXTURE_MAX_LEVEL, int32(spec.Mips-1))
	gl.TexParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR)
	if f := spec.Format; f == asset.R8 || f == asset.BC4 || f == asset.BC4Signed {
		gl.TexParameteri(target, gl.TEXTURE_SWIZZLE_G, gl.RED)
		gl.TexParameteri(target, gl.TEXTURE_SWIZZLE_B, gl.RED)
	}
	mips, format, width, height := int32(spec.Mips), internalFormat(spec), int32(spec.Width), int32(spec.Height)
	switch _, flat := imageOf(target, 0); {
	case !d.textureStorage:
		for mip := range spec.Mips {
			allocateMip(target, spec, mip)
		}
	case flat:
		gl.TexStorage2D(target, mips, format, width, height)
	default:
		gl.TexStorage3D(target, mips, format, width, height, int32(spec.Layers))
	}
	return d.created(texture, "creating a texture")
}

func (d *Device) fits(spec gpu.TextureSpec) error {
	side := d.maxSide
	if spec.Cube {
		side = d.maxCubeSide
	}
	switch {
	case max(spec.Width, spec.Height) > side:
		return fmt.Errorf("%d×%d is over the driver's limit of %d pixels a side: start from a coarser mip", spec.Width, spec.Height, side)
	case spec.Layers > d.maxLayers:
		return fmt.Errorf("%d layers are over the driver's limit of %d", spec.Layers, d.maxLayers)
	case spec.Format.Compressed() && !d.textureStorage && spec.Format.Size(spec.Width, spec.Height)*int64(spec.Layers) > math.MaxInt32:
		return fmt.Errorf("a compressed mip of 2 GiB is too much for OpenGL 4.1: %w", gpu.ErrOutOfMemory)
	}
	return nil
}

// allocateMip is how OpenGL 4.1 makes room, one image at a time.
func allocateMip(target uint32, spec gpu.TextureSpec, mip int) {
	w, h := spec.MipSize(mip)
	level, width, height, layers := int32(mip), int32(w), int32(h), int32(spec.Layers)
	f, internal, size := formats[spec.Format], internalFormat(spec), int32(spec.Format.Size(w, h))
	for layer := range spec.Layers {
		switch image, flat := imageOf(target, layer); {
		case flat && spec.Format.Compressed():
			gl.CompressedTexImage2D(image, level, internal, width, height, 0, size, nil)
		case flat:
			gl.TexImage2D(image, level, int32(internal), width, height, 0, f.channels, f.number, nil)
		case spec.Format.Compressed():
			gl.CompressedTexImage3D(target, level, internal, width, height, layers, 0, size*layers, nil)
			return
		default:
			gl.TexImage3D(target, level, int32(internal), width, height, layers, 0, f.channels, f.number, nil)
			return
		}
	}
}

// WriteTexture implements [gpu.Device].
func (d *Device) WriteTexture(texture gpu.Object, r gpu.Region, data []byte) error {
	return d.writeRows(texture, r, data, 0, len(data))
}

// Reveal implements [gpu.Device], by the texture's base level, which no sampler overrides.
func (d *Device) Reveal(texture gpu.Object, mip int) error {
	gl.BindTexture(Target(texture), Name(texture))
	gl.TexParameteri(Target(texture), gl.TEXTURE_BASE_LEVEL, int32(mip))
	return check("revealing a mip")
}
