// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Write calls fill on a temporary file beside path, and if that succeeds syncs
// it and renames it to path. On any failure, whatever is at path stays as it was.
// An existing file keeps its permissions, and a link to one is followed.
func Write(path string, fill func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	folder := filepath.Dir(path)
	temporary := filepath.Join(folder, fmt.Sprintf(".quarry-%016x.tmp", rand.Uint64()))
	f, err := os.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return about(path, temporary, err)
	}
	defer os.Remove(temporary)
	defer f.Close()
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	for _, step := range [...]func() error{
		func() error { return fill(f) }, f.Sync, f.Close, func() error { return os.Rename(temporary, path) },
	} {
		if err := step(); err != nil {
			return about(path, temporary, err)
		}
	}
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync() // not every OS can sync a folder, and the file is in place either way
		dir.Close()
	}
	return nil
}

// about makes an error that concerns the temporary file name the real one.
func about(path, temporary string, err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == temporary {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}
