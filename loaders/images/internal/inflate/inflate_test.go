package inflate

import (
	"bytes"
	"compress/flate"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestItAgreesWithCompressFlate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 1, 40, 3000, 100_000} {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, flate.BestSpeed, flate.DefaultCompression} {
			var data []byte
			for len(data) < size {
				if from := len(data) - 1 - random.IntN(1<<random.IntN(16)); from >= 0 && random.IntN(20) == 0 {
					for i := range 1 << random.IntN(10) {
						data = append(data, data[from+i])
					}
				}
				data = append(data, byte(random.ExpFloat64()*8)) // the rare ones get wide codes
			}
			var packed bytes.Buffer
			w, _ := flate.NewWriter(&packed, level)
			_, _ = w.Write(data) // a Buffer takes everything
			require.NoError(t, w.Close())
			src, dst := append(packed.Bytes(), make([]byte, Padding)...), make([]byte, len(data))
			read, ok := Into(dst, src, func(written int) { require.True(t, bytes.Equal(data[:written], dst[:written])) })
			require.True(t, ok && read == packed.Len() && bytes.Equal(data, dst), "%d bytes at level %d", size, level)
			_, ok = Into(append(dst, 0), src, func(int) {})
			require.False(t, ok)

			for range 200_000 / (size + 1000) {
				damaged := slices.Clone(src)
				damaged[random.IntN(min(packed.Len(), 1<<random.IntN(17)))] ^= 1 << random.IntN(8)
				_, ok := Into(dst, damaged, func(int) {})
				if want, err := io.ReadAll(flate.NewReader(bytes.NewReader(damaged))); ok {
					require.NoError(t, err)
					require.True(t, bytes.Equal(want, dst))
				}
			}
		}
	}
}
