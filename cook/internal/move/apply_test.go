package move

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/survey"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/code"
	"github.com/quarry/quarry/loaders/data"
	"github.com/quarry/quarry/loaders/scenetext"
)

func project(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, fstest.MapFS{
		"kit/a.txt": {}, "kit/b.txt": {}, "kit/b.txt.meta": {Data: []byte("; b\n")}, "kit.meta": {}, "spare/c.txt": {},
		"kit/own.prefab": {Data: []byte(`(prefab (asset "kit/a.txt"))`)},
		"hall.scene":     {Data: []byte(`(scene (asset "kit/a.txt") (asset "kit/b.txt"))`)},
	}))
	return root
}

func open(t *testing.T, root string) *tree.Tree {
	t.Helper()
	files, err := tree.Open(root, loaders.Set{code.Loader, data.Loader, scenetext.Loader}, nil, asset.Limits{})
	require.NoError(t, err)
	t.Cleanup(files.Close)
	return files
}

func plan(t *testing.T, root string, r Request) (*Plan, error) {
	t.Helper()
	return New(t.Context(), survey.Surveyor{Tree: open(t, root), Jobs: 1}, r)
}

func perform(t *testing.T, root string, r Request) {
	t.Helper()
	p, err := plan(t, root, r)
	require.NoError(t, err, r)
	require.NoError(t, p.Apply(t.Context()))
}

func stepsOf(t *testing.T, p *Plan) []step {
	t.Helper()
	root, err := os.OpenRoot(p.tree.Root)
	require.NoError(t, err)
	t.Cleanup(func() { root.Close() })
	return p.steps(root)
}

func snapshot(t *testing.T, root string) map[string]string {
	t.Helper()
	all := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(filepath.Join(root, name))
		all[name] = string(content)
		return err
	}))
	return all
}

func TestTheSameRequestFinishesAMoveThatWasKilled(t *testing.T) {
	for _, r := range []Request{
		{Old: "kit/a.txt", New: "new/er/z.txt"}, {Old: "kit/b.txt", New: "z.txt"}, {Old: "kit/a.txt", New: "spare"},
		{Old: "kit/a.txt", New: "new", Into: true}, {Old: "kit", New: "new/set"}, {Old: "kit", New: "spare", Into: true},
	} {
		whole := project(t)
		p, err := plan(t, whole, r)
		require.NoError(t, err)
		count := len(stepsOf(t, p))
		require.NoError(t, p.Apply(t.Context()))
		for done := 1; done < count; done++ {
			root := project(t)
			p, err := plan(t, root, r)
			require.NoError(t, err)
			for _, s := range stepsOf(t, p)[:done] {
				require.NoError(t, s.do())
			}
			perform(t, root, r)
			require.Equal(t, snapshot(t, whole), snapshot(t, root), "%v after %d steps", r, done)
		}
	}
}

func TestALinkMadeDuringAMoveDoesNotLeadItOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	request := Request{Old: "kit/a.txt", New: "spare/new/z.txt"}
	p, err := plan(t, project(t), request)
	require.NoError(t, err)
	for done := range stepsOf(t, p) {
		root, outside := project(t), t.TempDir()
		p, err := plan(t, root, request)
		require.NoError(t, err)
		steps := stepsOf(t, p)
		for _, s := range steps[:done] {
			require.NoError(t, s.do())
		}
		for _, folder := range []string{"kit", "spare"} {
			require.NoError(t, os.Rename(filepath.Join(root, folder), filepath.Join(outside, folder)))
			require.NoError(t, os.Symlink(filepath.Join(outside, folder), filepath.Join(root, folder)))
		}
		before := snapshot(t, outside)
		for i, s := range steps {
			change := s.do
			if i < done {
				change = s.undo
			}
			if err := change(); err != nil {
				require.ErrorContains(t, err, "path escapes")
			}
			require.Equal(t, before, snapshot(t, outside), "step %d, with links made after %d", i, done)
		}
	}
}

// A countingFS counts the listings of its folders.
type countingFS struct {
	fs.FS
	listings atomic.Int64
}

func (c *countingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	c.listings.Add(1)
	return fs.ReadDir(c.FS, name)
}

func TestAFolderIsNotListedForEachOfItsFiles(t *testing.T) {
	listings := func(more int) int64 {
		root := project(t)
		for i := range more {
			require.NoError(t, os.WriteFile(filepath.Join(root, fmt.Sprintf("kit/%d.txt", i)), nil, 0o666))
		}
		files, disk := open(t, root), &countingFS{FS: os.DirFS(root)}
		p, err := New(t.Context(), survey.Surveyor{Tree: files.View(disk), Jobs: 1}, Request{Old: "kit", New: "set"})
		require.NoError(t, err)
		require.NoError(t, p.Apply(t.Context()))
		return disk.listings.Load()
	}
	require.Equal(t, listings(0), listings(10))
}

func TestAFolderIsNotTakenForWhatWentIntoIt(t *testing.T) {
	root := project(t)
	require.NoError(t, os.Remove(filepath.Join(root, "kit/a.txt")))
	for _, into := range []bool{false, true} {
		_, err := plan(t, root, Request{Old: "kit/a.txt", New: "spare", Into: into})
		require.ErrorContains(t, err, "kit/a.txt does not exist")
	}
	require.NoError(t, os.Rename(filepath.Join(root, "kit"), filepath.Join(root, "spare/kit")))
	_, err := plan(t, root, Request{Old: "kit", New: "spare"})
	require.ErrorContains(t, err, "give spare/kit")
	p, err := plan(t, root, Request{Old: "kit", New: "spare", Moved: true})
	require.NoError(t, err)
	require.Equal(t, "spare", p.New)
}
