package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"

	"github.com/quarry/quarry/asset"
)

func isPNG(head []byte) bool { return hasAt(head, 0, pngSignature) }

// decodePNG gives image/png only the chunks that make the picture, since it
// refuses a file for faults elsewhere that viewers pass over.
func decodePNG(data []byte, limits asset.Limits) (*asset.Draft, error) {
	f, err := readPNG(data)
	if err != nil {
		return nil, err
	}
	format := asset.RGBA8
	if f.depth == 16 {
		format = asset.RGBA16
	}
	if err := checkSize(f.width, f.height, format, limits); err != nil {
		return nil, err
	}
	const bestDeflateRatio = 1032
	if f.inflatedSize()/bestDeflateRatio > int64(len(data)) {
		return nil, cutShort(data, "the pixels")
	}
	if doubtful(data, format.Size(f.width, f.height), limits) {
		if err := f.copyRows(io.Discard); err != nil {
			return nil, f.pixelError(err)
		}
	}
	c := &canvas{f.width, f.height, format, f.plainPixels()}
	if c.pix == nil {
		if c.pix, err = f.anyPixels(); err != nil {
			return nil, err
		}
	}
	if f.linear() {
		return c.draft(0), nil
	}
	return c.draft(asset.SRGB), nil
}

func (f *pngFile) anyPixels() ([]byte, error) {
	decoded, err := png.Decode(f.reader())
	if errors.Is(err, png.FormatError("too much pixel data")) {
		if err = f.dropSurplus(); err == nil {
			decoded, err = png.Decode(f.reader())
		}
	}
	if err != nil {
		return nil, f.pixelError(err)
	}
	return straightPixels(decoded), nil
}

func (f *pngFile) pixelError(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errors.New("they are cut short")
	}
	return fmt.Errorf("the pixels from offset %d on: %w", f.pixelsAt, cause)
}

// straightPixels returns the RGBA8 or RGBA16 of an image from image/png, in its
// own memory where it can. That package premultiplies only what is opaque.
func straightPixels(decoded image.Image) []byte {
	switch m := decoded.(type) {
	case *image.NRGBA:
		return m.Pix
	case *image.RGBA:
		return m.Pix
	case *image.NRGBA64:
		return swapPairs(m.Pix)
	case *image.RGBA64:
		return swapPairs(m.Pix)
	case *image.Gray:
		pix := make([]byte, len(m.Pix)*4)
		interleave(pix, m.Pix, m.Pix, m.Pix)
		return pix
	case *image.Gray16:
		pix := bytes.Repeat([]byte{0xff}, len(m.Pix)*4)
		for i := range len(m.Pix) / 2 {
			for channel := range 3 {
				copy(pix[i*8+channel*2:], m.Pix[i*2:][:2])
			}
		}
		return swapPairs(pix)
	}
	m := decoded.(*image.Paletted)
	var colours palette
	for i, entry := range m.Palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		colours[i] = rgba(c.R, c.G, c.B, c.A)
	}
	pix := make([]byte, len(m.Pix)*4)
	colours.expand(pix, m.Pix, 8)
	return pix
}

func swapPairs(b []byte) []byte {
	for pair := range slices.Chunk(b, 2) {
		pair[0], pair[1] = pair[1], pair[0]
	}
	return b
}
