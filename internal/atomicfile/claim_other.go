//go:build !unix || aix

package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"
)

// On Windows an open file can be neither removed nor renamed, which is claim enough.
// The other systems have no way to claim one, so there a file is left until it is old.

func claim(*os.File) bool { return true }

func removeUnclaimed(path string) {
	if info, err := os.Stat(path); err == nil && (runtime.GOOS == "windows" || time.Since(info.ModTime()) > 24*time.Hour) {
		os.Remove(path)
	}
}

func rename(f *os.File, path string) error {
	if err := f.Close(); err != nil {
		return err
	}
	err := os.Rename(f.Name(), path)
	if runtime.GOOS == "windows" && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%s cannot be replaced while it is read-only or a program has it open: %w", path, fs.ErrPermission)
	}
	return err
}
