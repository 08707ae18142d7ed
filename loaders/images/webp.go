package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"

	"golang.org/x/image/webp"

	"github.com/quarry/quarry/asset"
)

func isWebP(head []byte) bool { return hasAt(head, 0, "RIFF") && hasAt(head, 8, "WEBPVP8") }

func decodeWebP(data []byte, limits asset.Limits) (*asset.Draft, error) {
	picture, alpha, at, err := findWebPPicture(data)
	if err != nil {
		return nil, err
	}
	file := webPFile(picture)
	size, err := webp.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("offset %d: %w", at, err)
	}
	if err := checkSize(size.Width, size.Height, asset.RGBA8, limits); err != nil {
		return nil, err
	}
	lossy := hasAt(picture, 0, "VP8 ")
	if lossy && size.Width*size.Height/(16*16)/8 > len(picture) { // the modes of a macroblock take over one bit
		return nil, cutShort(data, "the pixels")
	}
	if lossy && alpha != nil {
		extended := []byte("VP8X\x0a\x00\x00\x00\x10\x00\x00\x00") // ten bytes, and the flag for alpha
		for _, side := range [...]int{size.Width - 1, size.Height - 1} {
			extended = append(extended, byte(side), byte(side>>8), 0)
		}
		file = webPFile(extended, alpha, picture)
	}
	decoded, err := webp.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("the pixels from offset %d on: %w", at, err)
	}
	var c *canvas
	switch m := decoded.(type) {
	case *image.YCbCr:
		c = lossyCanvas(m)
	case *image.NYCbCrA:
		c = lossyCanvas(&m.YCbCr)
		for i, a := range m.A {
			c.pix[i*4+3] = a
		}
	default:
		c = &canvas{size.Width, size.Height, asset.RGBA8, straightPixels(m)}
	}
	return c.draft(asset.SRGB), nil
}

// findWebPPicture returns the chunks that hold the pixels, and their offset.
// Viewers go by these alone, even where the header's flags disagree.
func findWebPPicture(data []byte) (picture, alpha []byte, at int, err error) {
	for at = 12; len(data)-at >= 8; {
		size := int64(le.Uint32(data[at+4:])) + 8
		if size > int64(len(data)-at) {
			break
		}
		switch chunk := data[at:][:size]; string(chunk[:4]) {
		case "VP8 ", "VP8L":
			return chunk, alpha, at, nil
		case "ALPH":
			alpha = chunk
		case "ANMF":
			return nil, nil, 0, errors.New("it is an animation: save one frame as a still image")
		}
		at += int(size + size%2)
	}
	return nil, nil, 0, cutShort(data, "the pixels")
}

func webPFile(chunks ...[]byte) []byte {
	file := []byte("RIFF....WEBP")
	for _, chunk := range chunks {
		file = append(append(file, chunk...), make([]byte, len(chunk)%2)...)
	}
	le.PutUint32(file[4:], uint32(len(file)-8))
	return file
}

// lossyCanvas converts a VP8 frame, whose range is limited although image.YCbCr's is full.
func lossyCanvas(m *image.YCbCr) *canvas {
	c := newCanvas(m.Rect.Dx(), m.Rect.Dy(), asset.RGBA8)
	across, down := axis{c.width, 1, 2}, axis{c.height, 1, 2}
	cb, cr := upsample(m.Cb, m.CStride, across, down), upsample(m.Cr, m.CStride, across, down)
	for y := range c.height {
		limitedRange.convert(c.row(y), m.Y[y*m.YStride:][:c.width], cb(y), cr(y))
	}
	return c
}
