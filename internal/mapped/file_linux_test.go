package mapped_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/mapped"
)

func residentPages(t *testing.T, mapping []byte) (pages int) {
	pagemap, err := os.Open("/proc/self/pagemap")
	require.NoError(t, err)
	defer pagemap.Close()
	size := os.Getpagesize()
	entries := make([]byte, (len(mapping)+size-1)/size*8)
	_, err = pagemap.ReadAt(entries, int64(uintptr(unsafe.Pointer(&mapping[0])))/int64(size)*8)
	require.NoError(t, err)
	for i := 0; i < len(entries); i += 8 {
		pages += int(binary.NativeEndian.Uint64(entries[i:]) >> 63)
	}
	return pages
}

func TestDiscardLeavesNoPageMapped(t *testing.T) {
	content := make([]byte, 9<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	path := filepath.Join(t.TempDir(), "a.pak")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	file, err := os.Open(path)
	require.NoError(t, err)
	f := mapped.Map(file, int64(len(content)))
	require.NoError(t, file.Close())
	defer f.Close()

	var used [][2]int64
	for i, start := int64(0), int64(128); i < 24; i++ {
		size := 20_000 + i*30_000
		if i%3 == 0 {
			data, err := f.Use(start, size)
			require.NoError(t, err)
			require.True(t, bytes.Equal(content[start:start+size], data))
			used = append(used, [2]int64{start, size})
		}
		start += size
	}
	require.Positive(t, residentPages(t, f.Bytes()))
	for _, u := range used {
		f.Discard(u[0], u[1])
	}
	require.Zero(t, residentPages(t, f.Bytes()))
}
