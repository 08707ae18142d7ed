package cli

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
)

func TestRun(t *testing.T) {
	project(t)
	require.Regexp(t, `kernel +`+scenegraph.Kernel()+`\nnodes +7\nupdate +[\d.]+ ns per node`, succeeds(t, "run game.pak"))
	result := decode[object](t, succeeds(t, "run game.pak --scene hall.scene --frames 500 --trace trace.json --json"))
	require.Subset(t, result, object{"nodes": 5.0, "kernel": scenegraph.Kernel(), "ready": 5.0, "failed": 0.0, "evictions": 0.0})
	require.GreaterOrEqual(t, result["frames"], 500.0)
	require.Positive(t, result["peak_bytes"])
	require.NotEmpty(t, decode[object](t, read(t, "trace.json"))["traceEvents"])

	succeeds(t, "build src/beep.wav -o sound.pak")
	require.Subset(t, decode[object](t, succeeds(t, "run sound.pak --frames 0 --json")), object{"nodes": 0.0, "ready": 1.0})
}

// writeScenes makes a.pak, with a scene for each seed that needs 100 KiB of data from that seed.
func writeScenes(t *testing.T, seeds ...uint64) {
	t.Helper()
	t.Chdir(t.TempDir())
	var drafts []*asset.Draft
	for i, seed := range seeds {
		data := fmt.Sprintf("%d.dat", i)
		drafts = append(drafts, dbtest.Data(data, dbtest.Bytes(seed, 100<<10)), dbtest.Text(t, data+".scene", `(scene (transform "t" (asset "`+data+`")))`)[0])
	}
	require.NoError(t, pak.WriteFile("a.pak", pak.LZ4, drafts...))
}

func TestRunCountsSharedDataOnce(t *testing.T) {
	writeScenes(t, 1, 2, 1, 2, 1, 2)
	require.Subset(t, decode[object](t, succeeds(t, "run a.pak --budget 250KiB --json")), object{"rounds": 1.0, "evictions": 0.0})
}

func TestRunKeepsToTheBudget(t *testing.T) {
	const scenes, budget = 6, 250 << 10
	writeScenes(t, 1, 2, 3, 4, 5, 6)
	result := decode[runResult](t, succeeds(t, "run a.pak --budget 250KiB --json"))
	require.Equal(t, [3]int{3, 2 * scenes, 2 * scenes}, [3]int{result.Rounds, result.Ready, result.Nodes})
	require.Positive(t, result.Evictions)
	require.LessOrEqual(t, result.PeakBytes, int64(budget))

	r := quarry(t, "run", "a.pak", "--budget", "50KiB")
	require.Equal(t, reply{done, r.stdout, "warning: one scene alone needs more than the budget of 50.0 KiB\n"}, r)
}

func TestRunFailures(t *testing.T) {
	project(t)
	fails(t, "run game.pak --scene hal.scene", failed, `did you mean "hall.scene"?`)
	fails(t, "run game.pak --scene paint.png", failed, "paint.png is a Texture, not a Scene")

	damage(t)
	r := quarry(t, "run", "bad.pak", "--json")
	require.Equal(t, failed, r.status)
	require.Contains(t, r.stderr, "hall.scene -> red.material -> paint.png: ")
	require.Subset(t, decode[object](t, r.stdout), object{"failed": 1.0})

	require.NoError(t, pak.WriteFile("loose.pak", pak.Raw, dbtest.Text(t, "a.scene", `(scene (script "gone.lua"))`)...))
	r = quarry(t, "run", "loose.pak")
	require.Equal(t, failed, r.status)
	require.Contains(t, r.stderr, "a.scene -> gone.lua: ")

	require.Contains(t, quarry(t, "run", "game.pak", "--trace", "game.pak").stderr, "would overwrite")
	succeeds(t, "verify game.pak")
}
