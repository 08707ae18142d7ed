package textures

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn"
)

// Compression is how hard a profile compresses. Either kind uses BC4 for one channel,
// BC5 for normals and BC6H for floats.
type Compression uint8

// The kinds of compression.
const (
	None Compression = iota
	Fast             // BC1, or BC3 with alpha
	Best             // BC7, or BC1 where that is nearly exact
)

// ColorSpace says how the colour channels of an 8-bit or 16-bit source are encoded.
// Floats are always linear.
type ColorSpace uint8

// The colour spaces.
const (
	FromUse ColorSpace = iota // sRGB if the texture is used as a colour
	SRGB
	Linear
)

// Settings come from a profile and a sidecar. The zero Settings leave every pixel as it is.
type Settings struct {
	Mips        bool // add those that the source lacks, down to 1×1
	Compression Compression
	MaxSide     int // halve the texture until neither side is longer; 0 means no limit

	// These overrule what would follow from the texture's use.
	ColorSpace  ColorSpace
	NormalMap   bool              // treat it as one
	Format      asset.PixelFormat // store it so, whatever Compression says
	AlphaCutoff float32           // keep the share of pixels whose alpha is at least this, in every mip

	Limits asset.Limits // bounds the size of the result, which mips and Format can make larger than the source
}

// Check returns an error if s is not fit for [Cook].
func (s Settings) Check() error {
	switch {
	case s.Compression > Best || s.ColorSpace > Linear || s.Format != 0 && s.Format.Size(1, 1) == 0:
		return errors.New("the compression, the colour space or the pixel format is unknown")
	case s.MaxSide < 0:
		return fmt.Errorf("the longest side cannot be %d", s.MaxSide)
	case !(s.AlphaCutoff >= 0 && s.AlphaCutoff <= 1):
		return fmt.Errorf("the alpha cutoff is %g, and must be from 0 to 1", s.AlphaCutoff)
	case s.NormalMap && s.ColorSpace == SRGB:
		return errors.New("a normal map cannot be sRGB: remove one of the two settings")
	}
	return nil
}

// checkFormat returns an error unless a source in format from can be stored as s asks.
func (s Settings) checkFormat(from asset.PixelFormat) error {
	if s.Format.Compressed() && s.Format != from && !bcn.CanEncode(s.Format) {
		return fmt.Errorf("%v can be read but not written: choose BC1, BC3, BC4, BC5, BC6H, BC7 or an uncompressed format", s.Format)
	}
	return nil
}

// applyTo returns u with the overrides of s, and with what t says of itself if no material uses it.
func (s Settings) applyTo(u Usage, t *asset.Texture) Usage {
	if u.Reads == 0 {
		switch {
		case t.Flags&asset.NormalMap != 0:
			u.Reads = normals | dataA
		case channelsOf(t.Format) == 2:
			u.Reads = dataR | dataG
		case s.ColorSpace == Linear: // its alpha is as likely to be a fourth number
			u.Reads = dataRGB | dataA
		default:
			u.Reads = coveredColor | dataA
		}
	}
	switch {
	case s.NormalMap:
		u.Reads = normals | u.Reads&anyAlpha
	case s.ColorSpace == SRGB && !u.Reads.has(anyColor):
		u.Reads |= color
	}
	if s.AlphaCutoff > 0 {
		u.Cutoff = s.AlphaCutoff
		if !u.Reads.only(testedR) {
			u.Reads = u.Reads&^dataA | testedA
		}
	}
	return u
}
