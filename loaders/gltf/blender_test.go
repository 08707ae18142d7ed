package gltf_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/simd"
)

// A corner is a vertex as a face uses it. Only its position is in world space.
type corner struct {
	World, Normal, Tangent, UVs []float32
	Material                    string
}

type tolerance struct{ tangent, rest float32 }

func (c corner) near(d corner, by tolerance) bool {
	near := func(a, b []float32, most float32) bool {
		return slices.EqualFunc(a, b, func(x, y float32) bool { return max(x-y, y-x) <= most })
	}
	return near(c.World, d.World, by.rest) && near(c.Normal, d.Normal, by.rest) && near(c.UVs, d.UVs, by.rest) &&
		near(c.Tangent, d.Tangent, by.tangent) && c.Material == d.Material
}

type placedMesh struct {
	node  string
	mesh  *asset.MeshData
	world simd.Affine
}

func (l loaded) placedMeshes() (all []placedMesh) {
	meshes := map[asset.Dep]*asset.MeshData{}
	for _, d := range l.Drafts {
		if d.Type == asset.MeshType.Name() {
			meshes[d.Dep()] = must(asset.ReadMesh(d))
		}
	}
	scene := l.scene()
	for row, world := range worlds(scene) {
		for _, a := range scene.Nodes[row].Assets {
			if mesh := meshes[a.Asset]; mesh != nil {
				all = append(all, placedMesh{scene.Nodes[row].Name, mesh, world})
			}
		}
	}
	return all
}

// corners returns the corners of every triangle, by the name of its node.
func (l loaded) corners() map[string][]corner {
	found := map[string][]corner{}
	for _, placed := range l.placedMeshes() {
		found[placed.node] = append(found[placed.node], cornersOf(placed.mesh, placed.world)...)
	}
	return found
}

func cornersOf(mesh *asset.MeshData, world simd.Affine) (all []corner) {
	g := &mesh.Levels[0]
	for submesh, indices := range g.Indices {
		for _, i := range indices {
			at := func(semantic asset.Semantic, set int) []float32 {
				if s := g.Stream(semantic, set); s != nil {
					return s.Values[int(i)*s.Width:][:s.Width]
				}
				return nil
			}
			p := world.Point(g.Positions()[i])
			all = append(all, corner{
				[]float32{p.X, p.Y, p.Z}, at(asset.Normal, 0), at(asset.Tangent, 0),
				slices.Concat(at(asset.UV, 0), at(asset.UV, 1)), mesh.Submeshes[submesh].Slot,
			})
		}
	}
	return all
}

func sameCorners(t *testing.T, want, got []corner, by tolerance) {
	t.Helper()
	require.NotEmpty(t, want)
	for _, c := range want {
		require.True(t, slices.ContainsFunc(got, func(d corner) bool { return c.near(d, by) }), "%+v is lost", c)
	}
	for _, c := range got {
		require.True(t, slices.ContainsFunc(want, func(d corner) bool { return c.near(d, by) }), "%+v is made up", c)
	}
}

func run(t *testing.T, tool string, args ...string) {
	t.Helper()
	path := testenv.Tool(t, tool)
	cmd := exec.CommandContext(t.Context(), path, args...)
	// Debian's Blender takes the first Python on the path for its own.
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestAgreesWithBlender(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	run(t, testenv.Blender(t), "-b", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/export_scene.py", "--", folder)
	var blender struct {
		Corners   map[string][]corner
		Materials map[string]struct {
			BaseColor, Emission []float32
			Metallic, Roughness float32
			DoubleSided         bool
		}
	}
	require.NoError(t, json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "scene.json"))), &blender))
	l := loadFolder(t, folder, "scene.glb")
	l.warned()

	got := l.corners()
	require.Len(t, got, 2)
	for name := range got {
		sameCorners(t, blender.Corners[name], got[name], tolerance{2e-4, 2e-4})
	}
	require.Len(t, blender.Materials, 2)
	for name, want := range blender.Materials {
		m, _ := l.material(name)
		assert.InDeltaSlice(t, want.BaseColor, m.BaseColor[:], 1e-6, name)
		assert.InDeltaSlice(t, []float32{want.Metallic, want.Roughness}, []float32{m.Metallic, m.Roughness}, 1e-6, name)
		for i, channel := range m.Emissive {
			assert.InDelta(t, want.Emission[i], channel*m.EmissiveStrength, 1e-6, name)
		}
		assert.Equal(t, want.DoubleSided, m.Flags&asset.DoubleSided != 0, name)
		assert.Equal(t, want.BaseColor[3] < 1, m.Alpha == asset.Blend, name)
	}
}
