package asset

import (
	"fmt"
	"math/bits"
)

// PixelFormat is the layout of a texture's pixels. Alpha is straight.
type PixelFormat uint32

// The pixel formats. Integer channels are normalised.
const (
	R8 PixelFormat = iota + 1 // shown as grey
	RG8
	RGBA8
	RGBA16
	RGBA16F
	RGBA32F
	BC1
	BC2
	BC3
	BC4 // shown as grey
	BC4Signed
	BC5
	BC5Signed
	BC6H
	BC6HSigned
	BC7
)

var pixelFormats = [...]struct {
	name string
	size int64 // of a pixel, or of a 4×4 block
}{
	R8: {"R8", 1}, RG8: {"RG8", 2}, RGBA8: {"RGBA8", 4}, RGBA16: {"RGBA16", 8},
	RGBA16F: {"RGBA16F", 8}, RGBA32F: {"RGBA32F", 16},
	BC1: {"BC1", 8}, BC2: {"BC2", 16}, BC3: {"BC3", 16}, BC4: {"BC4", 8}, BC4Signed: {"BC4 signed", 8},
	BC5: {"BC5", 16}, BC5Signed: {"BC5 signed", 16}, BC6H: {"BC6H", 16}, BC6HSigned: {"BC6H signed", 16}, BC7: {"BC7", 16},
}

func (f PixelFormat) valid() bool { return f >= R8 && f <= BC7 }

// String returns a name such as "RGBA8" or "BC5 signed".
func (f PixelFormat) String() string {
	if !f.valid() {
		return fmt.Sprintf("PixelFormat(%d)", uint32(f))
	}
	return pixelFormats[f].name
}

// Compressed reports whether f stores blocks of 4×4 pixels.
func (f PixelFormat) Compressed() bool { return f >= BC1 && f <= BC7 }

// Size returns the bytes of one image. Rows are not padded.
func (f PixelFormat) Size(width, height int) int64 {
	if !f.valid() {
		return 0
	}
	if f.Compressed() {
		width, height = (width+3)/4, (height+3)/4
	}
	return int64(width) * int64(height) * pixelFormats[f].size
}

// TextureFlags qualify a texture.
type TextureFlags uint32

// The texture flags.
const (
	SRGB      TextureFlags = 1 << iota // the colour channels are sRGB-encoded
	NormalMap                          // the pixels are tangent-space normals; with two channels, Z is implied
	CubeMap                            // the layers are faces: +X, -X, +Y, -Y, +Z, -Z
)

// A Texture is an image with its mips. Part n+1 is mip n, the largest first.
// It holds each layer in turn, with the top row first.
type Texture struct {
	Base
	Width, Height uint32 // of the largest mip, in pixels
	Layers        uint32 // at least 1
	Mips          uint32 // at least 1, and they may stop short of one pixel
	Format        PixelFormat
	Flags         TextureFlags
}

// MipSize returns the width and height of a mip.
func (t *Texture) MipSize(mip int) (width, height int) {
	return int(max(t.Width>>mip, 1)), int(max(t.Height>>mip, 1))
}

// maxTextureSide keeps the size of a mip from overflowing.
const maxTextureSide = 1 << 19

func (t *Texture) check(shape Shape) error {
	switch {
	case !t.Format.valid():
		return fmt.Errorf("unknown pixel format %d", t.Format)
	case min(t.Width, t.Height, t.Layers) == 0 || max(t.Width, t.Height, t.Layers) > maxTextureSide:
		return fmt.Errorf("a texture cannot be %d×%d with %d layers", t.Width, t.Height, t.Layers)
	case t.Mips == 0 || int64(t.Mips) > int64(bits.Len32(max(t.Width, t.Height))):
		return fmt.Errorf("a %d×%d texture cannot have %d mips", t.Width, t.Height, t.Mips)
	case t.Flags&CubeMap != 0 && (t.Layers%6 != 0 || t.Width != t.Height):
		return fmt.Errorf("a cube map cannot be %d×%d with %d layers", t.Width, t.Height, t.Layers)
	}
	for mip := range int(t.Mips) {
		if err := shape.CheckPart("mip", Part(mip+1), t.Format.Size(t.MipSize(mip))*int64(t.Layers)); err != nil {
			return err
		}
	}
	return nil
}
