package manifest

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/testenv"
)

func folderOf(t *testing.T, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for _, name := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(name), 0o666))
	}
	return folder
}

func TestAgreesWithSha256sum(t *testing.T) {
	tool := testenv.Tool(t, "sha256sum")
	files := []string{" lead", "a b/é.png", "plain"}
	if runtime.GOOS != "windows" {
		files = []string{" lead", "*star", "a b/é.png", `back\n`, "line\nbreak\r", "plain"}
	}
	folder := folderOf(t, append(files, ".git/config", ".hidden")...)
	m, err := Of(t.Context(), os.DirFS(folder), Options{})
	require.NoError(t, err)
	command := exec.Command(tool, files...)
	command.Dir = folder
	theirs, err := command.Output()
	require.NoError(t, err)
	require.Equal(t, string(theirs), string(m.Bytes()))
	parsed, err := Parse("m", []byte("\uFEFF"+strings.ReplaceAll(string(theirs), "\n", "\r\n")))
	require.NoError(t, err)
	require.Equal(t, m, parsed)
}

func TestParseRefuses(t *testing.T) {
	sum := strings.Repeat("ab", 32)
	for text, message := range map[string]string{
		"": "lists no file", "ab  x": "m:1: this is not", sum: "m:1: this is not", sum + " x": "m:1: this is not",
		sum + "  ../x": "not a plain path", sum + "  /x": "not a plain path", sum + "  a/../../x": "not a plain path",
		sum + "  x\n" + sum + " *./x": "m:2: x is listed twice",
	} {
		_, err := Parse("m", []byte(text))
		require.ErrorContains(t, err, message, text)
	}
}

func TestRefusesLinks(t *testing.T) {
	folder := folderOf(t, "real/a")
	if err := os.Symlink("real", filepath.Join(folder, ".link")); err != nil {
		t.Skip(err)
	}
	_, err := Of(t.Context(), os.DirFS(folder), Options{Also: Manifest{".link/a": {}}})
	require.ErrorIs(t, err, errLink)
	require.NoError(t, os.Symlink("a", filepath.Join(folder, "real/b")))
	_, err = Of(t.Context(), os.DirFS(folder), Options{})
	require.ErrorContains(t, err, "real/b: it is a link")
}

// A busyFS has something happen to a file just after it is opened.
type busyFS struct {
	fs.ReadLinkFS
	meddle func() error
}

func (b busyFS) Open(name string) (fs.File, error) {
	f, err := b.ReadLinkFS.Open(name)
	if err == nil && name == "a" {
		err = b.meddle()
	}
	return f, err
}

func TestRefusesAFileThatChanges(t *testing.T) {
	for name, meddle := range map[string]func(path string) error{
		"grown":   func(path string) error { return os.WriteFile(path, []byte("more"), 0o666) },
		"cut":     func(path string) error { return os.Truncate(path, 0) },
		"touched": func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)) },
	} {
		folder := folderOf(t, "a")
		tree := busyFS{os.DirFS(folder).(fs.ReadLinkFS), func() error { return meddle(filepath.Join(folder, "a")) }}
		_, err := Of(t.Context(), tree, Options{})
		require.ErrorIs(t, err, errChanged, name)
	}
}

func TestCompare(t *testing.T) {
	old := Manifest{"same": {1}, "edited": {2}, "moved": {3}, "gone": {4}, "twin": {5}}
	now := Manifest{"same": {1}, "edited": {6}, "there": {3}, "twin1": {5}, "twin2": {5}}
	require.Equal(t, Difference{
		Changed: []string{"edited"}, Missing: []string{"gone", "twin"}, Added: []string{"twin1", "twin2"}, Renamed: []Rename{{"moved", "there"}},
	}, old.Compare(now))
}

func FuzzParse(f *testing.F) {
	sum := strings.Repeat("0f", 32)
	f.Add(sum + "  a/b.png\n" + sum + " *./-\r\n# a note\n")
	f.Add("\uFEFF\\" + sum + "  a\\nb\\\\c\\r\n\n")
	f.Add(sum + "  ../a\x1b\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse("list", []byte(text))
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "list:") && names.Printable(err.Error()) == err.Error(), err)
			return
		}
		for name := range m {
			require.False(t, path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), ".."), name)
		}
		require.Equal(t, len(m), bytes.Count(m.Bytes(), []byte("\n")), "a name cannot add a line")
		again, err := Parse("list", m.Bytes())
		require.NoError(t, err)
		require.Equal(t, m, again)
		require.Zero(t, m.Compare(again))
	})
}
