package meshopt

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/raw"
)

// A vector is a stream from the reference encoder, and what the reference decoder makes of it.
type vector struct {
	Name, Mode, Filter string
	Stride             int
	Encoded, Decoded   []byte
}

func vectors(t testing.TB) (all []vector) {
	text, err := os.ReadFile("testdata/vectors.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &all))
	require.NotEmpty(t, all)
	return all
}

func (v vector) decode(src []byte) ([]byte, error) {
	dst := make([]byte, len(v.Decoded))
	return dst, Decode(dst, src, v.Stride, v.Mode, v.Filter)
}

func TestAgreesWithTheReferenceDecoder(t *testing.T) {
	for _, v := range vectors(t) {
		t.Run(v.Name, func(t *testing.T) {
			got, err := v.decode(v.Encoded)
			require.NoError(t, err)
			switch { // the specification lets the filters that round differ by one
			case v.Filter == "NONE" || v.Filter == "EXPONENTIAL":
				assert.Equal(t, v.Decoded, got)
			case v.Stride == 4:
				withinOne(t, raw.Slice[int8](v.Decoded), raw.Slice[int8](got))
			default:
				withinOne(t, raw.Slice[int16](v.Decoded), raw.Slice[int16](got))
			}
		})
	}
}

func withinOne[T int8 | int16](t *testing.T, want, got []T) {
	for i := range want {
		require.InDelta(t, 0, got[i]-want[i], 1, "component %d", i)
	}
}

func TestRefusesEveryTruncationAndTrailingBytes(t *testing.T) {
	for _, v := range vectors(t) {
		for n := range len(v.Encoded) {
			_, err := v.decode(v.Encoded[:n])
			require.Error(t, err, "%s, cut to %d bytes", v.Name, n)
		}
		_, err := v.decode(append(slices.Clone(v.Encoded), 0))
		require.Error(t, err, v.Name)
	}
}

func TestRefusesWhatTheFormatLacks(t *testing.T) {
	stream := func(size int, start ...byte) []byte { return append(start, make([]byte, size-len(start))...) }
	for _, c := range []struct {
		src                []byte
		stride             int
		mode, filter, want string
	}{
		{stream(40, 0xa0), 0, "ATTRIBUTES", "NONE", "not whole elements"},
		{stream(40, 0xa0), 6, "ATTRIBUTES", "NONE", "stride of 6"},
		{stream(40, 0xa2), 4, "ATTRIBUTES", "NONE", "0xa2"},
		{append(stream(40, 0xa1), 0x11), 4, "ATTRIBUTES", "NONE", "channel mode 0x11"},
		{stream(37, 0xa0), 4, "ATTRIBUTES", "QUATERNION", `no filter "QUATERNION" for a stride of 4`},
		{stream(40, 0xe1), 4, "QUADS", "NONE", `"QUADS"`},
		{stream(40, 0xe1), 4, "TRIANGLES", "COLOR", `"COLOR"`},
		{stream(40, 0xe0), 4, "TRIANGLES", "NONE", "0xe0"},
		{stream(40, 0xe1), 4, "INDICES", "NONE", "0xe1"},
		{stream(18, 0xe1), 4, "TRIANGLES", "NONE", "before the first"},
	} {
		assert.ErrorContains(t, Decode(make([]byte, 12), c.src, c.stride, c.mode, c.filter), c.want)
	}
}

func FuzzDecode(f *testing.F) {
	for _, v := range vectors(f) {
		f.Add(v.Encoded, uint16(len(v.Decoded)), v.Stride, v.Mode, v.Filter)
	}
	f.Fuzz(func(t *testing.T, src []byte, size uint16, stride int, mode, filter string) {
		clean, dirty := make([]byte, size), slices.Repeat([]byte{0xff}, int(size))
		if Decode(clean, src, stride, mode, filter) == nil {
			require.NoError(t, Decode(dirty, src, stride, mode, filter))
			require.Equal(t, clean, dirty, "every byte is written")
		}
	})
}
