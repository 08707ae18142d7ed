// Package home finds the folder in which Quarry keeps a user's live state.
package home

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Private is the mode of the folders there.
const Private fs.FileMode = 0o700

// Path returns that of one of its files or folders, which may not exist yet.
func Path(name string) (string, error) {
	if home := os.Getenv("QUARRY_HOME"); home != "" {
		return filepath.Abs(filepath.Join(home, name))
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: set QUARRY_HOME", err)
	}
	return filepath.Join(user, ".quarry", name), nil
}

// Resolve returns the spelling of a path under which it is known there: absolute, and with
// links resolved if it exists.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
