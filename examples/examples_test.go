package examples_test

import (
	"context"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/profile"
)

// transcripts returns what the README says that each Go example prints.
func transcripts(t *testing.T) map[string]string {
	page, err := os.ReadFile("README.md")
	require.NoError(t, err)
	shown := map[string]string{}
	transcript := regexp.MustCompile("(?ms)^\\$ go run \\./examples/(\\w+)\n(.*?)^```")
	for _, match := range transcript.FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1) {
		shown[match[1]] = match[2]
	}
	require.NotEmpty(t, shown)
	return shown
}

func TestExamplesPrintWhatTheReadmeShows(t *testing.T) {
	if testing.Short() {
		t.Skip("linking the examples is too slow for -short")
	}
	shown, bin := transcripts(t), t.TempDir()
	arguments := []string{"build", "-buildvcs=false", "-ldflags=-s", "-o", bin}
	for name := range shown {
		arguments = append(arguments, "./"+name)
	}
	out, err := exec.Command("go", arguments...).CombinedOutput()
	require.NoError(t, err, "%s", out)

	t.Setenv("QUARRY_HOME", t.TempDir())
	for name, want := range shown {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			example := exec.CommandContext(ctx, filepath.Join(bin, name))
			example.Dir = ".."
			out, err := example.CombinedOutput()
			assert.NoError(t, err)
			assert.Equal(t, want, string(out))
		})
	}
}

func TestExamplesUseOnlyThePublicAPI(t *testing.T) {
	for name := range transcripts(t) {
		example, err := build.ImportDir(name, 0)
		require.NoError(t, err)
		for _, path := range example.Imports {
			assert.NotContains(t, path, "/internal", name)
		}
	}
}

func TestASceneIsWalkedInUnder40Lines(t *testing.T) {
	source, err := os.ReadFile("walk/main.go")
	require.NoError(t, err)
	assert.Less(t, strings.Count(string(source), "\n"), 40)
}

func TestTheEmbeddedPakIsCurrent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "menu.pak")
	_, err := cook.Build(t.Context(), path, []string{"embedded/assets"}, cook.Options{Profile: new(profile.Editor())})
	require.NoError(t, err)
	fresh, err := os.ReadFile(path)
	require.NoError(t, err)
	committed, err := os.ReadFile("embedded/menu.pak")
	require.NoError(t, err)
	assert.Equal(t, fresh, committed, "run: go generate ./examples/embedded")
}
