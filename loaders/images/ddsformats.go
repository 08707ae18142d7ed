package images

import (
	"errors"
	"fmt"
	"math"

	"github.com/quarry/quarry/asset"
)

// A ddsEncoding says how the pixels of a DDS become those of a texture.
type ddsEncoding struct {
	format  asset.PixelFormat
	flags   asset.TextureFlags
	convert converter // nil if they are kept as they are
	size    int       // stored bytes in a pixel, if they are converted
}

func (e ddsEncoding) inSRGB() ddsEncoding {
	e.flags |= asset.SRGB
	return e
}

func kept(format asset.PixelFormat) ddsEncoding { return ddsEncoding{format: format} }

func masked(l maskLayout) ddsEncoding {
	return ddsEncoding{format: l.format(), convert: l.converter(), size: l.size}
}

// widened is for floats with fewer than four channels. One channel becomes grey.
func widened(format asset.PixelFormat, channels int) ddsEncoding {
	one := []byte{0, 0x3c}
	if format == asset.RGBA32F {
		one = le.AppendUint32(nil, math.Float32bits(1))
	}
	width := len(one)
	return ddsEncoding{format: format, size: channels * width, convert: func(dst, src []byte) {
		for ; len(dst) > 0; dst, src = dst[4*width:], src[channels*width:] {
			copy(dst, src[:channels*width])
			if channels == 1 {
				copy(dst[width:], src[:width])
				copy(dst[2*width:], src[:width])
			}
			copy(dst[3*width:], one)
		}
	}}
}

// convertR11G11B10 makes halves, which are these floats with a sign and a longer mantissa.
func convertR11G11B10(dst, src []byte) {
	for ; len(dst) > 0; dst, src = dst[8:], src[4:] {
		word := uint64(le.Uint32(src))
		le.PutUint64(dst, word&0x7ff<<4|word>>11&0x7ff<<(16+4)|word>>22<<(32+5)|0x3c00<<48)
	}
}

// convertRGB9E5 reads three mantissas that share an exponent.
func convertRGB9E5(dst, src []byte) {
	for ; len(dst) > 0; dst, src = dst[16:], src[4:] {
		word := le.Uint32(src)
		scale := float32(math.Ldexp(1, int(word>>27)-15-9))
		for c := range 3 {
			le.PutUint32(dst[4*c:], math.Float32bits(float32(word>>(9*c)&0x1ff)*scale))
		}
		le.PutUint32(dst[12:], math.Float32bits(1))
	}
}

// dxgiKept maps the DXGI_FORMAT numbers that a texture can hold as they are. Typeless ones count as UNORM.
var dxgiKept = map[uint32]asset.PixelFormat{
	2: asset.RGBA32F, 10: asset.RGBA16F, 11: asset.RGBA16, 27: asset.RGBA8, 28: asset.RGBA8, 49: asset.RG8, 61: asset.R8,
	70: asset.BC1, 71: asset.BC1, 73: asset.BC2, 74: asset.BC2, 76: asset.BC3, 77: asset.BC3,
	79: asset.BC4, 80: asset.BC4, 81: asset.BC4Signed, 82: asset.BC5, 83: asset.BC5, 84: asset.BC5Signed,
	94: asset.BC6H, 95: asset.BC6H, 96: asset.BC6HSigned, 97: asset.BC7, 98: asset.BC7,
}

var dxgiMasked = map[uint32]maskLayout{
	24: {4, [4]uint32{0x3ff, 0x3ff << 10, 0x3ff << 20, 3 << 30}},
	35: {4, [4]uint32{0xffff, 0xffff << 16}},
	56: {2, [4]uint32{0xffff, 0xffff, 0xffff}},
	65: {1, [4]uint32{3: 0xff}},
	85: {2, [4]uint32{0xf800, 0x7e0, 0x1f}},
	86: bgra5551, 87: bgra8, 88: bgrx8, 90: bgra8, 92: bgrx8,
	115: {2, [4]uint32{0xf00, 0xf0, 0xf, 0xf000}},
}

var dxgiConverted = map[uint32]ddsEncoding{
	6: widened(asset.RGBA32F, 3), 16: widened(asset.RGBA32F, 2), 41: widened(asset.RGBA32F, 1),
	34: widened(asset.RGBA16F, 2), 54: widened(asset.RGBA16F, 1),
	26: {format: asset.RGBA16F, size: 4, convert: convertR11G11B10},
	67: {format: asset.RGBA32F, size: 4, convert: convertRGB9E5},
}

