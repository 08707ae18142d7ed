package inflate

import (
	"bytes"
	"compress/flate"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzInto needs a target of its own, since in a PNG a wrong checksum would hide a wrong byte.
func FuzzInto(f *testing.F) {
	for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, flate.BestSpeed, flate.BestCompression} {
		for _, repeats := range []int{1, 30} {
			var packed bytes.Buffer
			w, _ := flate.NewWriter(&packed, level)
			_, _ = w.Write(bytes.Repeat([]byte("a quarry, a query and a quandary......"), repeats)) // a Buffer takes everything
			require.NoError(f, w.Close())
			f.Add(packed.Bytes())
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		const most = 1 << 18
		src := slices.Concat(stream, make([]byte, Padding))
		rest := bytes.NewReader(src)
		want, err := io.ReadAll(io.LimitReader(flate.NewReader(rest), most))
		if len(want) == most {
			return
		}
		dst := make([]byte, len(want))
		read, ok := Into(dst, src, func(int) {})
		if ok {
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, dst))
			require.Equal(t, len(src)-rest.Len(), read)
		} else {
			require.True(t, err != nil || rest.Len() < Padding, "a sound stream is refused")
		}
	})
}
