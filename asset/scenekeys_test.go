package asset

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeyTallyCountsAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, keys := range []int{1, 4, 5, 9, 3000} {
		tally := newKeyTally(keys)
		for _, kinds := range []int{keys, 1 << 30} {
			counts := map[Key]uint32{}
			for range keys {
				key := Key(1 + random.IntN(kinds))
				require.Equal(t, counts[key], tally.add(key))
				counts[key]++
			}
			tally.reset()
		}
	}
}
