package wire

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

type sample struct {
	Flag   bool
	Signed int64
	Wide   uint64
	Float  float32
	Text   string
	Bytes  [][]byte
	Key    [4]byte
	Pair   [2]int8
	Props  asset.Props
	Next   *sample

	local int `wire:"-"`
}

var full = sample{
	true, math.MinInt64, math.MaxUint64, -0.1, "é\xff", [][]byte{{1}, nil}, [4]byte{1, 2, 3, 4}, [2]int8{-128, 127},
	asset.Props{{Name: "a", Value: "b"}}, &sample{Text: "inner", Props: asset.Props{{Name: "c", Value: true}}}, 0,
}

func TestValuesComeBack(t *testing.T) {
	sent := full
	sent.local = 1
	got, err := Unmarshal[sample](Marshal(sent))
	require.NoError(t, err)
	require.Equal(t, full, got)
}

// Keys are hashes of these bytes, and are shared between machines.
func TestTheEncodingIsFixed(t *testing.T) {
	require.Equal(t, "\x01\x03\xac\x02\x02ab\x02\x01c\x00\x00\x01\x02", string(Marshal(true, -2, uint(300), "ab", []string{"c", ""}, (*int)(nil), new(1))))
}

func TestDamageIsAnError(t *testing.T) {
	data := Marshal(full)
	for n := range data {
		_, err := Unmarshal[sample](data[:n])
		require.ErrorIs(t, err, ErrMalformed, n)
	}
	_, err := Unmarshal[sample](append(data, 0))
	require.ErrorIs(t, err, ErrMalformed)
	_, err = Unmarshal[[]sample](Marshal(uint64(math.MaxUint64)))
	require.ErrorIs(t, err, ErrMalformed)
}

func TestANumberMustFitItsField(t *testing.T) {
	_, signed := Unmarshal[int8](Marshal(128))
	_, unsigned := Unmarshal[uint8](Marshal(uint(256)))
	_, flag := Unmarshal[bool](Marshal(uint(2)))
	require.Equal(t, []error{ErrMalformed, ErrMalformed, ErrMalformed}, []error{signed, unsigned, flag})
}
