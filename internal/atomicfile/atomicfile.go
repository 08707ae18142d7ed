// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write calls fill on a temporary file beside path, and if that succeeds syncs
// it and renames it to path. On any failure, whatever is at path stays as it was.
// An existing file keeps its permissions, and a link to one is followed if both have the
// same extension, so that a link which came with some sources cannot aim at just any file.
func Write(path string, fill func(*os.File) error) error { return write(path, fill, false) }

// Update is [Write], except that it leaves alone a file that has the right bytes
// already, and that it first does a [Sweep] of the folder.
func Update(path string, fill func(*os.File) error) error { return write(path, fill, true) }

func write(path string, fill func(*os.File) error, update bool) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if !strings.EqualFold(filepath.Ext(path), filepath.Ext(target)) {
			return fmt.Errorf("cannot write %s: it is a link to %s, which is another kind of file: remove the link", path, target)
		}
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	folder := filepath.Dir(path)
	if update {
		Sweep(folder)
	}
	t, err := newTemporary(folder)
	if err != nil {
		return about(path, t.path, err)
	}
	defer t.discard()
	if old != nil {
		_ = t.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err := fill(t.File); err != nil || update && equal(t.File, path) {
		return about(path, t.path, err)
	}
	if err := t.Sync(); err != nil {
		return about(path, t.path, err)
	}
	if err := t.moveTo(path); err != nil {
		return about(path, t.path, err)
	}
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync() // not every OS can sync a folder, and the file is in place either way
		dir.Close()
	}
	return nil
}

// Put gives path the content at one stroke, by way of a temporary file in the folder
// scratch. It does not sync, so it is for data that is checked when it is read.
func Put(path, scratch string, content []byte) error {
	t, err := newTemporary(scratch)
	if err != nil {
		return err
	}
	defer t.discard()
	if _, err := t.Write(content); err != nil {
		return err
	}
	return t.moveTo(path)
}

// Scratch calls use on an empty file in the system's temporary folder, which is gone afterwards.
func Scratch(use func(*os.File) error) error {
	t, err := newTemporary(os.TempDir())
	if err != nil {
		return err
	}
	defer t.discard()
	if t.named {
		Sweep(os.TempDir())
	}
	_ = t.Chmod(0o600) // the folder is everybody's
	return use(t.File)
}

// equal reports whether f is known to hold what the file at path does.
func equal(f *os.File, path string) bool {
	old, err := os.Open(path)
	if err != nil {
		return false
	}
	defer old.Close()
	const piece = 1 << 18
	a, b := make([]byte, piece), make([]byte, piece)
	for offset := int64(0); ; offset += piece {
		m, errA := f.ReadAt(a, offset)
		n, errB := old.ReadAt(b, offset)
		if same := bytes.Equal(a[:m], b[:n]); !same || errA != nil || errB != nil {
			return same && errors.Is(errA, io.EOF) && errors.Is(errB, io.EOF)
		}
	}
}

// about makes an error that concerns the temporary file name the real one.
func about(path, temporary string, err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == temporary {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}
