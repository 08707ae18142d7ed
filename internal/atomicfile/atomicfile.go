// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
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

// WriteIn is [Write] for a name under a root. It changes nothing outside the root, whatever
// links are made meanwhile. A name that is itself a link is replaced: see [Follow].
func WriteIn(root *os.Root, name string, fill func(*os.File) error) error {
	label := filepath.Join(root.Name(), name)
	folder, err := root.OpenRoot(filepath.Dir(name))
	if err != nil {
		return cannotWrite(label, err)
	}
	defer folder.Close()
	return replace(folder, filepath.Base(name), label, fill, false)
}

// Follow returns the name under a root of the file that [Write] would replace.
func Follow(root *os.Root, name string) (string, error) {
	top, err := filepath.EvalSymlinks(root.Name())
	if err != nil {
		return "", err
	}
	target, err := follow(filepath.Join(top, name))
	if err != nil {
		return "", err
	}
	return filepath.Rel(top, target)
}

func follow(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path, nil // it is yet to be made
	}
	if !strings.EqualFold(filepath.Ext(path), filepath.Ext(target)) {
		return "", fmt.Errorf("cannot write %s: it is a link to %s, which is another kind of file: remove the link", path, target)
	}
	return target, nil
}

func write(path string, fill func(*os.File) error, update bool) error {
	path, err := follow(path)
	if err != nil {
		return err
	}
	if update {
		Sweep(filepath.Dir(path))
	}
	return replace(anywhere{}, path, path, fill, update)
}

// replace does the work of every kind of Write. Label is the file's path in messages.
func replace(in space, path, label string, fill func(*os.File) error, unlessEqual bool) error {
	old, err := in.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cannotWrite(label, err)
	} else if err == nil && !old.Mode().IsRegular() {
		return cannotWrite(label, errors.New("it is not a regular file"))
	}
	folder := filepath.Dir(path)
	t, err := newTemporary(in, folder)
	if err != nil {
		return cannotWrite(label, err)
	}
	defer t.discard()
	if old != nil {
		_ = t.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err := fill(t.File); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == t.Name() {
			return cannotWrite(label, err)
		}
		return err
	}
	if unlessEqual && t.equals(path) {
		return nil
	}
	if err := t.Sync(); err != nil {
		return cannotWrite(label, err)
	}
	if err := t.moveTo(path); isHeld(err) {
		return fmt.Errorf("%s cannot be replaced while it is read-only or a program has it open: %w", label, fs.ErrPermission)
	} else if err != nil {
		return cannotWrite(label, err)
	}
	if dir, err := in.OpenFile(folder, os.O_RDONLY, 0); err == nil {
		_ = dir.Sync() // not every OS can sync a folder, and the file is in place either way
		dir.Close()
	}
	return nil
}

// Put gives path the content at one stroke, by way of a temporary file in the folder
// scratch. It does not sync, so it is for data that is checked when it is read.
func Put(path, scratch string, content []byte) error {
	t, err := newTemporary(anywhere{}, scratch)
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
	t, err := newTemporary(anywhere{}, os.TempDir())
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

// cannotWrite makes an error name the real file, and not the call or the temporary one.
func cannotWrite(label string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", label, err)
}
