package inspector

import (
	"cmp"
	"errors"
	"image"
	"image/color"
	"math"
	"net/http"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
	"github.com/quarry/quarry/internal/raw"
)

// preview returns a texture's first layer, no larger than the request's size. It reads only
// the smallest mip that will do, and loads nothing.
func (in *Inspector) preview(r *http.Request) (any, error) {
	const largest, usual = 1024, 64
	side := cmp.Or(number(r, "size", largest), usual)
	id, err := assetID(r)
	if err != nil {
		return nil, err
	}
	h, err := in.d.FindID(id)
	if err != nil {
		return nil, err
	}
	if info, _ := in.d.Info(h); info.Type != asset.TextureType.Name() {
		return nil, errors.New("only a texture has a preview")
	}
	select {
	case in.painters <- struct{}{}:
		defer func() { <-in.painters }()
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	record, _, err := in.d.Peek(h, 0)
	if err != nil {
		return nil, err
	}
	mip := smallestMip(raw.At[asset.Texture](record), side)
	record, part, err := in.d.Peek(h, asset.Part(mip+1))
	if err != nil {
		return nil, err
	}
	texture := raw.At[asset.Texture](record)
	layer, err := pixels.Layer(texture, mip, 0, part)
	if err != nil {
		return nil, err
	}
	return shrink(layer.RGBA(), side, shaderOf(texture)), nil
}

func smallestMip(t *asset.Texture, side int) (mip int) {
	for mip+1 < int(t.Mips) && int(max(t.Width, t.Height)>>(mip+1)) >= side {
		mip++
	}
	return mip
}

// shrink averages boxes of pixels, by their alpha, so that neither side exceeds the given one.
func shrink(m pixels.Image, side int, shade func(pixels.Color) pixels.Color) *image.NRGBA {
	box := (max(m.Width, m.Height) + side - 1) / side
	out := image.NewNRGBA(image.Rect(0, 0, (m.Width+box-1)/box, (m.Height+box-1)/box))
	row, sums := make([]pixels.Color, m.Width), make([]pixels.Color, out.Rect.Dx())
	for y := range out.Rect.Dy() {
		clear(sums)
		rows := min(box, m.Height-y*box)
		for i := range rows {
			m.ReadRow(row, y*box+i)
			for x, pixel := range row {
				sum, alpha := &sums[x/box], pixel[3]
				*sum = pixels.Color{sum[0] + pixel[0]*alpha, sum[1] + pixel[1]*alpha, sum[2] + pixel[2]*alpha, sum[3] + alpha}
			}
		}
		for x, sum := range sums {
			c := shade(pixels.Color{sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3], sum[3] / float32(rows*min(box, m.Width-x*box))})
			out.SetNRGBA(x, y, color.NRGBA{R: unorm8(c[0]), G: unorm8(c[1]), B: unorm8(c[2]), A: unorm8(c[3])})
		}
	}
	return out
}

func unorm8(v float32) uint8 { return uint8(pixels.Unorm(v, math.MaxUint8)) }

// shaderOf returns what makes a texture's stored values look as an artist expects.
func shaderOf(t *asset.Texture) func(pixels.Color) pixels.Color {
	const gamma = 2.2
	signed := t.Format == asset.BC4Signed || t.Format == asset.BC5Signed
	light := t.Format == asset.RGBA16F || t.Format == asset.RGBA32F || t.Format == asset.BC6H || t.Format == asset.BC6HSigned
	normal := t.Flags&asset.NormalMap != 0
	impliedZ := normal && (t.Format == asset.RG8 || t.Format == asset.BC5 || t.Format == asset.BC5Signed)
	return func(c pixels.Color) pixels.Color {
		for i := range 3 {
			if signed {
				c[i] = (c[i] + 1) / 2
			} else if light && !normal {
				c[i] = float32(math.Pow(float64(c[i]), 1/gamma))
			}
		}
		if impliedZ {
			x, y := float64(2*c[0]-1), float64(2*c[1]-1)
			c[2] = float32(math.Sqrt(max(1-x*x-y*y, 0))+1) / 2
		}
		return c
	}
}
