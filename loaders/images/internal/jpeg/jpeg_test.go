package jpeg

import (
	"bytes"
	"image"
	stdjpeg "image/jpeg"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func segment(marker byte, body string) string {
	return string([]byte{0xff, marker, 0, byte(len(body) + 2)}) + body
}

// restarting is a progressive 32×8 image whose luma is sampled 2×2. It has no
// Huffman tables, and a restart marker after each block. Its luma blocks are
// flat, at 136 to 139, and each takes a byte: 101 for a size of four bits, the value, and padding.
var restarting = "\xff\xd8" +
	segment(quantTables, "\x00"+strings.Repeat("\x08", 64)) +
	segment(progressiveFrame, "\x08\x00\x08\x00\x20\x03"+"\x01\x22\x00"+"\x02\x11\x00"+"\x03\x11\x00") +
	segment(restartInterval, "\x00\x01") +
	segment(startOfScan, "\x01\x01\x00\x00\x00\x00") + "\xb1\xff\xd0\xb3\xff\xd1\xb5\xff\xff\xd2\xb7" +
	segment(startOfScan, "\x01\x02\x00\x00\x00\x00") + "\x3f\xff\xd0\x3f" +
	segment(startOfScan, "\x01\x03\x00\x00\x00\x00") + "\x3f\xff\xd0\x3f" +
	"\xff\xd9"

func noise(t testing.TB) []byte {
	m := image.NewRGBA(image.Rect(0, 0, 19, 9))
	_, _ = rand.NewChaCha8([32]byte{}).Read(m.Pix)
	var file bytes.Buffer
	require.NoError(t, stdjpeg.Encode(&file, m, &stdjpeg.Options{Quality: 97}))
	return file.Bytes()
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	file := noise(t)
	got, err := Decode(file)
	require.NoError(t, err)
	decoded, err := stdjpeg.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	want := decoded.(*image.YCbCr)
	for i, samples := range [][]byte{want.Y, want.Cb, want.Cr} {
		assert.InDeltaSlice(t, samples[:len(got.Planes[i].Samples)], got.Planes[i].Samples, 1)
	}
}

func TestInverseDCTFollowsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	basis := func(sample, frequency int) float64 {
		if frequency == 0 {
			return math.Sqrt(1.0 / 8)
		}
		return math.Cos(float64((2*sample+1)*frequency)*math.Pi/16) / 2
	}
	for range 50 {
		var b block
		var quant [64]int32
		for i := range b {
			b[i], quant[i] = int16(random.IntN(41)-20), 1+random.Int32N(9)
		}
		got := make([]byte, 64)
		inverseDCT(got, 8, &b, &quant)
		for at, sample := range got {
			want := 128.0
			for i := range b {
				want += float64(b[i]) * float64(quant[i]) * basis(at%8, i%8) * basis(at/8, i/8)
			}
			require.InDelta(t, min(max(want, 0), 255), sample, 0.6)
		}
	}
}

func TestRestartsCountTheBlocksOfASingleComponent(t *testing.T) {
	got, err := Decode([]byte(restarting))
	require.NoError(t, err)
	luma := got.Planes[0].Samples
	assert.Equal(t, []byte{136, 137, 138, 139}, []byte{luma[0], luma[8], luma[16], luma[31]})
}

func TestEveryTruncation(t *testing.T) {
	const endMarker = 2
	file := noise(t)
	for size := range file {
		_, err := Decode(file[:size:size])
		require.Equal(t, size >= len(file)-endMarker, err == nil, "cut to %d bytes: %v", size, err)
	}
	for size := range len(restarting) {
		_, err := Decode([]byte(restarting[:size]))
		require.Error(t, err, "a progressive image needs its end marker while coefficients are due")
	}
}

func TestModels(t *testing.T) {
	adobe := func(transform string) string { return segment(adobeSegment, "Adobe......"+transform) }
	for segments, want := range map[string]Model{
		"": YCbCr, adobe("\x00"): RGB, adobe("\x01"): YCbCr, segment(jfifSegment, "JFIF\x00") + adobe("\x00"): YCbCr,
	} {
		got, err := Decode([]byte(restarting[:2] + segments + restarting[2:]))
		require.NoError(t, err)
		assert.Equal(t, want, got.Model, "%q", segments)
	}
}

func TestBadFiles(t *testing.T) {
	for message, change := range map[string][2]string{
		"arithmetic":                  {"\xff\xc2", "\xff\xca"},
		"12-bit samples":              {"\x08\x00\x08\x00\x20", "\x0c\x00\x08\x00\x20"},
		"the file is cut short":       {"\x08\x00\x08\x00\x20", "\x08\xff\x08\xff\x20"},
		"sampling 5×2":                {"\x01\x22", "\x01\x52"},
		"needs a table":               {"\x01\x22\x00", "\x01\x22\x01"},
		"names component 3":           {"\x03\x11\x00", "\x04\x11\x00"},
		"damaged or cut short at off": {"\xff\xd1", "\xff\xd2"},
	} {
		_, err := Decode([]byte(strings.Replace(restarting, change[0], change[1], 1)))
		assert.ErrorContains(t, err, message)
	}
}
