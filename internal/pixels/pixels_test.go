package pixels_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
)

func ExampleImage_RGBA() {
	grey := pixels.Image{Format: asset.R8, Width: 2, Height: 1, Data: []byte{10, 20}}
	fmt.Println(grey.RGBA())
	// Output: {RGBA8 2 1 [10 10 10 255 20 20 20 255]}
}

func TestEveryFormatBecomesRGBA(t *testing.T) {
	for f := asset.R8; f <= asset.BC7; f++ {
		m := pixels.New(f, 5, 3).RGBA()
		assert.Equal(t, pixels.RGBAFormat(f), m.Format)
		assert.Len(t, m.Data, int(m.Format.Size(5, 3)))
		row := make([]pixels.Color, 5)
		m.ReadRow(row, 2)
		want := pixels.Color{3: 1}
		switch f {
		case m.Format, asset.BC2, asset.BC3, asset.BC7: // zero bytes are transparent
			want[3] = 0
		}
		assert.Equal(t, want, row[4], f)
	}
}

func TestRowsRoundTripAtAnyAlignment(t *testing.T) {
	for _, f := range []asset.PixelFormat{asset.RGBA8, asset.RGBA16, asset.RGBA16F, asset.RGBA32F} {
		src := pixels.Image{Format: f, Width: 64, Height: 2, Data: make([]byte, f.Size(64, 2)+1)[1:]}
		for i := range src.Data {
			src.Data[i] = byte(i * 7 % 0x7b) // no float is infinite or NaN
		}
		dst, row := pixels.New(f, 64, 2), make([]pixels.Color, 64)
		for y := range 2 {
			src.ReadRow(row, y)
			dst.WriteRow(row, y)
		}
		assert.Equal(t, src, dst)
	}
}

func TestWriteRowClamps(t *testing.T) {
	row := []pixels.Color{{-1, 0.5, float32(math.Inf(1)), float32(math.NaN())}}
	m := pixels.New(asset.RGBA8, 1, 1)
	m.WriteRow(row, 0)
	assert.Equal(t, []byte{0, 128, 255, 0}, m.Data)

	m = pixels.New(asset.RGBA16F, 1, 1)
	m.WriteRow(row, 0)
	m.ReadRow(row, 0)
	assert.Equal(t, []float32{-1, 0.5, 65504}, row[0][:3])
}

func TestLayer(t *testing.T) {
	texture := &asset.Texture{Width: 4, Height: 2, Layers: 2, Mips: 2, Format: asset.R8}
	m, err := pixels.Layer(texture, 1, 1, []byte{1, 2, 3, 4})
	require.NoError(t, err)
	assert.Equal(t, pixels.Image{Format: asset.R8, Width: 2, Height: 1, Data: []byte{3, 4}}, m)

	_, err = pixels.Layer(texture, 1, 1, []byte{1, 2, 3})
	assert.EqualError(t, err, "mip 1 has 3 bytes, too few for layer 1 of 2×1 in R8")
	_, err = pixels.Layer(texture, 1, 2, make([]byte, 100))
	assert.ErrorContains(t, err, "no layer 2")
	_, err = pixels.Layer(&asset.Texture{Layers: 1}, 0, 0, nil)
	assert.ErrorContains(t, err, "PixelFormat(0)")
}
