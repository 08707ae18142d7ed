package images

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// tinyWebP is a lossless 2×1 image in which each of the five codes has one symbol.
var tinyWebP = func() []byte {
	var stream [13]byte
	at := 0
	put := func(value, bits int) {
		for i := range bits {
			stream[at/8] |= byte(value>>i&1) << (at % 8)
			at++
		}
	}
	put(0x2f, 8)
	put(1, 32+3) // the width less one, and no other feature
	for _, symbol := range "grba\x00" {
		put(int(symbol)<<3|0b101, 11)
	}
	return webPFile(pack("VP8L", len(stream), stream))
}()

func TestWebPContainers(t *testing.T) {
	pixelCases{
		"plain":      {tinyWebP, "rgbargba"},
		"wrong size": {patched(tinyWebP, 4, 4), "rgbargba"},
	}.run(t)
	refused(t, webPFile(pack("VP8X", 10, [10]byte{2}), pack("ANMF", 0)), "", "it is an animation")
}

func TestWebPAlphaFlagIsNotTrusted(t *testing.T) {
	const flags = 20
	file := magick(t, encodePNG(gradient()), "png:- webp:-")
	assert.Equal(t, decode(t, file), decode(t, patched(file, flags, "\x00")))
}
