package images

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

func hdrFile(resolution, pixels string) []byte {
	return []byte("#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n" + resolution + "\n" + pixels)
}

func reds(m texture) (values []float32) {
	for _, pixel := range raw.Slice[[4]float32](m.mips[0]) {
		values = append(values, pixel[0])
	}
	return values
}

func TestHDRAgainstImageMagick(t *testing.T) {
	source := gradient()
	file := magick(t, encodePNG(source), "png:- -alpha off -set colorspace RGB hdr:-")
	got := decode(t, file)
	assert.Equal(t, asset.Texture{Width: 37, Height: 21, Layers: 1, Mips: 1, Format: asset.RGBA32F}, got.Texture)
	for i, pixel := range raw.Slice[[4]float32](got.mips[0]) {
		want := source.Pix[i*4:]
		assert.InDeltaSlice(t, []float32{float32(want[0]) / 255, float32(want[1]) / 255, float32(want[2]) / 255, 1}, pixel[:], 1.0/255)
	}
	checkTruncations(t, file)
}

func TestHDROrientations(t *testing.T) {
	const oneToSix = "\x01\x00\x00\x88\x02\x00\x00\x88\x03\x00\x00\x88\x04\x00\x00\x88\x05\x00\x00\x88\x06\x00\x00\x88"
	for resolution, want := range map[string][]float32{
		"-Y 2 +X 3": {1, 2, 3, 4, 5, 6}, "-Y 2 -X 3": {3, 2, 1, 6, 5, 4}, "+Y 2 +X 3": {4, 5, 6, 1, 2, 3}, "+Y 2 -X 3": {6, 5, 4, 3, 2, 1},
		"+X 3 -Y 2": {1, 3, 5, 2, 4, 6}, "-X 3 -Y 2": {5, 3, 1, 6, 4, 2}, "+X 3 +Y 2": {2, 4, 6, 1, 3, 5}, "-X 3 +Y 2": {6, 4, 2, 5, 3, 1},
	} {
		got := decode(t, hdrFile(resolution, oneToSix))
		assert.EqualValues(t, 3, got.Width, resolution)
		assert.Equal(t, want, reds(got), resolution)
	}
}

func TestHDRValues(t *testing.T) {
	file := hdrFile("-Y 1 +X 5", "\x80\x00\x00\x81"+"\x01\x01\x01\x02"+"\xff\xff\xff\x00"+"\xff\x00\x00\xff")
	want := []float32{1, 1, 1, 0, float32(math.Ldexp(255, 119))}
	assert.Equal(t, want, reds(decode(t, file)))
	assert.Equal(t, want, reds(decode(t, bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")))))
}

func TestBadHDRs(t *testing.T) {
	refused(t, hdrFile("-Y 1 +Y 1", "abcd"), "", `line 5: "-Y 1 +Y 1" is not a resolution`)
	refused(t, hdrFile("-Y 1 +X 8", "\x02\x02\x00\x08\x89a"), "", "a run does not fit")
	refused(t, hdrFile("-Y 1 +X 8", "\x02\x02\x00\x09"), "", "9 pixels instead of 8")
	refused(t, hdrFile("-Y 1 +X 2", "abcd\x01\x01\x01\x02"), "", "a run does not fit")
	refused(t, []byte("#?RGBE\nFORMAT=32-bit_rle_xyze\n"), "", "save it as RGBE")
}
