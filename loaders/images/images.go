// Package images loads image files as textures, without losing anything.
package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// Loader reads an image file as one Texture.
var Loader = &loaders.Loader{
	Name:       "image",
	Version:    1,
	Extensions: []string{".png", ".jpg", ".jpeg"},
	Sniff:      func(head []byte) bool { return isPNG(head) || isJPEG(head) },
	Load: func(src *loaders.Source) ([]*asset.Draft, error) {
		d, err := Decode(src.Data, src.Name, src.Limits)
		if err != nil {
			return nil, err
		}
		return []*asset.Draft{d.As(src.Dep)}, nil
	},
}

func isPNG(head []byte) bool  { return bytes.HasPrefix(head, []byte("\x89PNG")) }
func isJPEG(head []byte) bool { return bytes.HasPrefix(head, []byte("\xff\xd8\xff")) }

// Decode returns an unnamed Texture draft of the image file in data. The name,
// which may be empty, only supplies an extension as a hint.
func Decode(data []byte, name string, limits asset.Limits) (*asset.Draft, error) {
	readConfig, read := png.DecodeConfig, png.Decode
	if isJPEG(data) {
		readConfig, read = jpeg.DecodeConfig, jpeg.Decode
	} else if !isPNG(data) {
		return nil, fmt.Errorf("%s: %w", name, errors.ErrUnsupported)
	}
	config, err := readConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if err := limits.CheckImageSide(int64(max(config.Width, config.Height))); err != nil {
		return nil, err
	}
	if err := limits.CheckBytes(asset.RGBA8.Size(config.Width, config.Height)); err != nil {
		return nil, err
	}
	decoded, err := read(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	straight, ok := decoded.(*image.NRGBA)
	if !ok {
		straight = image.NewNRGBA(decoded.Bounds())
		draw.Draw(straight, straight.Rect, decoded, image.Point{}, draw.Src)
	}
	d := asset.TextureType.Draft(asset.Texture{
		Width: uint32(config.Width), Height: uint32(config.Height), Layers: 1, Mips: 1, Format: asset.RGBA8, Flags: asset.SRGB,
	})
	d.AddPart(straight.Pix)
	return d, nil
}
