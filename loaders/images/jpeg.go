package images

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/images/internal/jpeg"
)

// isJPEG looks for the start marker and the marker after it.
func isJPEG(head []byte) bool {
	return hasAt(head, 0, "\xff\xd8\xff") && len(head) > 3 && head[3] >= 0xc0
}

func decodeJPEG(data []byte, limits asset.Limits) (*asset.Draft, error) {
	width, height, err := jpeg.Size(data)
	if err == nil {
		err = checkSize(width, height, asset.RGBA8, limits)
	}
	if err == nil && doubtful(data, asset.RGBA8.Size(width, height), limits) {
		err = jpeg.Skim(data)
	}
	if err != nil {
		return nil, err
	}
	m, err := jpeg.Decode(data)
	if err != nil {
		return nil, err
	}
	var planes []func(y int) []byte
	for _, p := range m.Planes {
		planes = append(planes, upsample(p.Samples, p.Stride, axis{m.Width, p.H, m.MaxH}, axis{m.Height, p.V, m.MaxV}))
	}
	c := newCanvas(m.Width, m.Height, asset.RGBA8)
	for y := range c.height {
		row, first := c.row(y), planes[0](y)
		switch m.Model {
		case jpeg.Grey:
			interleave(row, first, first, first)
		case jpeg.RGB, jpeg.CMYK:
			interleave(row, first, planes[1](y), planes[2](y))
		case jpeg.YCbCr, jpeg.YCCK:
			fullRange.convert(row, first, planes[1](y), planes[2](y))
		}
		if len(planes) == 4 {
			applyBlack(row, planes[3](y), m.Model == jpeg.YCCK)
		}
	}
	return c.draft(asset.SRGB), nil
}

// applyBlack darkens a row by its black ink, inverting the colours first if asked.
func applyBlack(row, black []byte, invert bool) {
	for x, k := range black {
		for i := x * 4; i < x*4+3; i++ {
			if invert {
				row[i] = ^row[i]
			}
			row[i] = byte((int(row[i])*int(k) + 127) / 255)
		}
	}
}
