package images

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"math/rand/v2"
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
