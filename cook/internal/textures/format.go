package textures

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn"
	"github.com/quarry/quarry/internal/pixels"
)

// channelsOf returns 1 for grey formats, 2 for those with red and green, and otherwise 4.
func channelsOf(f asset.PixelFormat) int {
	switch f {
	case asset.R8, asset.BC4, asset.BC4Signed:
		return 1
	case asset.RG8, asset.BC5, asset.BC5Signed:
		return 2
	}
	return 4
}

func isFloat(f asset.PixelFormat) bool {
	rgba := pixels.RGBAFormat(f)
	return rgba == asset.RGBA16F || rgba == asset.RGBA32F
}

// holdsSRGB reports whether a texture in format f may be marked as sRGB.
func holdsSRGB(f asset.PixelFormat) bool {
	return !isFloat(f) && (channelsOf(f) == 4 || f == asset.R8)
}

// content is what the choice of a format needs to know of the pixels.
type content struct {
	translucent bool // some alpha is not 1
	colored     bool // some pixel is not grey
	negative    bool // some channel is
	backward    int  // how many pixels, taken as normals, clearly point into the surface
	pixels      int
}

// leastForward is the blue below which a normal clearly points into the surface.
const leastForward = 0.4

func (c *content) add(m pixels.Image) {
	c.pixels += m.Width * m.Height
	if m.Format == asset.RGBA8 {
		c.addBytes(m.Data[:4*m.Width*m.Height])
		return
	}
	row := make([]pixels.Color, m.Width)
	for y := range m.Height {
		m.ReadRow(row, y)
		for i := range row {
			p := &row[i]
			c.translucent = c.translucent || p[3] != 1
			c.colored = c.colored || p[0] != p[1] || p[1] != p[2]
			c.negative = c.negative || p[0] < 0 || p[1] < 0 || p[2] < 0
			if p[2] < leastForward {
				c.backward++
			}
		}
	}
}

func (c *content) addBytes(rgba []byte) {
	alpha, hue, backward := byte(255), byte(0), 0
	for ; len(rgba) >= 4; rgba = rgba[4:] {
		alpha, hue = alpha&rgba[3], hue|(rgba[0]^rgba[1])|(rgba[1]^rgba[2])
		if rgba[2] < leastForward*255 {
			backward++
		}
	}
	c.translucent, c.colored, c.backward = c.translucent || alpha != 255, c.colored || hue != 0, c.backward+backward
}

func (c *content) needsAlpha(reads Reads) bool { return c.translucent && reads.has(anyAlpha) }

// chooseFormat returns the smallest format that serves every read of a source that is not
// compressed. For Best that may be BC7, which [nearlyExactInBC1] can still overrule.
func chooseFormat(from asset.PixelFormat, c content, reads Reads, how Compression) asset.PixelFormat {
	rgb, alpha := reads.rgb(), c.needsAlpha(reads)
	switch {
	case rgb == normals && !alpha && (channelsOf(from) == 2 || c.backward <= c.pixels/100):
		return asset.BC5
	case isFloat(from) && (alpha || c.negative):
		return asset.RGBA16F
	case isFloat(from):
		return asset.BC6H
	case alpha && how == Fast:
		return asset.BC3
	case alpha:
		return asset.BC7
	case rgb.only(dataR|testedR) || rgb.only(dataRGB|testedR) && !c.colored:
		return asset.BC4
	case how == Fast:
		return asset.BC1
	case rgb.only(dataR | dataG | testedR):
		return asset.BC5
	}
	return asset.BC7
}

// nearlyExactInBC1 reports whether BC1, at half the size of BC7, keeps the colours of m, an
// RGBA8 image, to a mean squared error of 2 (45 dB) and no channel of any pixel is off by over 24.
func nearlyExactInBC1(m pixels.Image) bool {
	const meanSquared, worst = 2, 24
	budget := int64(meanSquared * 3 * m.Width * m.Height)
	const rows = 32
	opaque, blocks := make([]byte, 4*m.Width*rows), make([]byte, asset.BC1.Size(m.Width, rows))
	for y := 0; y < m.Height; y += rows {
		height := min(rows, m.Height-y)
		strip := m.Data[4*m.Width*y:][:4*m.Width*height]
		for i := range copy(opaque, strip) / 4 {
			opaque[4*i+3] = 255
		}
		bcn.Encode(blocks, opaque, asset.BC1, m.Width, height)
		bcn.Decode(opaque, blocks, asset.BC1, m.Width, height)
		for i, v := range strip {
			if miss := int64(v) - int64(opaque[i]); i%4 < 3 {
				if budget -= miss * miss; budget < 0 || miss*miss > worst*worst {
					return false
				}
			}
		}
	}
	return true
}
