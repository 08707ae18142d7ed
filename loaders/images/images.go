// Package images loads PNG, JPEG, TGA, BMP, WebP, Radiance HDR and DDS files as
// textures, losing nothing: 8-bit images become RGBA8, deeper ones RGBA16 and
// HDR ones RGBA32F, while a DDS keeps its blocks, mips and layers. Alpha is
// straight, and the colour under transparent pixels is kept.
package images

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// Loader reads an image file as one Texture.
var Loader = &loaders.Loader{
	Name:       "image",
	Version:    1,
	Extensions: []string{".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tga", ".bmp", ".webp", ".hdr", ".rgbe", ".dds"},
	Sniff:      func(head []byte) bool { return signed(head) != nil },
	Load: func(src *loaders.Source) ([]*asset.Draft, error) {
		d, err := Decode(src.Data, src.Name, src.Limits)
		if err != nil {
			return nil, err
		}
		return []*asset.Draft{d.As(src.Dep)}, nil
	},
}

type format struct {
	name   string
	sniff  func(head []byte) bool
	decode func(data []byte, limits asset.Limits) (*asset.Draft, error)
}

// signedFormats are those that start with a signature, which is all but TGA.
var signedFormats = []format{
	{"PNG", isPNG, decodePNG},
	{"JPEG", isJPEG, decodeJPEG},
	{"BMP", isBMP, decodeBMP},
	{"WebP", isWebP, decodeWebP},
	{"Radiance HDR", isHDR, decodeHDR},
	{"DDS", isDDS, decodeDDS},
}

func signed(head []byte) *format {
	if i := slices.IndexFunc(signedFormats, func(f format) bool { return f.sniff(head) }); i >= 0 {
		return &signedFormats[i]
	}
	return nil
}

// Decode returns an unnamed Texture draft of the image file in data, and may
// share data's memory. The content decides the format; name, which may be
// empty, only supplies an extension as a hint. An image beyond the limits gives
// an *asset.LimitError before its pixels are allocated.
func Decode(data []byte, name string, limits asset.Limits) (*asset.Draft, error) {
	f := signed(data)
	switch {
	case f != nil:
	case len(data) == 0:
		return nil, errors.New("the image is empty")
	case mayBeTGA(data) || strings.EqualFold(path.Ext(name), ".tga"):
		f = &format{name: "TGA", decode: decodeTGA}
	default:
		return nil, fmt.Errorf("not a PNG, JPEG, TGA, BMP, WebP, Radiance HDR or DDS image: it starts with %q", data[:min(len(data), 8)])
	}
	d, err := f.decode(data, limits)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return d, nil
}
