package textures

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/bcn"
	"github.com/quarry/quarry/internal/pixels"
)

// stripRows is how many rows are converted and encoded at a time: enough for the encoder to
// notice repeated blocks, and few enough to stay in the cache.
const stripRows = 16

// store fills dst in its own format. It calls fill for each strip, which starts at row top
// and is in the RGBA format that corresponds to dst's.
func store(dst pixels.Image, parallel splitter, fill func(strip pixels.Image, top int)) {
	parallel((dst.Height+stripRows-1)/stripRows, func(lo, hi int) {
		strip := pixels.New(pixels.RGBAFormat(dst.Format), dst.Width, min(stripRows, dst.Height))
		for top := lo * stripRows; top < hi*stripRows; top += stripRows {
			strip.Height = min(stripRows, dst.Height-top)
			strip.Data = strip.Data[:strip.Format.Size(strip.Width, strip.Height)]
			fill(strip, top)
			pack(dst.Data[dst.Format.Size(dst.Width, top):], dst.Format, strip)
		}
	})
}

func pack(dst []byte, f asset.PixelFormat, rgba pixels.Image) {
	switch n := channelsOf(f); {
	case f.Compressed():
		bcn.Encode(dst, rgba.Data, f, rgba.Width, rgba.Height)
	case n < 4:
		for i := range len(rgba.Data) / 4 * n {
			dst[i] = rgba.Data[i/n*4+i%n]
		}
	default:
		copy(dst, rgba.Data)
	}
}

// storePlane fills dst from a plane, applying r unless it is nil.
func storePlane(dst pixels.Image, p plane, s *space, r *remap, parallel splitter) {
	store(dst, parallel, func(strip pixels.Image, top int) {
		row := make([]pixels.Color, p.width)
		for y := range strip.Height {
			p.read(row, top+y)
			if r == nil {
				s.write(strip, row, y)
				continue
			}
			s.leave(row)
			r.apply(row, top+y)
			strip.WriteRow(row, y)
		}
	})
}

// storeBytes fills dst from an RGBA8 image whose colours need no conversion.
func storeBytes(dst, src pixels.Image, opaque bool, parallel splitter) {
	store(dst, parallel, func(strip pixels.Image, top int) {
		copy(strip.Data, src.Data[4*src.Width*top:])
		for i := 3; opaque && i < len(strip.Data); i += 4 {
			strip.Data[i] = 255
		}
	})
}
