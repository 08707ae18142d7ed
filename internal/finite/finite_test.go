package finite

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachNumberIsSeen(t *testing.T) {
	extremes := []float32{math.MaxFloat32, -math.MaxFloat32, 0, math.SmallestNonzeroFloat32, -1}
	for _, n := range []int{0, 1, 7, 8, 31, 32, 33, 200, 40_001} {
		numbers := slices.Repeat(extremes, n)[:n]
		require.Equal(t, -1, FirstNot(numbers))
		require.Equal(t, n-n%8, skipWords(numbers))
		for i := n - 1; i >= 0; i -= 1 + n/1000*30 {
			for _, bits := range []uint32{0x7f800000, 0xff800000, 0x7f800001, 0xffffffff} {
				numbers[i] = math.Float32frombits(bits)
				require.Equal(t, i, FirstNot(numbers))
				if i < n-1 {
					require.Equal(t, i, FirstNot(numbers[:n-1]), "alone")
				}
				require.Equal(t, i-i%8, skipWords(numbers))
			}
			if i < n-1 { // the last stays, so that the first is told from it
				numbers[i] = 0
			}
		}
	}
}
