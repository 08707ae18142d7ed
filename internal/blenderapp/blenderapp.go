// Package blenderapp finds and starts the Blender that is installed.
package blenderapp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// Find returns the path of Blender: $QUARRY_BLENDER, or else the one on PATH, or else
// the one where its installer puts it.
func Find() (string, error) {
	if chosen := os.Getenv("QUARRY_BLENDER"); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("QUARRY_BLENDER: %w", err)
		}
		return filepath.Abs(path)
	}
	var installed []string
	switch runtime.GOOS {
	case "darwin":
		installed = []string{"/Applications/Blender.app/Contents/MacOS/Blender"}
	case "windows":
		installed, _ = filepath.Glob(filepath.Join(os.Getenv("ProgramFiles"), `Blender Foundation\Blender *\blender.exe`))
		slices.Reverse(installed) // the latest first
	}
	for _, place := range append([]string{"blender"}, installed...) {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no Blender is installed: put it on PATH, or set QUARRY_BLENDER to its path")
}

// Command prepares to run the Blender at path with no window and none of the user's
// settings. It runs no script that a file holds, and exits with 1 if one in args fails.
func Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	always := []string{"--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1"}
	cmd := exec.CommandContext(ctx, path, append(always, args...)...)
	// A Linux distribution's Blender takes the first Python on PATH, and needs the one beside it.
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}
