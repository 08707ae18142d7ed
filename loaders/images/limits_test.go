package images

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
)

func jpegSegment(marker byte, fields ...any) []byte {
	body := pack(fields...)
	return pack("\xff", marker, binary.BigEndian.AppendUint16(nil, uint16(len(body)+2)), body)
}

// jpegStart returns the headers of a square image, whose Huffman tables have one code each, a 0 bit.
// It is no change of the DC coefficient, and acSymbol.
func jpegStart(frame byte, side, components int, acSymbol byte) []byte {
	size := binary.BigEndian.AppendUint16(nil, uint16(side))
	return pack("\xff\xd8", jpegSegment(0xdb, "\x00", strings.Repeat("\x01", 64)),
		jpegSegment(0xc4, "\x00\x01", [16]byte{}, "\x10\x01", [15]byte{}, acSymbol),
		jpegSegment(frame, "\x08", size, size, byte(components), "\x01\x11\x00\x02\x11\x00\x03\x11\x00\x04\x11\x00"[:3*components]))
}

// jpegScan returns a scan of the first components, with so many 0 bits.
func jpegScan(components int, band string, bits int) []byte {
	return pack(jpegSegment(0xda, byte(components), "\x01\x00\x02\x00\x03\x00\x04\x00"[:2*components], band), make([]byte, (bits+7)/8))
}

func flatJPEG(side, components int) []byte {
	return pack(jpegStart(0xc0, side, components, 0), jpegScan(components, "\x00\x3f\x00", side*side/64*components*2), "\xff\xd9")
}

// progressiveJPEG has a DC scan, and an empty scan of the first component for each band.
func progressiveJPEG(side, components int, bands ...string) []byte {
	const emptyRun, runBits, runBlocks = 0xe0, 15, 1 << 14
	file := pack(jpegStart(0xc2, side, components, emptyRun), jpegScan(components, "\x00\x00\x00", side*side/64*components))
	for _, band := range bands {
		file = append(file, jpegScan(1, band, (side*side/64/runBlocks+1)*runBits)...)
	}
	return append(file, "\xff\xd9"...)
}

func lossyWebP(side uint16, rest int) []byte {
	return webPFile(pack("VP8 ", 10+rest, "\x10\x04\x00\x9d\x01\x2a", side, side, make([]byte, rest)))
}

