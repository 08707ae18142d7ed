package text_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph/text"
)

var file = asset.Named("f.scene")

// files is a Resolver in which every name exists, and these have contents: a draft or bytes.
type files map[string]any

func (f files) Refer(reference string) (asset.Dep, error) {
	if id, err := handle.ParseID(reference); err == nil {
		return asset.Dep{ID: id}, nil
	}
	return asset.Named(reference), nil
}

func (f files) Draft(dep asset.Dep) (*asset.Draft, error) {
	if d, ok := f[dep.Name].(*asset.Draft); ok {
		return d.As(dep), nil
	}
	return nil, fs.ErrNotExist
}

func (f files) ReadFile(dep asset.Dep) ([]byte, error) {
	if data, ok := f[dep.Name].([]byte); ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

func (f files) fault(source string) error {
	_, err := text.Read(file, []byte(source), f, asset.Limits{})
	return err
}

func (f files) read(t require.TestingT, source string) []*asset.Draft {
	drafts, err := text.Read(file, []byte(source), f, asset.Limits{})
	require.NoError(t, err, source)
	for _, d := range drafts {
		require.NoError(t, asset.NewRegistry().Check(d))
	}
	return drafts
}

func (f files) scene(t require.TestingT, source string) *asset.SceneData {
	s, err := asset.ReadScene(f.read(t, source)[0])
	require.NoError(t, err)
	return s
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(data)
}

func format(t require.TestingT, source string) string {
	out, err := text.Format(file.Name, []byte(source))
	require.NoError(t, err)
	return string(out)
}

// write returns the text of a file's drafts, with its parts inline, and requires it to be canonical.
func write(t require.TestingT, drafts ...*asset.Draft) string {
	var out bytes.Buffer
	require.NoError(t, text.Write(&out, drafts[0], text.WriteOptions{Inline: func(dep asset.Dep) *asset.Draft {
		for _, d := range drafts[1:] {
			if d.ID == dep.ID {
				return d
			}
		}
		return nil
	}}))
	require.Equal(t, out.String(), format(t, out.String()))
	return out.String()
}

func writeScene(t require.TestingT, s *asset.SceneData, o text.WriteOptions) string {
	var out bytes.Buffer
	require.NoError(t, text.WriteScene(&out, s, o))
	return out.String()
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"hall.scene", "oak.material", "guard.animgraph", "everything.scene"} {
		f.Add(sample(f, name))
	}
	f.Add(`(collider hull (vertex 0 0 0) (vertex 1 0 0) (vertex 0 1 0) (vertex 0 0 1) (material "ice.physmat"))`)
	f.Add(`(physics-material (density 10))`)
	f.Add(`(scene (transform (matrix 1 0 0 0 1 1 0 0 0 0 1 0 0 0 0 1)))`)
	project := files{"models/table.glb#material/Wood": asset.MaterialType.Draft(asset.DefaultMaterial())}
	f.Fuzz(func(t *testing.T, source string) {
		if err := project.fault(source); err != nil {
			require.Regexp(t, `^f\.scene:\d+:\d+: `, err.Error())
			return
		}
		drafts := project.read(t, source)
		if asset.SceneType.Record(drafts[0]) != nil && !strings.Contains(strings.ToLower(source), "matrix") { // shear adds rows
			require.Equal(t, counted(project.scene(t, source)), text.Census(source))
		}
		require.Equal(t, drafts, project.read(t, format(t, source)))
		written := write(t, drafts...)
		require.Equal(t, written, write(t, project.read(t, written)...))
	})
}
