package tally

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATallyCountsAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, keys := range []int{1, 4, 5, 9, 3000} {
		tally := New(keys)
		for _, kinds := range []int{keys, 1 << 30} {
			counts := map[uint64]uint32{}
			for range keys {
				key := uint64(1 + random.IntN(kinds))
				require.Equal(t, counts[key] > 0, tally.Has(key))
				require.Equal(t, counts[key], tally.Add(key))
				counts[key]++
			}
			tally.Reset()
		}
	}
}