// Each file would take up to many GiB, or minutes, if it were believed.
func TestWhatAFileClaimsCostsLittleToRefuse(t *testing.T) {
	const side, tooWide = 1 << 14, 1<<14 + 1
	const jpegSide = 1<<12 + 8 // the least that is doubtful, since each block is read
	var manyBands []string
	for i := range 300 {
		manyBands = append(manyBands, string([]byte{byte(1 + i%63), byte(1 + i%63), 0x10}))
	}
	someRows := chunk("IDAT", deflated(string(make([]byte, 1<<20))))
	padding := chunk("tEXt", string(make([]byte, 1<<20)))
	baseline, progressive := flatJPEG(jpegSide, 1), progressiveJPEG(jpegSide, 1, "\x01\x3f\x01")
	for name, c := range map[string]struct {
		file    []byte
		message string
	}{
		"wide PNG":      {pngOf(tooWide, 1, pngGrey, someRows), "16385 exceeds the ImageSide limit of 16384"},
		"deep PNG":      {pngOf(side, 16, pngGrey, someRows), "2147483648 exceeds the Bytes limit"},
		"wide JPEG":     {jpegStart(0xc2, 65535, 4, 0), "ImageSide limit"},
		"wide TGA":      {tgaFile(tgaColour|tgaRuns, 65535, 65535, 32, 0, "\xffabcd"), "ImageSide limit"},
		"wide BMP":      {bmpFile(1<<31-1, -1<<31, 8, bmpRuns8, nil, "\x00\x01"), "ImageSide limit"},
		"deep BMP":      {bmpFile(side, side, 32, bmpMasks, pack(0x3ff, 0, 0), ""), "Bytes limit"},
		"wide HDR":      {hdrFile("-Y 999999999 +X 999999999", ""), "ImageSide limit"},
		"large HDR":     {hdrFile("-Y 8193 +X 8192", ""), "Bytes limit"},
		"wide DDS":      {dx10File(71, -1, -1, 1, 1, ""), "ImageSide limit"},
		"DDS of layers": {dx10File(71, 256, 256, 1, 1<<16, ""), "Bytes limit"},
		"more layers":   {dx10File(71, 4, 4, 1, -1, ""), "the limit of 65536 layers"},
		"many scans":    {progressiveJPEG(jpegSide, 1, manyBands...), "the limit of 256 scans"},
		"many passes":   {progressiveJPEG(jpegSide, 1, strings.Fields(strings.Repeat("\x01\x3f\x10 ", 200))...), "the limit of 14 scans for one coefficient"},

		"short PNG":              {pngOf(side, 8, pngRGBA, padding, someRows), "cut short"},
		"short PNG of bits":      {pngOf(side, 1, pngGrey, chunk("tRNS", "\x00\x00"), padding, someRows), "cut short"},
		"short baseline JPEG":    {baseline[:len(baseline)*3/4], "cut short"},
		"short progressive JPEG": {progressive[:len(progressive)-2], "cut short"},
		"short TGA":              {tgaFile(tgaGrey|tgaRuns, side, side, 8, 0, strings.Repeat("\xffa", side*side/128-1)), "cut short"},
		"short BMP":              {bmpFile(side, side, 8, bmpRuns8, nil, "\xffa"), "cut short"},
		"short HDR":              {hdrFile("-Y 8192 +X 8192", strings.Repeat("abcd", 2*8192)), "cut short"},
		"short DDS":              {dx10File(28, side, side, 1, 1, "abcd"), "cut short"},
		"short lossy WebP":       {lossyWebP(side-1, 100), "cut short"},
		"short lossless WebP":    {patched(tinyWebP, 21, uint32(1<<28-1))[:len(tinyWebP)-2], "cut short"},
	} {
		var err error
		spent := testenv.Allocated(func() { _, err = Decode(c.file, "", asset.Limits{}) })
		assert.ErrorContains(t, err, c.message, name)
		assert.Less(t, spent, int64(1<<20), name)
	}
}

func TestOnlyThePixelsOfAPNGAreInflated(t *testing.T) {
	bomb := deflated(string(make([]byte, 8<<20)))
	file := pngOf(1, 8, pngRGBA, chunk("iCCP", "a\x00\x00"+bomb), chunk("zTXt", "a\x00\x00"+bomb), chunk("IDAT", bomb))
	var got texture
	assert.Less(t, testenv.Allocated(func() { got = decode(t, file) }), int64(4<<20))
	assert.Equal(t, [][]byte{{0, 0, 0, 0}}, got.mips)
}

func TestADoubtfulImageThatIsAllThereLoads(t *testing.T) {
	const side = 256
	limits := asset.Limits{Bytes: side * side * 16}
	for name, file := range map[string][]byte{
		"PNG":              pngOf(side, 8, pngRGB, chunk("IDAT", deflated(string(make([]byte, side*(1+3*side)))))),
		"baseline JPEG":    flatJPEG(side, 3),
		"progressive JPEG": progressiveJPEG(side, 3, "\x01\x3f\x01", "\x01\x3f\x10"),
		"HDR":              hdrFile("-Y 256 +X 256", strings.Repeat("abcd\x01\x01\x01\xff", side)),
	} {
		assert.True(t, doubtful(file, side*side*4, limits), name)
		if d, err := Decode(file, "", limits); assert.NoError(t, err, name) {
			assert.Equal(t, decode(t, file).mips, d.Parts, name)
		}
	}
}
