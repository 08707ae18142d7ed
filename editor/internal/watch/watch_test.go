package watch

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScanningFindsWhatEventsMiss(t *testing.T) {
	root, old := t.TempDir(), time.Now().Add(-time.Hour)
	write := func(name, content string) {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		require.NoError(t, os.Chtimes(path, old, old))
	}
	for _, name := range []string{"same", "longer", "replaced", "gone/deep/file", "was a file", "was a folder/file"} {
		write(name, "old")
	}
	w := Start(root, filepath.Join(root, "cache"), time.Hour, nil)
	defer w.Close()
	scan := func() (changed []string) {
		w.Scan(func(paths []string) { changed = paths })
		return changed
	}
	assert.Empty(t, scan())

	write("longer", "longer")
	write("temporary", "new")
	require.NoError(t, os.Rename(filepath.Join(root, "temporary"), filepath.Join(root, "replaced")))
	for _, name := range []string{"gone", "was a file", "was a folder"} {
		require.NoError(t, os.RemoveAll(filepath.Join(root, name)))
	}
	for _, name := range []string{"was a file/file", "was a folder", ".git/index", "cache/entry"} {
		write(name, "new")
	}
	assert.Equal(t, []string{"gone/deep/file", "longer", "replaced", "was a file", "was a file/file", "was a folder", "was a folder/file"}, scan())
	assert.Empty(t, scan())
}

func TestAFileIsSuspectWhileItsClockCouldHideAWrite(t *testing.T) {
	now := time.Unix(1000, 5e8)
	assert.False(t, settled(now.Add(-time.Millisecond), now))
	assert.True(t, settled(now.Add(-time.Second), now))
	assert.False(t, settled(time.Unix(999, 0), now), "a clock of whole seconds")
	assert.True(t, settled(now.Add(time.Hour), now))
}
