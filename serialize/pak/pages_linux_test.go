package pak_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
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
	random := rand.NewChaCha8([32]byte{})
	var drafts []*asset.Draft
	for i := range 24 {
		data := make([]byte, 20_000+i*30_000)
		_, _ = random.Read(data)
		drafts = append(drafts, dbtest.Data(fmt.Sprint(i, ".bin"), data))
	}
	path := filepath.Join(t.TempDir(), "a.pak")
	require.NoError(t, pak.WriteFile(path, pak.Raw, drafts...))
	r, err := pak.Open(path, pak.Options{})
	require.NoError(t, err)
	defer r.Close()

	var mapped []pak.Part
	for i := 0; i < len(drafts); i += 3 {
		e, _ := r.Find(drafts[i].ID)
		for _, p := range e.Parts() {
			_, err := r.Map(p)
			require.NoError(t, err)
			mapped = append(mapped, p)
		}
	}
	require.Positive(t, residentPages(t, r.Mapping()))
	for _, p := range mapped {
		r.Discard(p)
	}
	require.Zero(t, residentPages(t, r.Mapping()))
}
