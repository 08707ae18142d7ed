package cli

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestScan(t *testing.T) {
	project(t)
	require.Contains(t, succeeds(t, "scan src"), "unused   beep.wav\ntype")
	require.Contains(t, succeeds(t, "scan src --type texture"), "used     paint.png\n")
	scan := decode[scanResult](t, succeeds(t, "scan src --from src/red.material --from src/beep.wav --json"))
	require.Equal(t, []string{"hall.scene", "tri.obj"}, scan.Unused)
	require.Equal(t, 2, scan.Types["Scene"].Sources)

	fails(t, "scan absent", failed, "absent")
	fails(t, "scan src --from game.pak", failed, "outside the project root")
	write(t, "src/red.material", "(material")
	r := quarry(t, "scan", "src")
	require.Equal(t, failed, r.status)
	require.Contains(t, r.stderr, "red.material:1:")
}

func TestMv(t *testing.T) {
	project(t)
	fails(t, "mv src/tri.obj src/sail.obj", failed, "may not be the root: give --root")
	write(t, "src/quarry.project", "")
	require.Contains(t, succeeds(t, "mv src/tri.obj src/sail.obj -n"), "rewrote  hall.scene")
	require.Equal(t, hall, read(t, "src/hall.scene"))
	moved := decode[object](t, succeeds(t, "mv src/tri.obj src/ship/ --json"))
	require.Equal(t, "ship/tri.obj", moved["new"])
	require.Equal(t, strings.ReplaceAll(hall, "tri.obj", "ship/tri.obj"), read(t, "src/hall.scene"))
	require.Contains(t, succeeds(t, "mv src/beep.wav src/b\u202eeep.wav"), `"b\u202eeep.wav"`)
	require.Equal(t, badUsage, quarry(t, "mv", "", "x").status)
}

func TestBuildOffersTheMoveThatMendsARename(t *testing.T) {
	for _, record := range []string{"cache", "manifest"} {
		t.Run(record, func(t *testing.T) {
			project(t)
			var p Program
			if record == "manifest" {
				succeeds(t, "manifest src")
			} else {
				p.Cache = func() (string, error) { return "cache", nil }
			}
			build := func() string {
				var stderr strings.Builder
				p.Stdout, p.Stderr = io.Discard, &stderr
				p.Run(t.Context(), strings.Fields(rebuild+"-o new.pak"))
				return stderr.String()
			}
			require.Empty(t, build())
			require.NoError(t, os.Rename("src/tri.obj", "src/sail.obj"))
			var offer []string
			for range 2 { // a failed build must not make it forget
				stderr := build()
				offer = regexp.MustCompile(`run quarry (mv .*)`).FindStringSubmatch(stderr)
				require.NotNil(t, offer, stderr)
			}
			succeeds(t, offer[1])
			succeeds(t, rebuild+"-o new.pak")
			require.Contains(t, succeeds(t, "diff game.pak new.pak"), "0 added, 0 removed, 1 changed, 2 renamed")
		})
	}
}

func TestManifest(t *testing.T) {
	project(t)
	require.Contains(t, succeeds(t, "manifest src"), "listed 5 files")
	require.Contains(t, succeeds(t, "manifest src"), "listed 5 files")
	require.Equal(t, true, decode[object](t, succeeds(t, "manifest src --verify --json"))["ok"])

	require.NoError(t, os.Rename("src/tri.obj", "src/sail.obj"))
	write(t, "src/beep.wav", "")
	r := quarry(t, "manifest", "src", "--verify")
	require.Equal(t, failed, r.status)
	require.Equal(t, "changed  beep.wav\nrenamed  tri.obj -> sail.obj\n", r.stdout)

	fails(t, "manifest src -o src/hall.scene", failed, "would be overwritten")
	fails(t, "manifest src --verify --file src/hall.scene", failed, "hall.scene:1:")
	fails(t, "manifest --verify", failed, "quarry.sha256")
	fails(t, "manifest absent", failed, "absent")
}
