//go:build (!unix && !windows) || aix

package atomicfile

import (
	"os"
	"time"
)

// These systems have no way to claim a file, so it is left until it is old.

func claim(*os.File) bool { return true }

func removeUnclaimed(path string) {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
		os.Remove(path)
	}
}

func readyToRename(f *os.File) error { return f.Close() }

func isHeld(error) bool { return false }
