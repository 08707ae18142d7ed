package images

import (
	"bytes"
	"image"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/raw"
)

// variants lists how ImageMagick is to write a file, and how far its own
// reading of that file may lie from ours, in 255ths.
var variants = map[string]float64{
	"png32:-":                              0,
	"png24:-":                              0,
	"-colors 13 png8:-":                    0,
	"-interlace PNG png64:-":               0,
	"-alpha off -gamma 1.1 png48:-":        0,
	"-colorspace gray png:-":               0,
	"-alpha off -colorspace gray png:-":    0,
	"-alpha off -monochrome png:-":         0,
	"-alpha off -fx r*g -depth 16 png:-":   0,
	"-orient top-left tga:-":               0,
	"-orient top-left -compress RLE tga:-": 0,
	"-orient top-left -alpha off -colors 40 -type palette tga:-":       0,
	"-orient top-left -alpha off -colorspace gray -compress RLE tga:-": 0,
	"bmp:-":                                                           0,
	"-alpha off bmp3:-":                                               0,
	"-alpha off -colors 9 bmp2:-":                                     0,
	"-alpha off -monochrome bmp3:-":                                   0,
	"-alpha off -colors 99 -compress RLE bmp3:-":                      0,
	"-alpha off -define bmp:subtype=RGB565 bmp:-":                     1,
	"-define webp:lossless=true webp:-":                               0,
	"webp:-":                                                          3,
	"-alpha off webp:-":                                               3,
	"-define dds:compression=none dds:-":                              0,
	"-alpha off -define dds:compression=none dds:-":                   0,
	"-sampling-factor 1x1 jpg:-":                                      3,
	"-sampling-factor 2x2 -quality 100 jpg:-":                         3,
	"-sampling-factor 2x1 -interlace JPEG jpg:-":                      3,
	"-sampling-factor 2x2,2x1,1x2 -interlace JPEG -quality 100 jpg:-": 3,
	"-colorspace gray -sampling-factor 2x2 jpg:-":                     1,
	"-colorspace CMYK -sampling-factor 2x2 jpg:-":                     3,
	// libjpeg repeats the samples at these factors, where we interpolate.
	"-sampling-factor 3x1 jpg:-": 16,
	"-sampling-factor 1x4 jpg:-": 24,
}

func TestAgainstImageMagick(t *testing.T) {
	for arguments, tolerance := range variants {
		t.Run(arguments, func(t *testing.T) {
			t.Parallel()
			file := magick(t, encodePNG(gradient()), "png:- "+arguments)
			got := decode(t, file)
			assert.Equal(t, [2]uint32{37, 21}, [2]uint32{got.Width, got.Height})
			assert.Equal(t, asset.SRGB, got.Flags)

			input, depth := "-", "8"
			if strings.HasSuffix(arguments, "tga:-") {
				input = "tga:-"
			}
			if got.Format == asset.RGBA16 {
				depth = "16"
			}
			assert.Equal(t, isPNG(file) && file[24] == 16, depth == "16")
			want := magick(t, file, input+" -colorspace sRGB -endian LSB -depth "+depth+" rgba:-")
			require.Len(t, got.mips[0], len(want))
			require.InDeltaSlice(t, want, got.mips[0], tolerance)
			checkTruncations(t, magick(t, encodePNG(gradient()), "png:- -resize 9x5! "+arguments))
		})
	}
}

// checkTruncations requires each start of a file to be an error, or to give the whole picture.
func checkTruncations(t *testing.T, file []byte) {
	whole := decode(t, file)
	for size := range file {
		if d, err := Decode(file[:size:size], "", asset.Limits{}); err == nil {
			require.Equal(t, whole.mips, d.Parts, "cut to %d of %d bytes", size, len(file))
		}
	}
}

// seeds returns a small file of each kind.
func seeds() map[string][]byte {
	small := gradient().SubImage(image.Rect(0, 0, 9, 5))
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, small, nil); err != nil {
		panic(err)
	}
	return map[string][]byte{
		"png":        encodePNG(small),
		"jpg":        photo.Bytes(),
		"tga":        tgaFile(tgaColour|tgaRuns, 2, 2, 24, 0, "\x82abc\x00def"),
		"tga map":    patched(tgaFile(tgaIndexed, 2, 1, 8, 0, "abcdef\x01\x00"), 1, "\x01\x01\x00\x00\x02\x00\x18"),
		"bmp":        bmpFile(2, 2, 16, bmpMasks, pack(0xf800, 0x7e0, 0x1f), "abcdefgh"),
		"bmp runs":   bmpFile(5, 2, 4, bmpRuns4, bmpColours, "\x00\x03\x01\x20\x00\x02\x01\x01\x01\x10\x00\x01"),
		"webp":       tinyWebP,
		"hdr":        hdrFile("-Y 1 +X 8", "\x02\x02\x00\x08\x88a\x08abcdefgh\x88c\x88\x80"),
		"hdr flat":   hdrFile("+X 2 +Y 3", "abcd\x01\x01\x01\x02efghijklmnop"),
		"dds":        dx10File(71, 8, 4, 2, 2, strings.Repeat("12345678", 6)),
		"dds masked": ddsFile2D(2, 1, 2, pack(0x41, 0, 16, 0xf00, 0xf0, 0xf, 0xf000), "abcdef"),
	}
}

func TestEveryTruncation(t *testing.T) {
	for name, file := range seeds() {
		t.Run(name, func(t *testing.T) { checkTruncations(t, file) })
	}
}

func TestLimits(t *testing.T) {
	for name, file := range seeds() {
		for limit, limits := range map[string]asset.Limits{"ImageSide": {ImageSide: 1}, "Bytes": {Bytes: 7}} {
			_, err := Decode(file, "", limits)
			var over *asset.LimitError
			require.ErrorAs(t, err, &over, name)
			assert.Equal(t, limit, over.Limit, name)
		}
	}
}

func TestContentDecidesBeforeExtension(t *testing.T) {
	for name, file := range seeds() {
		stored := "picture.unknown"
		if strings.HasPrefix(name, "tga") {
			assert.False(t, Loader.Sniff(file))
			stored = "picture.PNG"
		}
		loaded := loadtest.Load(t, loadtest.Files{stored: file}.Project(Loader), stored)
		assert.Equal(t, decode(t, file).mips, loaded.Named(t, stored).Parts, name)
	}
	for _, text := range []string{"", "BMW 320i, 1998, blue, two doors", "DDS is a format", "RIFF....WAVEfmt ", "#?"} {
		assert.False(t, Loader.Sniff([]byte(text)), text)
	}
}

func TestNotAnImage(t *testing.T) {
	refused(t, nil, "a.png", "empty")
	refused(t, []byte("GIF89a and so on, and so on"), "a.png", `it starts with "GIF89a a"`)
	refused(t, []byte("GIF89a and so on, and so on"), "a.TGA", "TGA: offset 1")
}

func TestSixteenBitsAreKeptUnderAlphaZero(t *testing.T) {
	got := decode(t, magick(t, nil, "-size 1x1 xc:#123456789abc0000 png64:-"))
	assert.Equal(t, []uint16{0x1234, 0x5678, 0x9abc, 0}, raw.Slice[uint16](got.mips[0]))
}
