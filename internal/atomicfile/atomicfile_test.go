package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func writeNew(f *os.File) error {
	_, err := f.WriteString("new")
	return err
}

func oldFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "save")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	return path
}

// holds checks that path has the content, and nothing beside it.
func holds(t *testing.T, path, content string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, content, string(got))
	files, _ := os.ReadDir(filepath.Dir(path))
	require.Len(t, files, 1)
}

// writeIn is WriteIn, with the folder above the file's as the root.
func writeIn(path string, fill func(*os.File) error) error {
	folder := filepath.Dir(path)
	root, err := os.OpenRoot(filepath.Dir(folder))
	if err != nil {
		return err
	}
	defer root.Close()
	return WriteIn(root, filepath.Join(filepath.Base(folder), filepath.Base(path)), fill)
}

type writer func(path string, fill func(*os.File) error) error

func bothWays(t *testing.T, test func(t *testing.T, write writer)) {
	t.Run("Write", func(t *testing.T) { test(t, Write) })
	t.Run("WriteIn", func(t *testing.T) { test(t, writeIn) })
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	bothWays(t, func(t *testing.T, write writer) {
		path, failure := oldFile(t), errors.New("failure")
		require.ErrorIs(t, write(path, func(f *os.File) error { return errors.Join(writeNew(f), failure) }), failure)
		holds(t, path, "old")
		require.Panics(t, func() { _ = write(path, func(f *os.File) error { panic(writeNew(f)) }) })
		holds(t, path, "old")
		require.ErrorContains(t, write(path, (*os.File).Close), "cannot write "+path, "the sync fails")
		holds(t, path, "old")
		require.NoError(t, write(path, writeNew))
		holds(t, path, "new")
	})
}

func TestASweepSparesAWriteInProgress(t *testing.T) {
	bothWays(t, func(t *testing.T, write writer) {
		path := oldFile(t)
		require.NoError(t, write(path, func(f *os.File) error {
			defer Sweep(filepath.Dir(path))
			return writeNew(f)
		}))
		holds(t, path, "new")
	})
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and there are no permission bits")
	}
	path, link := oldFile(t), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, Write(link, writeNew))
	holds(t, path, "new")
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode())
}

func TestErrorsNameTheRealFile(t *testing.T) {
	bothWays(t, func(t *testing.T, write writer) {
		folder := t.TempDir()
		require.ErrorContains(t, write(folder, writeNew), "is not a regular file")
		path := filepath.Join(folder, "missing", "save")
		err := write(path, writeNew)
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.ErrorContains(t, err, "cannot write "+path)
	})
}

func TestUpdateLeavesAnEqualFileAlone(t *testing.T) {
	long := strings.Repeat("x", 1<<18)
	path := oldFile(t)
	for _, step := range []struct {
		content string
		same    bool
	}{{"old", true}, {"ol", false}, {long, false}, {long, true}, {long + "y", false}, {long + "z", false}, {"", false}} {
		before, _ := os.Stat(path)
		require.True(t, os.SameFile(before, before)) // Windows reads a file's identity only when asked
		require.NoError(t, Update(path, func(f *os.File) error { _, err := f.WriteString(step.content); return err }))
		after, _ := os.Stat(path)
		require.Equal(t, step.same, os.SameFile(before, after))
		holds(t, path, step.content)
	}
}

func TestUpdateSweepsOnlyAbandonedFiles(t *testing.T) {
	path := oldFile(t)
	litter := func(name string) *os.File {
		f, err := os.Create(filepath.Join(filepath.Dir(path), name))
		require.NoError(t, err)
		t.Cleanup(func() { f.Close() })
		require.NoError(t, writeNew(f))
		return f
	}
	abandoned, busy, foreign := litter(".quarry-1.tmp"), litter(".quarry-2.tmp"), litter("notes.tmp")
	require.True(t, claim(busy))
	require.NoError(t, os.Chtimes(abandoned.Name(), time.Time{}, time.Now().AddDate(0, 0, -2))) // wasm goes by age
	require.NoError(t, errors.Join(abandoned.Close(), foreign.Close(), Update(path, writeNew)))
	require.NoFileExists(t, abandoned.Name())
	require.FileExists(t, busy.Name())
	require.FileExists(t, foreign.Name())
}
