package bench_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/bench/internal/world"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

// BenchmarkStream takes 256 MiB of mixed assets from a pak in the page cache to
// Ready, in a new database each time.
func BenchmarkStream(b *testing.B) {
	for _, variant := range []struct {
		name  string
		codec pak.Codec
		noMap bool
	}{{"compressed", pak.LZ4, false}, {"mapped", pak.Raw, false}, {"read", pak.Raw, true}} {
		b.Run(variant.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "world.pak")
			_, err := world.Write(path, variant.codec, 256<<20)
			require.NoError(b, err)
			for b.Loop() {
				d, err := db.Open(db.Options{NoMap: variant.noMap})
				require.NoError(b, err)
				require.NoError(b, d.Mount(path))
				all, err := d.RequestFolder(b.Context(), jobs.Normal, "")
				require.NoError(b, err)
				require.NoError(b, all.Wait(b.Context()))
				b.SetBytes(d.Metrics().Bytes)
				require.NoError(b, d.Close())
			}
		})
	}
}
