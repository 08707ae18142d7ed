package meshes_test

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
	"github.com/quarry/quarry/cook/internal/meshes"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/simd"
)

func requireFlatShading(t *testing.T, g *asset.Geometry, tolerance float64) {
	t.Helper()
	at := corners(g, 0)
	for i, v := range g.Indices[0] {
		require.InDelta(t, 0, area(at[i-i%3:]).Normalize().Sub(vector(value(g, asset.Normal, v))).Length(), tolerance)
	}
}

func TestMissingNormalsAreFlat(t *testing.T) {
	requireFlatShading(t, &cooked(t, sheet(8, hill), meshes.Settings{}).Levels[0], 1e-5)
	ramp := field{asset.Position, 0, func(x, y float32, _ bool) []float32 { return []float32{x, y, x/3 + y/7} }}
	assert.Len(t, cooked(t, sheet(5, ramp), meshes.Settings{}).Levels[0].Positions(), 36, "rounding splits no vertex")
}

func TestFlatNormalsFollowMorphs(t *testing.T) {
	g := cooked(t, sheet(6, plain, swell), meshes.Settings{}).Levels[0]
	for _, s := range g.Streams {
		for i := 0; s.Morph == 1 && i < len(s.Values); i++ {
			g.Stream(s.Semantic, 0).Values[i] += s.Values[i]
		}
	}
	requireFlatShading(t, &g, 1e-5)
}

func TestOnlyWhatIsMissingIsFilled(t *testing.T) {
	g := cooked(t, mesh([]uint32{0, 1, 2},
		stream(asset.Position, 3, 0, 0, 0, 1, 0, 0, 0, 1, 0),
		stream(asset.Normal, 3, 0, 0.6, 0.8, 0, 0, 0, 0, 0, 1),
		stream(asset.Tangent, 4, -1, 0, 0, -1, 0, 1, 0, -1, 0, 0, 0, 0),
		stream(asset.UV, 2, 0, 1, 1, 1, 0, 0)), meshes.Settings{}).Levels[0]
	assert.Equal(t, []float32{0, 0.6, 0.8, 0, 0, 1, 0, 0, 1}, g.Stream(asset.Normal, 0).Values)
	assert.Equal(t, []float32{-1, 0, 0, -1, 1, 0, 0, 1, 1, 0, 0, 1}, g.Stream(asset.Tangent, 0).Values)
}

func TestBitangentsPointUpTheImage(t *testing.T) {
	g := cooked(t, sheet(2, plain, mirrored), meshes.Settings{}).Levels[0]
	for _, v := range g.Indices[0] {
		tangent := value(&g, asset.Tangent, v)
		assert.Equal(t, simd.Vec3{Y: 1}, vector(value(&g, asset.Normal, v)).Cross(vector(tangent)).Scale(tangent[3]))
	}
}

func TestTangentsMatchBlender(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tangents.json")
	out, err := exec.Command(testenv.Blender(t), "-b", "--factory-startup", "--python-exit-code", "1",
		"--python", "testdata/tangents.py", "--", file).CombinedOutput()
	require.NoError(t, err, "%s", out)
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	var models map[string]struct{ Positions, Normals, UVs, Tangents []float32 }
	require.NoError(t, json.Unmarshal(data, &models))
	require.Len(t, models, 5)
	for name, want := range models {
		indices := make([]uint32, len(want.Positions)/3)
		for i := range indices {
			indices[i] = uint32(i)
		}
		g := cooked(t, mesh(indices, stream(asset.Position, 3, want.Positions...), stream(asset.Normal, 3, want.Normals...),
			stream(asset.UV, 2, want.UVs...)), meshes.Settings{}).Levels[0]
		var gaps []float32
		for i, v := range g.Indices[0] {
			got, theirs := value(&g, asset.Tangent, v), want.Tangents[4*i:]
			if name == "pinched sphere" && [4]float32(theirs) == [4]float32{1, 0, 0, -1} {
				continue // Blender's stand-in where the UVs give no direction, whatever the normal is
			}
			require.Equal(t, theirs[3], got[3], "%s, corner %d", name, i)
			gaps = append(gaps, vector(got).Sub(vector(theirs)).Length())
		}
		require.Greater(t, len(gaps), len(indices)*9/10, name)
		t.Logf("%s: %d corners, within %g", name, len(gaps), slices.Max(gaps))
		assert.Less(t, slices.Max(gaps), float32(1e-3), name)
	}
}
