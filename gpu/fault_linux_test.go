package gpu_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/internal/vmem"
)

func TestAMappedFileCutShortFailsOneAsset(t *testing.T) {
	const size = 1 << 20
	for _, staging := range []int{0, size} {
		file, err := os.Create(filepath.Join(t.TempDir(), "pak"))
		require.NoError(t, err)
		require.NoError(t, file.Truncate(size))
		data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
		require.NoError(t, err)
		require.NoError(t, file.Truncate(size/2))

		r := newRig(t, &gputest.Device{Memory: make([]byte, staging)}, newWorkers(t))
		cut, sound := r.add(texture(1, square(asset.R8, 1024, 1))), r.add(mesh(t, 2, 9))
		cut.Supply([][]byte{data}, func() { require.NoError(t, unix.Munmap(data)) })
		r.settle(0)
		require.ErrorIs(t, cut.Err(), vmem.ErrFault)
		require.True(t, sound.Has(0))
		r.close()
		require.NoError(t, file.Close())
	}
}
