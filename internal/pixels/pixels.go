// Package pixels converts an image of any [asset.PixelFormat] to plain RGBA, for
// exporters, for cooking and for devices that lack a format. Values stay as they
// are stored: nothing here changes a colour space.
package pixels

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn"
)

// An Image is one layer of one mip: unpadded rows of pixels or blocks, the top row first.
// Data must hold Format.Size(Width, Height) bytes, and needs no alignment.
type Image struct {
	Format        asset.PixelFormat
	Width, Height int
	Data          []byte
}

// New returns an image whose bytes are all 0.
func New(f asset.PixelFormat, width, height int) Image {
	return Image{f, width, height, make([]byte, f.Size(width, height))}
}

// Layer returns one layer of a mip of t, given the part that holds that mip.
// The image shares part's memory.
func Layer(t *asset.Texture, mip, layer int, part []byte) (Image, error) {
	width, height := t.MipSize(mip)
	size := t.Format.Size(width, height)
	switch {
	case size <= 0:
		return Image{}, fmt.Errorf("a texture cannot be %d×%d in %v", width, height, t.Format)
	case layer < 0 || int64(layer) >= int64(t.Layers):
		return Image{}, fmt.Errorf("the texture has no layer %d", layer)
	case int64(len(part))/size <= int64(layer):
		return Image{}, fmt.Errorf("mip %d has %d bytes, too few for layer %d of %d×%d in %v",
			mip, len(part), layer, width, height, t.Format)
	}
	return Image{t.Format, width, height, part[int64(layer)*size:][:size]}, nil
}

// RGBAFormat returns the smallest of RGBA8, RGBA16, RGBA16F and RGBA32F that holds the pixels of f.
func RGBAFormat(f asset.PixelFormat) asset.PixelFormat {
	switch {
	case f.Compressed():
		return bcn.Plain(f)
	case f == asset.R8 || f == asset.RG8:
		return asset.RGBA8
	}
	return f
}

// RGBA returns m in [RGBAFormat](m.Format), which is m itself if it has that format already.
// One channel becomes grey, two leave blue 0, and a missing alpha is 1.
func (m Image) RGBA() Image {
	format := RGBAFormat(m.Format)
	if format == m.Format {
		return m
	}
	rgba := New(format, m.Width, m.Height)
	out := rgba.Data
	switch m.Format {
	case asset.R8:
		for i, v := range m.Data[:len(out)/4] {
			*(*[4]byte)(out[4*i:]) = [4]byte{v, v, v, 255}
		}
	case asset.RG8:
		for i := range len(out) / 4 {
			*(*[4]byte)(out[4*i:]) = [4]byte{m.Data[2*i], m.Data[2*i+1], 0, 255}
		}
	default:
		bcn.Decode(out, m.Data, m.Format, m.Width, m.Height)
	}
	return rgba
}
