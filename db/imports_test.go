package db_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/testenv"
)

// The runtime is what a shipped game carries: no importer, cooker, watcher, HTTP or C.
func TestTheRuntimeStaysSmall(t *testing.T) {
	const module = "github.com/quarry/quarry/"
	allowed := []string{
		module + "asset", module + "db", module + "gpu", module + "handle", module + "internal", module + "jobs",
		module + "pool", module + "profile", module + "scenegraph", module + "serialize", module + "simd",
		"github.com/edsrzf/mmap-go", "github.com/google/uuid", "github.com/klauspost/cpuid", "github.com/pierrec/lz4",
		"golang.org/x/sys", "golang.org/x/text",
	}
	for _, line := range goCommand(t, "CGO_ENABLED=1", "list", "-deps", "-f", "{{.ImportPath}} {{.Standard}} {{len .CgoFiles}}", ".") {
		fields := strings.Fields(line)
		path, standard, cgoFiles := fields[0], fields[1] == "true", fields[2]
		if standard { // uuid brings in net, but nothing may bring in what is below that
			assert.NotRegexp(t, `^(net/http|crypto/tls|image|os/exec|plugin)(/|$)`, path)
			continue
		}
		assert.Regexp(t, "^("+strings.Join(allowed, "|")+")(/|$)", path)
		assert.Equal(t, "0", cgoFiles, path)
	}
	goCommand(t, "CGO_ENABLED=0", "build", ".")
}

func goCommand(t *testing.T, setting string, args ...string) (lines []string) {
	var complaints strings.Builder
	command := exec.Command(testenv.Tool(t, "go"), args...)
	command.Env, command.Stderr = append(os.Environ(), setting), &complaints
	out, err := command.Output()
	require.NoError(t, err, complaints.String())
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}
