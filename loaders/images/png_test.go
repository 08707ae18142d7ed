package images

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
)

func chunk(kind, body string) []byte { return appendPNGChunk(nil, kind, []byte(body)) }

func deflated(rows string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(rows))
	_ = w.Close()
	return packed.String()
}

// pngOf returns a square PNG with the given chunks after its header.
func pngOf(side uint32, depth, colour byte, chunks ...[]byte) []byte {
	size := binary.BigEndian.AppendUint32(nil, side)
	header := chunk("IHDR", string(pack(size, size, depth, colour, "\x00\x00\x00")))
	return pack(pngSignature, header, slices.Concat(chunks...))
}

func TestPNGsThatViewersOpen(t *testing.T) {
	pixel, first, end := deflated("\x00\xff\x00\x00"), chunk("IDAT", deflated("\x00\x00")), chunk("IEND", "")
	pixels, comment := chunk("IDAT", pixel), chunk("tEXt", "a\x00b")
	pixelCases{
		"no end":               {pngOf(1, 8, pngRGB, pixels), red},
		"bytes after the end":  {pngOf(1, 8, pngRGB, pixels, end, chunk("tRNS", "\x00\xff\x00\x00\x00\x00")), red},
		"damaged comment":      {pngOf(1, 8, pngRGB, patched(comment, 8, "x"), pixels, end), red},
		"cut-off comment":      {pngOf(1, 8, pngRGB, pixels, comment[:13]), red},
		"interrupted pixels":   {pngOf(1, 8, pngRGB, chunk("IDAT", pixel[:4]), comment, chunk("IDAT", pixel[4:]), end), red},
		"surplus rows":         {pngOf(1, 8, pngRGB, chunk("IDAT", deflated("\x00\xff\x00\x00\x00abc")), end), red},
		"padded pixels":        {pngOf(1, 8, pngRGB, chunk("IDAT", pixel+string(make([]byte, 9000))), end), red},
		"palette in grey":      {pngOf(1, 8, pngGrey, chunk("PLTE", "abc"), first, end), black},
		"palette too long":     {pngOf(1, 1, pngIndexed, chunk("PLTE", "\x00\xff\x00abcdef"), first, end), green},
		"alpha before palette": {pngOf(1, 8, pngIndexed, chunk("tRNS", "\x00"), chunk("PLTE", "abc"), first, end), "abc\x00"},
		"key beside alpha":     {pngOf(1, 8, pngRGBA, chunk("tRNS", "123456"), chunk("IDAT", deflated("\x00abcd")), end), "abcd"},
		"colour key":           {pngOf(1, 8, pngRGB, chunk("tRNS", "\x00\xff\x00\x00\x00\x00"), pixels, end), "\xff\x00\x00\x00"},
		"deep grey":            {pngOf(1, 16, pngGrey, chunk("IDAT", deflated("\x00ab")), end), "bababa\xff\xff"},
	}.run(t)
}

func TestPNGSurplusWhenInterlaced(t *testing.T) {
	clean := magick(t, encodePNG(gradient()), "png:- -interlace PNG -colors 3 png:-")
	f, err := readPNG(clean)
	assert.NoError(t, err)
	pixels := f.pixels[0]
	padded := chunk("IDAT", string(pixels[8:len(pixels)-4])+string(make([]byte, 9000)))
	assert.Equal(t, decode(t, clean), decode(t, bytes.Replace(clean, pixels, padded, 1)))
}

func TestPNGColourSpace(t *testing.T) {
	pixels, one := chunk("IDAT", deflated("\x00\x80")), chunk("gAMA", "\x00\x01\x86\xa0")
	for name, c := range map[string]struct {
		chunks []byte
		want   asset.TextureFlags
	}{
		"gamma 2.2":        {chunk("gAMA", "\x00\x00\xb1\x8f"), asset.SRGB},
		"gamma 1":          {one, 0},
		"gamma 1 and sRGB": {pack(one, chunk("sRGB", "\x00")), asset.SRGB},
		"linear transfer":  {chunk("cICP", "\x01\x08\x00\x01"), 0},
	} {
		got := decode(t, pngOf(1, 8, pngGrey, c.chunks, pixels))
		assert.Equal(t, c.want, got.Flags, name)
		assert.Equal(t, []byte{128, 128, 128, 255}, got.mips[0], name)
	}
}

func TestBadPNGs(t *testing.T) {
	pixels := chunk("IDAT", deflated("\x00\x00"))
	refused(t, pngOf(16384, 8, pngRGBA, pixels), "", "cut short in the pixels")
	refused(t, pngOf(1<<30, 8, pngRGBA, pixels), "", "ImageSide limit")
	refused(t, pngOf(0, 8, pngGrey, pixels), "", "cannot be 0×0")
	refused(t, pngOf(1, 8, 5, pixels), "", "no colour type 5")
	refused(t, pngOf(1, 8, pngGrey, patched(pixels, len(pixels)-4, 0)), "", "from offset 33 on: png: invalid format: invalid checksum")
	refused(t, pngOf(1, 8, pngIndexed, patched(chunk("PLTE", "abc"), 8, "x"), pixels), "", "offset 33: the PLTE chunk is damaged")
	refused(t, pngOf(1, 8, pngGrey, chunk("CgBI", "1234"), pixels), "", "Xcode")
}