// dxgiSRGB maps each sRGB format to its linear twin.
var dxgiSRGB = map[uint32]uint32{29: 28, 72: 71, 75: 74, 78: 77, 91: 87, 93: 88, 99: 98}

func dxgiEncoding(number uint32) (ddsEncoding, error) {
	if twin, ok := dxgiSRGB[number]; ok {
		e, err := dxgiEncoding(twin)
		return e.inSRGB(), err
	}
	if format, ok := dxgiKept[number]; ok {
		return kept(format), nil
	}
	if layout, ok := dxgiMasked[number]; ok {
		return masked(layout), nil
	}
	if e, ok := dxgiConverted[number]; ok {
		return e, nil
	}
	return ddsEncoding{}, fmt.Errorf("offset 128: DXGI format %d is not supported: save it as BC1 to BC7, UNORM or FLOAT", number)
}

// fourCCs maps the codes of the older header to DXGI formats. That header has
// no word for sRGB, so the formats meant for colour are taken to be so.
var fourCCs = map[string]uint32{
	"DXT1": 72, "DXT3": 75, "DXT5": 78,
	"ATI1": 80, "BC4U": 80, "BC4S": 81, "ATI2": 83, "BC5U": 83, "BC5S": 84,
}

// d3dFormats does the same for the D3DFORMAT numbers that may stand in place of a code.
var d3dFormats = map[uint32]uint32{36: 11, 111: 54, 112: 34, 113: 10, 114: 41, 115: 16, 116: 2}

// The pixel flags of the older header.
const (
	ddsAlpha     = 0x1
	ddsOnlyAlpha = 0x2
	ddsFourCC    = 0x4
	ddsYUV       = 0x200
	ddsLuminance = 0x20000
	ddsSigned    = 0xc0000
)

func legacyEncoding(h *ddsHeader) (ddsEncoding, error) {
	if h.pixelFlags&ddsFourCC == 0 {
		layout, err := legacyLayout(h)
		if err != nil {
			return ddsEncoding{}, fmt.Errorf("offset 80: %w", err)
		}
		return masked(layout).inSRGB(), nil
	}
	code := string(h.fourCC[:])
	if number, ok := fourCCs[code]; ok {
		return dxgiEncoding(number)
	}
	if number, ok := d3dFormats[le.Uint32(h.fourCC[:])]; ok {
		e, err := dxgiEncoding(number)
		if e.format == asset.RGBA16 {
			e = e.inSRGB()
		}
		return e, err
	}
	if code == "DXT2" || code == "DXT4" {
		return ddsEncoding{}, fmt.Errorf("%s: %w", code, errPremultiplied)
	}
	return ddsEncoding{}, fmt.Errorf("offset 84: format %q is not supported: save it as BC1 to BC7, or uncompressed", code)
}

func legacyLayout(h *ddsHeader) (maskLayout, error) {
	l := maskLayout{int(h.bitCount / 8), h.masks}
	if h.pixelFlags&(ddsYUV|ddsSigned) != 0 {
		return l, errors.New("YUV and signed pixels are not supported: save it as RGB or BC5")
	}
	if h.bitCount%8 != 0 || l.size < 1 || l.size > 4 {
		return l, fmt.Errorf("a pixel cannot have %d bits", h.bitCount)
	}
	hasAlpha := h.pixelFlags&(ddsAlpha|ddsOnlyAlpha) != 0
	if !hasAlpha {
		l.masks[3] = 0
	}
	// Some writers mark grey as RGB with only a red mask.
	if h.pixelFlags&ddsLuminance != 0 || (l.size <= 2 && l.masks[1]|l.masks[2] == 0) {
		l.masks[1], l.masks[2] = l.masks[0], l.masks[0]
	}
	// Others give grey the masks of 32-bit pixels.
	if h.pixelFlags&ddsLuminance != 0 && l.check() != nil {
		switch {
		case l.size == 1:
			l = grey8
		case l.size == 2 && hasAlpha:
			l = greyAlpha8
		}
	}
	return l, l.check()
}
