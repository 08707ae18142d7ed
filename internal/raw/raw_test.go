package raw

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestViewsShareLittleEndianMemory(t *testing.T) {
	words := []uint32{0x04030201, 0x64636261}
	b := Bytes(words)
	require.Equal(t, []byte{1, 2, 3, 4, 'a', 'b', 'c', 'd'}, b)
	*At[uint16](b) = 0xffee
	Of(&words[1])[0] = 'A'
	require.EqualValues(t, 0x0403ffee, words[0])
	require.Equal(t, "Abcd", String(b[4:]))
}

func TestViewsStayWithinTheirBytes(t *testing.T) {
	b := make([]byte, 7, 64)
	require.Equal(t, 1, cap(Slice[uint32](b)))
	require.Nil(t, Slice[uint64](b))
	require.Panics(t, func() { At[uint64](b) })
	require.Empty(t, Bytes[uint32](nil))
	require.Empty(t, String(nil))
}

func TestAlign(t *testing.T) {
	require.Equal(t, []int{0, 8, 8, 16}, []int{Align(0, 8), Align(1, 8), Align(8, 8), Align(9, 8)})
}
