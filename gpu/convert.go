package gpu

import (
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
)

// adapt returns the given mips of a texture in the nearest format that d supports: its own,
// or else the plain RGBA that loses nothing, or else linear half floats.
func adapt(d Device, s TextureSpec, mips Range) TextureSpec {
	s.Width, s.Height = s.MipSize(mips.First)
	s.Mips = mips.Count
	if d == nil || d.Supports(s) {
		return s
	}
	if s.Format = pixels.RGBAFormat(s.Format); d.Supports(s) {
		return s
	}
	if s.SRGB = false; s.Format != asset.RGBA32F || !d.Supports(s) {
		s.Format = asset.RGBA16F
	}
	return s
}

// convert returns a region's pixels, which are in one format, in the other that adapt chose.
func convert(data []byte, r Region, from, to TextureSpec) []byte {
	src := pixels.Image{Format: from.Format, Width: r.Width, Height: r.Height, Data: data}.RGBA()
	decode := from.SRGB && !to.SRGB
	if src.Format == to.Format && !decode {
		return src.Data
	}
	dst, row := pixels.New(to.Format, r.Width, r.Height), make([]pixels.Color, r.Width)
	for y := range r.Height {
		src.ReadRow(row, y)
		if decode {
			for x, c := range row {
				row[x] = pixels.Color{linear(c[0]), linear(c[1]), linear(c[2]), c[3]}
			}
		}
		dst.WriteRow(row, y)
	}
	return dst.Data
}

func linear(srgb float32) float32 {
	if srgb <= 0.04045 {
		return srgb / 12.92
	}
	return float32(math.Pow((float64(srgb)+0.055)/1.055, 2.4))
}
