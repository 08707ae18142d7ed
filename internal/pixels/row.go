package pixels

import (
	"encoding/binary"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/half"
	"github.com/quarry/quarry/internal/raw"
)

// A Color is red, green, blue and straight alpha. Integer channels run from 0 to 1.
type Color = [4]float32

var le = binary.LittleEndian

// unorm8 saves a division for each channel of the commonest format.
var unorm8 = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i) / 0xff
	}
	return table
}()

// ReadRow fills dst with row y of m, which must be in one of the four RGBA formats.
func (m Image) ReadRow(dst []Color, y int) {
	row, values := m.Row(y), channels(dst[:m.Width])
	switch m.Format {
	case asset.RGBA8:
		for i := range values {
			values[i] = unorm8[row[i]]
		}
	case asset.RGBA16:
		for i := range values {
			values[i] = float32(le.Uint16(row[2*i:])) / 0xffff
		}
	case asset.RGBA16F:
		for i := range values {
			values[i] = half.Float32(le.Uint16(row[2*i:]))
		}
	default:
		for i := range values {
			values[i] = math.Float32frombits(le.Uint32(row[4*i:]))
		}
	}
}

// WriteRow is the inverse of ReadRow. Each value becomes the nearest that m's format has,
// and only RGBA32F takes infinities.
func (m Image) WriteRow(src []Color, y int) {
	const largestHalf = 65504
	row, values := m.Row(y), channels(src[:m.Width])
	switch m.Format {
	case asset.RGBA8:
		for i, v := range values {
			row[i] = byte(Unorm(v, 0xff))
		}
	case asset.RGBA16:
		for i, v := range values {
			le.PutUint16(row[2*i:], Unorm(v, 0xffff))
		}
	case asset.RGBA16F:
		for i, v := range values {
			le.PutUint16(row[2*i:], half.From(min(max(v, -largestHalf), largestHalf)))
		}
	default:
		for i, v := range values {
			le.PutUint32(row[4*i:], math.Float32bits(v))
		}
	}
}

func channels(row []Color) []float32 { return raw.Slice[float32](raw.Bytes(row)) }

// Row returns the bytes of row y of m, which must not be block-compressed.
func (m Image) Row(y int) []byte {
	size := int(m.Format.Size(m.Width, 1))
	return m.Data[y*size:][:size]
}

// Unorm returns the integer from 0 to most that is nearest to v×most. NaN gives 0.
func Unorm(v float32, most uint16) uint16 {
	switch {
	case v >= 1:
		return most
	case v > 0:
		return uint16(float32(v*float32(most)) + 0.5)
	}
	return 0
}
