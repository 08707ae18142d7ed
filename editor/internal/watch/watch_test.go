package watch

import (
	"os"
	"path/filepath"
	"runtime"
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

func TestAFolderThatHasMovedIsHeardUnderItsNewName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a folder cannot be moved while one in it is watched")
	}
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "old", "inner"), 0o777))
	tree := &tree{root: root, top: &folder{}, events: listen(root)}
	defer tree.stopListening()
	tree.examine([]string{"."})
	require.NoError(t, os.Rename(filepath.Join(root, "old"), filepath.Join(root, "new")))
	tree.examine([]string{"new", "old"})

	require.NoError(t, os.WriteFile(filepath.Join(root, "new", "inner", "file"), nil, 0o666))
	heard := map[string]bool{}
	for !heard["new/inner/file"] && !heard["old/inner/file"] {
		select {
		case <-tree.events.news:
			tree.events.take(heard)
		case <-time.After(time.Minute):
			t.Fatal("no event has come")
		}
	}
	assert.False(t, heard["old/inner/file"])
}

func TestATreeThatWouldTakeTooManyDescriptorsIsOnlyScanned(t *testing.T) {
	defer func(most int) { mostHeard = most }(mostHeard)
	mostHeard = 2
	root := t.TempDir()
	tree := &tree{root: root, top: &folder{}, events: listen(root)}
	defer tree.stopListening()
	for _, name := range []string{"a/b", "c/d", "e/f/g"} {
		require.NoError(t, os.MkdirAll(filepath.Join(root, name), 0o777))
		tree.examine([]string{"."})
		assert.Equal(t, name == "e/f/g", tree.events == nil, name)
		require.NoError(t, os.RemoveAll(filepath.Join(root, name[:1])))
		tree.examine([]string{"."})
	}
}
