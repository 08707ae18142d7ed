//go:build unix

package farm

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// inUse locks a file until it is closed, and reports whether another has done so first.
func inUse(f *os.File) bool {
	return errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
