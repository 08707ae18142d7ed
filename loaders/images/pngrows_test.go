package images

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPlainPNGsDecodeAsImagePNGHasThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{1, 1}, {3, 40}, {700, 300}, {30000, 9}} {
		for _, colour := range []byte{pngRGB, pngRGBA} {
			stride := 1 + size[0]*pngChannels[colour]
			rows := make([]byte, stride*size[1])
			for i := range rows {
				if rows[i] = byte(random.IntN(5)); i%stride != 0 && random.IntN(8) == 0 {
					rows[i] = byte(random.Uint32())
				}
			}
			file := func(rows []byte) *pngFile {
				var packed bytes.Buffer
				w, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
				_, _ = w.Write(rows) // a Buffer takes everything
				require.NoError(t, w.Close())
				header, _ := binary.Append(nil, binary.BigEndian, []uint32{uint32(size[0]), uint32(size[1])})
				data := appendPNGChunk([]byte(pngSignature), "IHDR", append(header, 8, colour, 0, 0, 0))
				f, err := readPNG(appendPNGChunk(appendPNGChunk(data, "IDAT", packed.Next(7)), "IDAT", packed.Bytes()))
				require.NoError(t, err)
				return f
			}
			want, err := file(rows).anyPixels()
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, file(rows).plainPixels()), size)

			require.Nil(t, file(rows[:len(rows)-1]).plainPixels())
			require.Nil(t, file(append(rows, 0)).plainPixels())
			rows[0] = 5
			require.Nil(t, file(rows).plainPixels())
		}
	}
}

func TestADamagedPNGIsLeftToImagePNG(t *testing.T) {
	whole, err := readPNG(encodePNG(gradient()))
	require.NoError(t, err)
	header, stream := whole.chunks["IHDR"], whole.pixels[0][8:len(whole.pixels[0])-4]
	agree := func(header, stream []byte) bool { // the chunks' checksums are right, so that it gets further
		f, err := readPNG(pack(pngSignature, chunk("IHDR", string(header)), chunk("IDAT", string(stream))))
		if err != nil {
			return false
		}
		got := f.plainPixels()
		if got != nil {
			want, err := f.anyPixels()
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, got))
		}
		return got != nil
	}
	require.True(t, agree(header, stream))
	flipped := func(data []byte, bit int) []byte {
		data = slices.Clone(data)
		data[bit/8] ^= 1 << (bit % 8)
		return data
	}
	for bit := 8 * 8; bit < 8*len(header); bit++ { // after the size
		agree(flipped(header, bit), stream)
	}
	for bit := range 8 * min(len(stream), 200) {
		agree(header, flipped(stream, bit))
		require.False(t, agree(header, stream[:bit%len(stream)]))
	}
}
