package blend

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/blend/internal/blendtest"
	"github.com/quarry/quarry/loaders/blend/internal/container"
)

func linking(paths ...string) *blendtest.File { return blendtest.New("BLENDER-v304", paths...) }

// shelve gives use the shelf of levels/hall.blend.
func shelve(t *testing.T, files loadtest.Files, limits asset.Limits, use func(*shelf)) {
	t.Helper()
	used := false
	p := files.Project(&loaders.Loader{Name: "Shelf", Extensions: []string{".blend"}, Load: func(src *loaders.Source) ([]*asset.Draft, error) {
		file, err := container.Read(src.Data, limits)
		require.NoError(t, err)
		folder := t.TempDir()
		s, err := newShelf(src, file, folder, filepath.Join(folder, "hall.blend"))
		require.NoError(t, err)
		use(s)
		used = true
		return nil, nil
	}})
	p.Limits = limits
	_, _, err := p.Load("levels/hall.blend")
	require.True(t, used, err)
}

// pathsIn returns those that Blender would find in a document's copy.
func pathsIn(t *testing.T, d *document) (paths []string) {
	t.Helper()
	data, err := os.ReadFile(d.copy)
	require.NoError(t, err)
	file, err := container.Read(data, asset.Limits{})
	require.NoError(t, err)
	for _, l := range file.Libraries {
		paths = append(paths, l.Path)
	}
	return paths
}

func TestEveryPathLeadsToTheShelf(t *testing.T) {
	written := []string{"/far/kit.blend", `//..\..\Kit.blend`, "//../..", "", "//.", `C:\`, "\xff"}
	shelve(t, loadtest.Files{"levels/hall.blend": linking(written...).Bytes()}, asset.Limits{}, func(s *shelf) {
		var called []string
		for _, path := range pathsIn(t, s.source) {
			assert.Equal(t, s.folder, filepath.Dir(filepath.Dir(path)))
			called = append(called, filepath.Base(path))
		}
		const other = "library.blend"
		assert.Equal(t, []string{"kit.blend", "Kit.blend", other, other, other, other, other}, called)
	})
}

func TestPathsToOneFileBecomeOne(t *testing.T) {
	files := loadtest.Files{
		"levels/hall.blend": linking("//../kit/a.blend", `C:\game\kit\A.blend`).Bytes(),
		"kit/a.blend":       linking("//../levels/hall.blend").Bytes(),
	}
	shelve(t, files, asset.Limits{}, func(s *shelf) {
		for _, path := range pathsIn(t, s.source) {
			require.NoError(t, s.fetch(s.at(path), s.source))
		}
		for _, want := range []bool{true, false} {
			changed, err := s.settle()
			require.NoError(t, err)
			assert.Equal(t, want, changed)
		}
		a := s.source.links[0]
		assert.Equal(t, []string{a.copy, a.copy}, pathsIn(t, s.source))
		assert.Equal(t, []string{s.source.copy}, pathsIn(t, a))
	})
}

func TestALibraryIsSoughtFromTheOneThatNeedsIt(t *testing.T) {
	files := loadtest.Files{
		"levels/hall.blend": linking("//../a/kit.blend", "//../b/kit.blend").Bytes(),
		"a/kit.blend":       linking("/far/c.blend").Bytes(), "a/c.blend": linking().Bytes(),
		"b/kit.blend": linking("/far/c.blend").Bytes(), "b/c.blend": linking().Bytes(),
	}
	shelve(t, files, asset.Limits{}, func(s *shelf) {
		a, b := s.source.links[0], s.source.links[1]
		require.NoError(t, errors.Join(s.fetch(a, s.source), s.fetch(b, s.source), s.fetch(b.links[0], b)))
		assert.Equal(t, "b/c.blend", b.links[0].name)
	})
}

func TestADamagedLibraryGetsNoCopy(t *testing.T) {
	files := loadtest.Files{"levels/hall.blend": linking("//kit.blend").Bytes(), "levels/kit.blend": linking("/far").Bytes()[:100]}
	shelve(t, files, asset.Limits{}, func(s *shelf) {
		assert.ErrorContains(t, s.fetch(s.source.links[0], s.source), "levels/kit.blend: it is damaged")
		assert.NoFileExists(t, s.source.links[0].copy)
	})
}

func TestPackedLibrariesShareTheLimit(t *testing.T) {
	const size = 1 << 16
	large := linking()
	large.Blocks[0].Body = make([]byte, size)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(large.Bytes())
	require.NoError(t, errors.Join(err, w.Close()))
	hall := linking().Link("//a.blend", packed.Bytes()).Link("//b.blend", packed.Bytes())
	shelve(t, loadtest.Files{"levels/hall.blend": hall.Bytes()}, asset.Limits{Bytes: 2 * size}, func(s *shelf) {
		require.NoError(t, s.fetch(s.source.links[0], s.source))
		err := s.fetch(s.source.links[1], s.source)
		assert.ErrorContains(t, err, "levels/b.blend: with the others that are packed: ")
		assert.ErrorContains(t, err, "exceeds the Bytes limit")
	})
}
