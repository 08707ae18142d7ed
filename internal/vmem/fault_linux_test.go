package vmem

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestShrunkenFileIsAnError(t *testing.T) {
	const size = 1 << 18
	f, err := os.Create(filepath.Join(t.TempDir(), "mapped"))
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, f.Truncate(size))
	m, err := unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	require.NoError(t, err)
	require.NoError(t, Populate(m))
	require.NoError(t, touch(m))
	require.NoError(t, f.Truncate(size/2))
	require.ErrorIs(t, Populate(m), ErrFault)
	require.ErrorIs(t, touch(m), ErrFault)
	require.NoError(t, unix.Munmap(m))
}
