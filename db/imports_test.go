//go:build !wasm

package db_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/serialize/pak"
)

// The runtime is what a shipped game carries: no importer, cooker, watcher, HTTP or C.
func TestTheRuntimeStaysSmall(t *testing.T) {
	const module = "github.com/quarry/quarry/"
	allowed := []string{
		module + "asset", module + "db", module + "gpu", module + "handle", module + "internal", module + "jobs",
		module + "pool", module + "profile", module + "scenegraph", module + "serialize", module + "simd",
		"github.com/edsrzf/mmap-go", "github.com/klauspost/cpuid", "github.com/pierrec/lz4",
		"golang.org/x/sys", "golang.org/x/text",
	}
	for _, line := range goCommand(t, "CGO_ENABLED=1", "list", "-deps", "-f", "{{.ImportPath}} {{.Standard}} {{len .CgoFiles}}", ".") {
		fields := strings.Fields(line)
		path, standard, cgoFiles := fields[0], fields[1] == "true", fields[2]
		if standard {
			assert.NotRegexp(t, `^(net|crypto/rand|encoding/json|image|os/exec|plugin)(/|$)`, path)
			continue
		}
		assert.Regexp(t, "^("+strings.Join(allowed, "|")+")(/|$)", path)
		assert.Equal(t, "0", cgoFiles, path)
	}
	goCommand(t, "CGO_ENABLED=0", "build", ".")
}

// Sizes are of stripped programs. The second bound is there to catch growth.
func TestWhatTheRuntimeAddsToAProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("linking is too slow for -short")
	}
	size := func(program string) (path string, bytes int64) {
		path = filepath.Join(t.TempDir(), program+".exe")
		goCommand(t, "GOFLAGS=-buildvcs=false", "build", "-ldflags=-s -w", "-o", path, "./testdata/"+program)
		info, err := os.Stat(path)
		require.NoError(t, err)
		return path, info.Size()
	}
	_, empty := size("empty")
	_, imported := size("imports")
	game, whole := size("game")
	out, err := exec.Command(game, dbtest.Pak(t, pak.LZ4, dbtest.Mesh(t, "rock.glb"), levelOf(t, "rock.glb"))).CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Logf("an empty program has %d bytes, importing db adds %d, and using it %d", empty, imported-empty, whole-empty)
	assert.Less(t, imported-empty, int64(2e6))
	assert.Less(t, whole-empty, int64(3e6))
}

func goCommand(t *testing.T, setting string, args ...string) (lines []string) {
	var complaints strings.Builder
	command := exec.Command(testenv.Tool(t, "go"), args...)
	command.Env, command.Stderr = append(os.Environ(), setting), &complaints
	out, err := command.Output()
	require.NoError(t, err, complaints.String())
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}
