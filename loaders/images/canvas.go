package images

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
)

// A canvas is one uncompressed image with its top row first.
type canvas struct {
	width, height int
	format        asset.PixelFormat
	pix           []byte
}

// checkSize returns an error unless the limits allow an image.
func checkSize(width, height int, format asset.PixelFormat, limits asset.Limits) error {
	const largestSide = 1 << 19 // of a Texture, whatever the limits
	if width < 1 || height < 1 {
		return fmt.Errorf("an image cannot be %d×%d", width, height)
	}
	limits.ImageSide = min(limits.ImageSide, largestSide)
	err := limits.CheckImageSide(int64(max(width, height)))
	if err == nil {
		err = limits.CheckBytes(format.Size(width, height))
	}
	if err != nil {
		return fmt.Errorf("a %d×%d image is too large: %w", width, height, err)
	}
	return nil
}

// doubtful reports whether a file claims pixels that are large, and far larger than itself.
// A decoder reads such a file through once before it allocates them, in case they are not there.
func doubtful(data []byte, pixelBytes int64, limits asset.Limits) bool {
	const usualRatio, shareOfLimit = 64, 16
	return pixelBytes/usualRatio > int64(len(data)) && limits.CheckBytes(pixelBytes*shareOfLimit) != nil
}

// newCanvas allocates an image that has passed checkSize.
func newCanvas(width, height int, format asset.PixelFormat) *canvas {
	return &canvas{width, height, format, make([]byte, format.Size(width, height))}
}

func (c *canvas) row(y int) []byte {
	size := len(c.pix) / c.height
	return c.pix[y*size:][:size]
}

// flip exchanges the top and the bottom.
func (c *canvas) flip() {
	var spare []byte
	for y := range c.height / 2 {
		upper, lower := c.row(y), c.row(c.height-1-y)
		spare = append(spare[:0], upper...)
		copy(upper, lower)
		copy(lower, spare)
	}
}

// showIfInvisible makes an RGBA8 image opaque if its alpha is 0 throughout,
// which is how writers leave a channel that they do not use.
func (c *canvas) showIfInvisible() {
	for pixel := range slices.Chunk(c.pix, 4) {
		if pixel[3] != 0 {
			return
		}
	}
	for pixel := range slices.Chunk(c.pix, 4) {
		pixel[3] = 255
	}
}

func (c *canvas) draft(flags asset.TextureFlags) *asset.Draft {
	d := asset.TextureType.Draft(asset.Texture{
		Width: uint32(c.width), Height: uint32(c.height), Layers: 1, Mips: 1, Format: c.format, Flags: flags,
	})
	d.AddPart(c.pix)
	return d
}

// A palette holds RGBA8 pixels, as little-endian words.
type palette [256]uint32

const opaque = 0xff << 24

func rgba(r, g, b, a byte) uint32 {
	return uint32(r) | uint32(g)<<8 | uint32(b)<<16 | uint32(a)<<24
}

// expand fills a row of RGBA8 from indices of 1, 2, 4 or 8 bits, the highest first.
func (p *palette) expand(dst, indices []byte, depth int) {
	for x := range len(dst) / 4 {
		bit := x * depth
		le.PutUint32(dst[x*4:], p[indices[bit/8]<<(bit%8)>>(8-depth)])
	}
}
