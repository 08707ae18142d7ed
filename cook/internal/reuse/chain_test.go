package reuse

import (
	"context"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/workers"
)

// A firstWins store keeps the first value of each key, as a farm does.
type firstWins map[cache.Key][]byte

func (s firstWins) Get(_ context.Context, key cache.Key) ([]byte, bool) { return s[key], s[key] != nil }

func (s firstWins) Put(_ context.Context, key cache.Key, value []byte) {
	if s[key] == nil {
		s[key] = value
	}
}

// In this project each file includes a later one, so that what is read depends on what was read before.
func TestAChainFindsExactlyWhatConvertingWouldGive(t *testing.T) {
	const files = 5
	var skips [files]byte
	chain := Chain{File: "0", Digest: func(q inputs.Question) inputs.Digest {
		i, _ := strconv.Atoi(q.File)
		return inputs.Digest{skips[i]}
	}}
	convert := func() (p workers.Product, used []inputs.Input) {
		p.Warnings = make([]inputs.Message, 1)
		for i := 0; i < files; i += 1 + int(skips[i]) {
			p.Warnings[0].Text += strconv.Itoa(int(skips[i]))
			for _, q := range inputs.About(strconv.Itoa(i)) {
				used = append(used, inputs.Input{Question: q, Digest: chain.Digest(q)})
			}
		}
		return p, used
	}
	store, seen, random := firstWins{}, map[[files]byte]bool{}, rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		skips[random.IntN(files)] = byte(random.IntN(3))
		want, used := convert()
		if got, recorded := chain.Get(t.Context(), store); got != nil {
			require.Equal(t, want, *got)
			require.Equal(t, used, recorded)
		} else {
			require.False(t, seen[skips], "a state of the project is converted twice")
			chain.Put(t.Context(), store, want, used)
		}
		seen[skips] = true
	}
}
