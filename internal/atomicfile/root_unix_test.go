//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALinkMadeDuringAWriteDoesNotLeadItOut(t *testing.T) {
	for _, isNew := range []bool{false, true} {
		path, outside := oldFile(t), oldFile(t)
		folder := filepath.Dir(path)
		if isNew {
			require.NoError(t, errors.Join(os.Remove(path), os.Remove(outside)))
		}
		require.NoError(t, writeIn(path, func(f *os.File) error {
			return errors.Join(os.Rename(folder, folder+".moved"), os.Symlink(filepath.Dir(outside), folder), writeNew(f))
		}))
		holds(t, folder+".moved/save", "new")
		if isNew {
			require.NoFileExists(t, outside)
		} else {
			holds(t, outside, "old")
		}
	}
}

func TestNoLinkLeadsAWriteOut(t *testing.T) {
	outside, top := oldFile(t), t.TempDir()
	root, err := os.OpenRoot(top)
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, errors.Join(root.Symlink(outside, "save"), root.Symlink(filepath.Dir(outside), "door"), os.Link(outside, top+"/twin")))
	for _, name := range []string{"save", "door/save", "door/new", "../save"} {
		require.ErrorContains(t, WriteIn(root, name, writeNew), "cannot write "+filepath.Join(top, name)+": path escapes")
	}
	require.NoError(t, WriteIn(root, "twin", writeNew))
	holds(t, outside, "old")
}

func TestWriteInKeepsPermissionsAndShowsNoTemporary(t *testing.T) {
	path := oldFile(t)
	require.NoError(t, writeIn(path, func(f *os.File) error {
		if runtime.GOOS == "linux" {
			holds(t, path, "old")
		}
		return writeNew(f)
	}))
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode())
}

func TestFollow(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, errors.Join(root.Mkdir("in", 0o777), root.WriteFile("in/a.txt", nil, 0o666),
		root.Symlink("in/a.txt", "b.txt"), root.Symlink("in/a.txt", "c.png")))
	for name, want := range map[string]string{"b.txt": "in/a.txt", "in/a.txt": "in/a.txt", "new/d.txt": "new/d.txt"} {
		got, err := Follow(root, name)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err = Follow(root, "c.png")
	require.ErrorContains(t, err, "another kind of file")
}
