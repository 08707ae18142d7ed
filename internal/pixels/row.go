package pixels

import (
	"encoding/binary"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/half"
)

// A Color is red, green, blue and straight alpha. Integer channels run from 0 to 1.
type Color = [4]float32

var le = binary.LittleEndian

// ReadRow fills dst with row y of m, which must be in one of the four RGBA formats.
func (m Image) ReadRow(dst []Color, y int) {
	row := m.Row(y)
	for x := range dst[:m.Width] {
		for c := range 4 {
			switch i := 4*x + c; m.Format {
			case asset.RGBA8:
				dst[x][c] = float32(row[i]) / 0xff
			case asset.RGBA16:
				dst[x][c] = float32(le.Uint16(row[2*i:])) / 0xffff
			case asset.RGBA16F:
				dst[x][c] = half.Float32(le.Uint16(row[2*i:]))
			default:
				dst[x][c] = math.Float32frombits(le.Uint32(row[4*i:]))
			}
		}
	}
}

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
