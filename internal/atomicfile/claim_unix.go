//go:build unix && !aix

package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// claim marks a file as in use until it is closed or the process ends.
func claim(f *os.File) bool { return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

func removeUnclaimed(path string) {
	if f, err := os.Open(path); err == nil {
		if claim(f) {
			os.Remove(path)
		}
		f.Close()
	}
}

// readyToRename leaves a file open, and so claimed for as long as it has its temporary name.
func readyToRename(*os.File) error { return nil }

func isHeld(error) bool { return false }
