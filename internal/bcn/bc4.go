package bcn

import "github.com/quarry/quarry/internal/half"

// A channel block, which is all of BC4, each half of BC5 and the alpha of BC3, is two
// 8-bit endpoints and sixteen 3-bit indices. Indices 0 and 1 are the endpoints. If the
// first is the greater, the other six lie between them. Otherwise four do, and the
// last two are the ends of the range.

// channelPalette returns the eight values, times 35 so that they are whole numbers.
func channelPalette(a, b, least, most int, sixBetween bool) [8]int {
	palette := [8]int{35 * a, 35 * b, 6: 35 * least, 7: 35 * most}
	steps, step := 5, 7*(b-a)
	if sixBetween {
		steps, step = 7, 5*(b-a)
	}
	for i := 1; i < steps; i++ {
		palette[i+1] = 35*a + i*step
	}
	return palette
}

func decodeChannel(src []byte) (values [16]uint8) {
	palette := channelPalette(int(src[0]), int(src[1]), 0, 255, src[0] > src[1])
	picks := le.Uint64(src) >> 16
	for i := range values {
		values[i] = uint8((palette[picks>>(3*i)&7] + 17) / 35)
	}
	return values
}

// decodeSignedChannel returns halves from -1 to 1. Both -128 and -127 mean -1.
func decodeSignedChannel(src []byte) (values [16]uint16) {
	a, b := int(int8(src[0])), int(int8(src[1]))
	palette := channelPalette(max(a, -127), max(b, -127), -127, 127, a > b)
	picks := le.Uint64(src) >> 16
	for i := range values {
		values[i] = half.From(float32(palette[picks>>(3*i)&7]) / (35 * 127))
	}
	return values
}
