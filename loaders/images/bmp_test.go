package images

import (
	"image"
	"testing"
)

// bmpColours is red, green and blue.
var bmpColours = pack(0xff0000, 0xff00, 0xff)

func bmpFile(width, height int, depth uint16, method int, tables []byte, pixels string) []byte {
	return pack("BM", 0, 0, 54+len(tables), bmpInfo, width, height, uint16(1), depth, method, [5]int32{}, tables, pixels)
}

func TestBMP(t *testing.T) {
	embedded := encodePNG(image.NewGray(image.Rect(0, 0, 1, 1)))
	pixelCases{
		"top down, unpadded end": {bmpFile(1, -2, 24, bmpPlain, nil, "\x00\x00\xff.\xff\x00\x00"), red + blue},
		"two bits, short map":    {bmpFile(4, 1, 2, bmpPlain, bmpColours, "\x1b..."), red + green + blue + black},
		"no pixel offset":        {patched(bmpFile(1, 1, 24, bmpPlain, nil, "bgr."), 10, 0), "rgb\xff"},
		"555":                    {bmpFile(2, 1, 16, bmpPlain, nil, "\x00\x7c\x10\x00"), red + "\x00\x00\x84\xff"},
		"reserved byte":          {bmpFile(1, 1, 32, bmpPlain, nil, "bgr\x00"), "rgb\xff"},
		"undeclared alpha":       {bmpFile(2, 1, 32, bmpPlain, nil, "bgrabgr\x00"), "rgbargb\x00"},
		"alpha masks":            {bmpFile(1, 1, 16, bmpAlphaMasks, pack(0xf, 0xf0, 0xf00, 0xf000), "\x21\x43"), "\x11\x22\x33\x44"},
		"ten bits": {
			bmpFile(1, 1, 32, bmpMasks, pack(0x3ff, 0x3ff<<10, 0x3ff<<20), string(pack(0x3ff|1<<10))), "\xff\xff\x40\x00\x00\x00\xff\xff",
		},
		"runs of four bits": {
			bmpFile(4, 2, 4, bmpRuns4, bmpColours, "\x00\x03\x21\x20\x00\x00"+"\x05\x12\x00\x01"), green + blue + green + blue + blue + green + blue + red,
		},
		"runs with a move": {
			bmpFile(3, 2, 8, bmpRuns8, bmpColours, "\x00\x03\x01\x02\x01.\x00\x00"+"\x00\x02\x02\x00\x01\x02"), red + red + blue + green + blue + green,
		},
		"embedded PNG": {bmpFile(1, 1, 0, bmpPNG, nil, string(embedded)), black},
	}.run(t)
	refused(t, bmpFile(1, 1, 64, bmpPlain, nil, "12345678"), "", "64-bit pixels with compression method 0")
	refused(t, bmpFile(1, 1, 16, bmpMasks, pack(5, 0, 0), "1234"), "", "0x5 is not a channel mask")
	refused(t, bmpFile(-1, 1, 24, bmpPlain, nil, "1234"), "", "cannot be -1×1")
}
