package textures

import (
	"math/bits"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
)

// A plan is everything that is decided about a texture before its mips are made.
type plan struct {
	src   asset.Texture
	parts [][]byte
	out   asset.Texture
	skip  int // the number of out's first mip in the source's chain
	space space
	test  *alphaTest // whose coverage to keep, if any
}

func newPlan(src asset.Texture, parts [][]byte, u Usage, s Settings) *plan {
	p := &plan{src: src, parts: parts, out: src}
	u = s.applyTo(u, &src)
	if u.Reads.has(normals) && !p.mayHoldNormals() {
		u.Reads = u.Reads&^normals | dataRGB
	}
	p.out.Format = p.format(u.Reads, s)
	p.setSize(s)

	from, to := src.Format, p.out.Format
	isSRGB := u.Reads.has(anyColor) && s.ColorSpace != Linear
	// Formats with one or two channels and no sRGB variant hold numbers, which must not change.
	numbers := !holdsSRGB(to) && channelsOf(to) < 4
	p.space = space{
		from:     from,
		fromSRGB: isSRGB && holdsSRGB(from) && !numbers,
		srgb:     isSRGB && holdsSRGB(to) && (holdsSRGB(from) || isFloat(from) && channelsOf(from) == 4),
		covered:  u.Reads.rgb() == coveredColor,
		normals:  u.Reads.rgb() == normals,
		opaque:   !u.Reads.has(anyAlpha) && (to == asset.BC1 || to.Compressed() && s.Format == 0),
	}
	p.out.Flags &^= asset.SRGB | asset.NormalMap
	if p.space.srgb {
		p.out.Flags |= asset.SRGB
	}
	if p.space.normals {
		p.out.Flags |= asset.NormalMap
	}

	// A channel that is also read as a number must keep its values.
	switch {
	case u.Reads&anyAlpha == testedA:
		p.test = &alphaTest{3, u.Cutoff}
	case u.Reads.rgb() == testedR:
		p.test = &alphaTest{0, u.Cutoff}
	}
	return p
}

// size returns the bytes of the result.
func (p *plan) size() (total int64) {
	for mip := range int(p.out.Mips) {
		total += p.out.Format.Size(p.out.MipSize(mip)) * int64(p.out.Layers)
	}
	return total
}

// source returns a layer of one of the source's own mips.
func (p *plan) source(mip, layer int) pixels.Image {
	width, height := p.src.MipSize(mip)
	size := int(p.src.Format.Size(width, height))
	return pixels.Image{Format: p.src.Format, Width: width, Height: height, Data: p.parts[mip][layer*size:][:size]}
}

func (p *plan) content() (c content) {
	for layer := range int(p.src.Layers) {
		c.add(p.source(0, layer).RGBA())
	}
	return c
}

// mayHoldNormals reports whether the source can be directions in the usual encoding.
// Renormalising anything else would ruin it.
func (p *plan) mayHoldNormals() bool {
	f := p.src.Format
	return channelsOf(f) == 2 || channelsOf(f) == 4 && (!isFloat(f) || !p.content().negative)
}

func (p *plan) format(reads Reads, s Settings) asset.PixelFormat {
	from := p.src.Format
	switch {
	case s.Format != 0:
		return s.Format
	case s.Compression == None || from.Compressed():
		return from
	}
	c := p.content()
	to := chooseFormat(from, c, reads, s.Compression)
	if to == asset.BC7 && !c.needsAlpha(reads) && !reads.has(normals) && p.suitsBC1() {
		to = asset.BC1
	}
	if width, height := p.src.MipSize(0); pixels.RGBAFormat(from).Size(width, height) <= to.Size(width, height) {
		return from // the texture is so thin that blocks would save nothing
	}
	return to
}

func (p *plan) suitsBC1() bool {
	for layer := range int(p.src.Layers) {
		if m := p.source(0, layer).RGBA(); m.Format != asset.RGBA8 || !nearlyExactInBC1(m) {
			return false
		}
	}
	return true
}

// keepsBlocks reports whether the source is compressed already, and passes through as it is.
func (p *plan) keepsBlocks() bool { return p.src.Format.Compressed() && p.out.Format == p.src.Format }

func (p *plan) setSize(s Settings) {
	side, own := int(max(p.src.Width, p.src.Height)), int(p.src.Mips)
	for s.MaxSide > 0 && side>>p.skip > s.MaxSide {
		p.skip++
	}
	if p.keepsBlocks() {
		p.skip = min(p.skip, own-1)
	}
	width, height := p.src.MipSize(p.skip)
	p.out.Width, p.out.Height, p.out.Mips = uint32(width), uint32(height), uint32(max(own-p.skip, 1))
	if s.Mips && !p.keepsBlocks() {
		p.out.Mips = uint32(bits.Len(uint(side >> p.skip)))
	}
}
