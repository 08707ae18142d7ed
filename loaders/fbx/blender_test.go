package fbx_test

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
	"github.com/quarry/quarry/simd"
)

// A frame is Blender's own view of the scene that testdata/stage.py builds.
type frame struct {
	Time    float32
	Objects map[string]struct {
		World              simd.Affine
		Positions, Normals []float32
		UVs, Colors        [][]float32
	}
}

func run(t *testing.T, tool string, args ...string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Tool(t, tool), args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func readFolder(t *testing.T, folder string) loadtest.Files {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	files := loadtest.Files{}
	for _, e := range entries {
		files[e.Name()], err = os.ReadFile(filepath.Join(folder, e.Name()))
		require.NoError(t, err)
	}
	return files
}

func TestAgainstBlender(t *testing.T) {
	folder := t.TempDir()
	run(t, testenv.Blender(t), "-b", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/stage.py", "--", folder)
	files := readFolder(t, folder)
	var frames []frame
	require.NoError(t, json.Unmarshal(files["frames.json"], &frames))
	require.Len(t, frames, 5)

	for _, name := range []string{"default.fbx", "embedded.fbx", "z-up.fbx", "x-down.fbx"} {
		t.Run(name, func(t *testing.T) {
			p := open(t, files, name)
			assert.Empty(t, p.Warnings)
			checkPose(t, p, frames[0])
			checkSurfaces(t, p, frames[0])
			checkMaterials(t, p, name == "embedded.fbx")
			checkOptics(t, p, frames[0])
			for _, f := range frames {
				p.seek(0, f.Time)
				checkPose(t, p, f)
			}
		})
	}
	t.Run("ASCII from assimp", func(t *testing.T) {
		run(t, "assimp", "export", filepath.Join(folder, "embedded.fbx"), filepath.Join(folder, "ascii.fbx"), "-ffbxa")
		files := readFolder(t, folder)
		require.Equal(t, "; FBX 7", string(files["ascii.fbx"][:7]))
		checkAssimp(t, open(t, files, "ascii.fbx"), frames)
	})
}

func checkPose(t *testing.T, p *player, f frame) {
	t.Helper()
	require.Len(t, f.Objects, 9)
	for name, want := range f.Objects {
		if name == "Eye" || name == "Lamp" {
			continue
		}
		// A node's own axes are converted like the world's, so they stay Blender's only where the file is Y-up.
		got := p.world(p.row(name))
		near(t, flatten(want.World.Column(3)), flatten(got.Column(3)), 1e-4, "%s at %g s", name, f.Time)
		if p.Drafts[0].Name == "default.fbx" {
			near(t, flatten(want.World), flatten(got), 1e-4, "%s at %g s", name, f.Time)
		}
		if want.Positions != nil {
			near(t, want.Positions, p.vertices(name), 1e-4, "%s at %g s", name, f.Time)
		}
	}
}

func checkSurfaces(t *testing.T, p *player, f frame) {
	t.Helper()
	for _, name := range []string{"Skewed", "Mirrored"} {
		want := f.Objects[name]
		near(t, want.Normals, p.normals(name), 1e-3, name)
		near(t, want.UVs[0], p.stream(name, asset.UV, 0), 1e-6)
		near(t, want.UVs[1], p.stream(name, asset.UV, 1), 1e-6)
		near(t, want.Colors[0], p.stream(name, asset.Color, 0), 1e-3)
	}
	assert.Equal(t, p.Nodes[p.row("Skewed")].Assets, p.Nodes[p.row("Mirrored")].Assets)
	mesh := p.mesh("Skewed")
	require.Len(t, mesh.Submeshes, 2)
	assert.Equal(t, asset.SubmeshData{Slot: "Printed", Material: p.part("material/Printed").Dep()}, mesh.Submeshes[1])
	assert.InDelta(t, 4, area(&mesh.Levels[0], 1), 1e-5, "the concave cap")
	assert.Equal(t, []asset.MorphData{{Name: "Tall"}, {Name: "Wide", Weight: 0.8}}, p.mesh("Blob").Morphs)
}

func area(g *asset.Geometry, submesh int) (sum float32) {
	at := g.Positions()
	for c := range slices.Chunk(g.Indices[submesh], 3) {
		sum += at[c[1]].Sub(at[c[0]]).Cross(at[c[2]].Sub(at[c[0]])).Length() / 2
	}
	return sum
}

func checkMaterials(t *testing.T, p *player, embedded bool) {
	t.Helper()
	plain, _ := p.material("Plain")
	near(t, []float32{0.1, 0.2, 0.3, 0.6}, plain.BaseColor[:], 1e-6)
	near(t, []float32{0.5, 0.25, 0}, plain.Emissive[:], 1e-6)
	near(t, []float32{0.3, 0.7, 3, 1}, []float32{plain.Roughness, plain.Metallic, plain.EmissiveStrength, plain.Specular}, 1e-6)
	assert.Equal(t, asset.Blend, plain.Alpha)

	printed, bindings := p.material("Printed")
	assert.Equal(t, [4]float32{1, 1, 1, 1}, printed.BaseColor)
	assert.Equal(t, asset.Opaque, printed.Alpha)
	require.Len(t, bindings, 1)
	image := asset.Named("print.png")
	if embedded {
		image = p.part("texture/print.png").Dep()
	}
	assert.Equal(t, image, bindings[0].Texture.In(p.part("material/Printed").Deps))
	sin, cos := math.Sincos(0.5) // the Mapping node at (0.3, 0.2), with V up
	u, v := 0.25+cos*2*0.3-sin*4*0.2, 0.1+sin*2*0.3+cos*4*0.2
	near(t, []float64{u, 1 - v}, mapUV(bindings[0], 0.3, 1-0.2), 1e-5)
}

func checkOptics(t *testing.T, p *player, f frame) {
	t.Helper()
	for _, name := range []string{"Eye", "Lamp"} {
		near(t, flatten(f.Objects[name].World), flatten(p.world(p.holder(name))), 1e-5, name)
	}
	camera := asset.CameraType.Record(p.part("camera/Eye"))
	vertical := 2 * math.Atan(36.0*9/16/2/50) * 180 / math.Pi // Blender's 50 mm lens and 36 mm sensor
	near(t, []float64{vertical, 16.0 / 9, 0.1, 1000}, []float32{camera.FieldOfView, camera.Aspect, camera.Near, camera.Far}, 1e-3)
	light := asset.LightType.Record(p.part("light/Lamp"))
	assert.Equal(t, asset.SpotLight, light.Kind)
	near(t, []float64{22.5 * 0.85, 22.5}, []float32{light.InnerCone, light.OuterCone}, 1e-4)
}

// checkAssimp compares sets of points, because assimp reorders and merges vertices.
func checkAssimp(t *testing.T, p *player, frames []frame) {
	t.Helper()
	split := map[string][]string{"Skewed": {"Prism", "Prism.2"}, "Mirrored": {"Prism.3", "Prism.4"}} // a node for each material
	for name, parts := range split {
		got := slices.Concat(p.vertices(parts[0]), p.vertices(parts[1]))
		assert.Less(t, distance(frames[0].Objects[name].Positions, got), float32(1e-3), name)
	}
	for _, f := range frames {
		p.seek(0, f.Time)
		for _, name := range []string{"Mover", "Limb"} {
			assert.Less(t, distance(f.Objects[name].Positions, p.vertices(name)), float32(1e-3), "%s at %g s", name, f.Time)
		}
	}
	plain, _ := p.material("Plain")
	near(t, []float32{0.1, 0.2, 0.3, 0.6}, plain.BaseColor[:], 1e-6)
	_, bindings := p.material("Printed")
	require.Len(t, bindings, 1)
	assert.Contains(t, bindings[0].Texture.In(p.part("material/Printed").Deps).Name, "ascii.fbx#texture/")
	assert.Empty(t, p.Warnings)
}

// distance returns how far any point of either set is from the other set.
func distance(a, b []float32) (worst float32) {
	for _, pair := range [][2][]float32{{a, b}, {b, a}} {
		for _, from := range points(pair[0]) {
			nearest := float32(math.MaxFloat32)
			for _, to := range points(pair[1]) {
				nearest = min(nearest, from.Sub(to).Length())
			}
			worst = max(worst, nearest)
		}
	}
	return worst
}
