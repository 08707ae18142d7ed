package obj_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/obj"
)

// A blenderCorner has a position, a normal, a UV and a colour.
type blenderCorner struct {
	Slot   string
	Values []float32
}

func (c blenderCorner) matches(d blenderCorner) bool {
	return c.Slot == d.Slot && slices.EqualFunc(c.Values, d.Values, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 })
}

// One file has normals and Phong materials, the other smoothing groups and PBR materials.
func TestMatchesBlender(t *testing.T) {
	folder := t.TempDir()
	out, err := exec.Command(testenv.Blender(t), "-b", "--factory-startup", "--python-exit-code", "1",
		"--python", "testdata/export.py", "--", folder).CombinedOutput()
	require.NoError(t, err, "%s", out)
	data, err := os.ReadFile(filepath.Join(folder, "blender.json"))
	require.NoError(t, err)
	var files map[string]struct {
		Corners   []blenderCorner
		Materials map[string][]float32
	}
	require.NoError(t, json.Unmarshal(data, &files))
	require.Len(t, files, 2)
	for file, want := range files {
		l := loadtest.Load(t, &loaders.Project{FS: os.DirFS(folder), Loaders: loaders.Set{obj.Loader}}, file)
		assert.Empty(t, l.Warnings)
		mesh, err := asset.ReadMesh(l.Drafts[1])
		require.NoError(t, err)
		var got []blenderCorner
		for i, list := range mesh.Levels[0].Indices {
			for _, v := range list {
				c := blenderCorner{Slot: mesh.Submeshes[i].Slot}
				for _, s := range mesh.Levels[0].Streams {
					c.Values = append(c.Values, s.Values[int(v)*s.Width:][:s.Width]...)
				}
				got = append(got, c)
				require.True(t, slices.ContainsFunc(want.Corners, c.matches), "%s: Blender has no corner %v", file, c)
			}
		}
		for _, c := range want.Corners {
			require.True(t, slices.ContainsFunc(got, c.matches), "%s: only Blender has the corner %v", file, c)
		}
		require.Len(t, want.Materials, 3)
		for name, values := range want.Materials {
			m := asset.MaterialType.Record(l.Named(t, file+"#material/"+name))
			assert.InDeltaSlice(t, values, slices.Concat(m.BaseColor[:], []float32{m.Metallic, m.Roughness, m.IOR, m.Specular}, m.Emissive[:]),
				1e-4, "%s %s", file, name)
		}
	}
}
