package export

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
)

// PNG writes the first layer of t's top mip, decoded, with no change of colour space.
// One channel is written as grey, and two with blue 0. Colour under alpha 0 is kept.
// Formats finer than 8 bits give a 16-bit file: floats are clamped to 0..1, and the
// -1..1 of signed BC4 and BC5 is scaled to it.
func PNG(w io.Writer, t *asset.Texture, topMip []byte) error {
	m, err := decoded(t, topMip)
	if err != nil {
		return err
	}
	bounds := image.Rect(0, 0, m.Width, m.Height)
	if m.Format == asset.RGBA8 {
		return png.Encode(w, &image.NRGBA{Pix: m.Data, Stride: 4 * m.Width, Rect: bounds})
	}
	signed := signedChannels(t.Format)
	out := make([]byte, 0, 8*m.Width*m.Height)
	row := make([]pixels.Color, m.Width)
	for y := range m.Height {
		m.ReadRow(row, y)
		for _, pixel := range row {
			for c, v := range pixel {
				if c < signed {
					v = (v + 1) / 2
				}
				out = binary.BigEndian.AppendUint16(out, pixels.Unorm(v, 0xffff))
			}
		}
	}
	return png.Encode(w, &image.NRGBA64{Pix: out, Stride: 8 * m.Width, Rect: bounds})
}

// decoded returns the first layer of a top mip as RGBA, which the default limits bound.
func decoded(t *asset.Texture, topMip []byte) (pixels.Image, error) {
	var limits asset.Limits
	width, height := t.MipSize(0)
	if err := cmp.Or(limits.CheckImageSide(int64(max(width, height))), limits.CheckBytes(pixels.RGBAFormat(t.Format).Size(width, height))); err != nil {
		return pixels.Image{}, fmt.Errorf("decoding %d×%d in %v: %w", width, height, t.Format, err)
	}
	m, err := pixels.Layer(t, 0, 0, topMip)
	if err != nil {
		return m, err
	}
	return m.RGBA(), nil
}

// signedChannels returns how many of the decoded channels of f run from -1 to 1.
func signedChannels(f asset.PixelFormat) int {
	switch f {
	case asset.BC4Signed:
		return 3
	case asset.BC5Signed:
		return 2
	}
	return 0
}

// PFM writes the first layer of t's top mip, decoded, as a little-endian colour
// Portable Float Map, with no change of colour space. The format has no alpha.
func PFM(w io.Writer, t *asset.Texture, topMip []byte) error {
	m, err := decoded(t, topMip)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	line := fmt.Appendf(nil, "PF\n%d %d\n-1.0\n", m.Width, m.Height)
	row := make([]pixels.Color, m.Width)
	for y := m.Height - 1; y >= 0; y-- {
		m.ReadRow(row, y)
		for _, pixel := range row {
			for _, v := range pixel[:3] {
				line = binary.LittleEndian.AppendUint32(line, math.Float32bits(v))
			}
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
		line = line[:0]
	}
	return out.Flush()
}
