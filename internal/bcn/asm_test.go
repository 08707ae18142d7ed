//go:build amd64 && !purego && !race

package bcn

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAssemblyGivesTheBytesOfItsTwins(t *testing.T) {
	const side = 128
	have := accelerated
	defer func() { accelerated = have }()
	for _, f := range writable {
		pixels := photo(f, side)
		faint, stark := randomBytes(int64(len(pixels))), randomBytes(int64(len(pixels)))
		for i := range faint {
			faint[i], stark[i] = 100+faint[i]/250, stark[i]/128*255
		}
		all := slices.Concat(pixels, withAlpha(pixels), randomBytes(int64(len(pixels))), faint, stark)
		accelerated = false
		want := encoded(all, f, side, 5*side)
		accelerated = have
		require.Equal(t, digest(want), digest(encoded(all, f, side, 5*side)), f)
	}
}
