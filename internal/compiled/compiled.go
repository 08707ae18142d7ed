// Package compiled gives tests the types of Quarry's public packages, as a program sees them.
package compiled

import (
	"errors"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Module is the import path of the root package.
const Module = "github.com/quarry/quarry"

// Packages imports the public packages, any others that were asked for, and all that those need.
type Packages struct {
	types.Importer
	Files  *token.FileSet
	Public []string          // import paths
	Paths  map[string]string // of the public packages and the others, by name
}

// Load compiles the public packages, and others, with the given build tags. Under -short it skips the test.
func Load(t *testing.T, tags string, others ...string) *Packages {
	t.Helper()
	if testing.Short() {
		t.Skip("compiling the library is too slow for -short")
	}
	list := func(arguments ...string) []string {
		command := exec.Command("go", slices.Concat([]string{"list", "-tags", tags}, arguments)...)
		command.Stderr = t.Output()
		out, err := command.Output()
		require.NoError(t, err)
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	}
	p := &Packages{Files: token.NewFileSet(), Paths: map[string]string{}}
	p.Public = slices.DeleteFunc(list("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, Module+"/..."),
		func(path string) bool { return strings.Contains(path, "/internal/") })
	// Go's test cache sees only what this process looks at.
	for _, folder := range list(slices.Concat([]string{"-f", "{{.Dir}}"}, p.Public)...) {
		_, err := os.ReadDir(folder)
		require.NoError(t, err)
	}

	exports := map[string]string{}
	for _, line := range list(slices.Concat([]string{"-deps", "-export", "-f", "{{.Name}}\t{{.ImportPath}}\t{{.DepOnly}}\t{{.Export}}"}, p.Public, others)...) {
		fields := strings.Split(line, "\t")
		if exports[fields[1]] = fields[3]; fields[2] == "false" {
			p.Paths[fields[0]] = fields[1]
		}
	}
	p.Importer = importer.ForCompiler(p.Files, "gc", func(path string) (io.ReadCloser, error) {
		if exports[path] == "" {
			return nil, errors.New("it is not among the packages that were compiled")
		}
		return os.Open(exports[path])
	})
	return p
}
