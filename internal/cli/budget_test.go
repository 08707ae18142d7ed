package cli

import (
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/profile"
)

func TestCheckHoldsScenesToTheProfile(t *testing.T) {
	project(t)
	write(t, "src/quad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\no Wall\nf 1 2 4 3\n")
	write(t, "src/yard.scene", `(scene (transform "a" (prefab "hall.scene")) (transform "b" (prefab "quad.obj")) (transform "c" (prefab "quad.obj")))`)
	check := func(budget string) reply {
		write(t, "a.profile", "(profile (texture (mips)) (budget "+budget+"))")
		return quarry(t, "check", "src", "--profile", "a.profile")
	}
	require.Equal(t, done, check("(triangles 5)").status, "a hidden instance is not drawn")
	require.Equal(t, reply{failed, "", "yard.scene: needs 5 triangles, which is 1 over the profile's triangles of 4; " +
		"the heaviest: quad.obj#mesh/Wall (4 in 2 instances), tri.obj#mesh/Sail (1)\n"}, check("(triangles 4)"))
	require.Len(t, decode[object](t, quarry(t, "check", "src", "--profile", "a.profile", "--json").stdout)["errors"], 1)
	succeeds(t, "build src --profile a.profile -o game.pak")

	r := check("(gpu-memory 230)")
	require.Equal(t, failed, r.status)
	require.Regexp(t, `hall.scene: needs \d+ B of GPU memory, .* gpu-memory of 230 B; the heaviest: paint.png \(172 B\), tri.obj`, r.stderr)
	require.Equal(t, done, check("(gpu-memory 230) (texture-quality low)").status)
	require.Contains(t, check("(cpu-memory 1)").stderr, "of CPU memory")
}

func TestInfoShowsCosts(t *testing.T) {
	project(t)
	succeeds(t, "build src -o game.pak")
	require.Contains(t, succeeds(t, "info game.pak red.material"), "\nlevel  shader\n    0       5\n")
	mips := decode[struct{ Costs []object }](t, succeeds(t, "info game.pak paint.png --json")).Costs
	require.Len(t, mips, 4)
	require.Subset(t, mips[0], object{"texture_bytes": 80.0, "gpu_bytes": 80.0, "cpu_bytes": 0.0})

	scene := decode[struct{ Costs []object }](t, succeeds(t, "info game.pak hall.scene --json")).Costs
	require.Len(t, scene, 3, "one for each texture quality")
	require.Subset(t, scene[1], object{"vertices": 3.0, "triangles": 1.0, "texture_bytes": mips[1]["texture_bytes"], "shader_score": 4.0})
	require.Contains(t, succeeds(t, "info game.pak"), "\nlevel  vertices  triangles ")
}

func TestCalibrate(t *testing.T) {
	t.Chdir(t.TempDir())
	fails(t, "calibrate -o game.pak", badUsage, "must end in .profile")
	fails(t, "calibrate --disk nowhere", failed, "nowhere: ")
	if testing.Short() {
		t.Skip("it measures")
	}
	r := quarry(t, "calibrate", "--profile", "low", "-o", "here.profile", "--json")
	require.Equal(t, done, r.status, r.stderr)
	result := decode[calibrateResult](t, r.stdout)
	require.Equal(t, runtime.GOMAXPROCS(0), result.Cores)
	require.Equal(t, result.Profile, read(t, "here.profile"))
	for what, measured := range map[string]int64{"memory": result.Memory, "the disk": result.ReadRate, "the GPU": result.TriangleRate} {
		if measured == 0 {
			require.Contains(t, r.stderr, "warning: "+what+" was not measured: ")
		}
	}

	p, err := profile.Parse("here.profile", []byte(result.Profile))
	require.NoError(t, err)
	require.Equal(t, profile.Profile{Cooking: profile.Low().Cooking, Budget: result.Budget(profile.Low().Budget)}, p)
	succeeds(t, "fmt --check here.profile")
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, left, 1)
}
