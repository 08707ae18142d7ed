package atomicfile

import (
	"io/fs"
	"os"
)

// A space is what paths are resolved in: an [os.Root], or anywhere.
type space interface {
	OpenFile(path string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(path string) (fs.FileInfo, error)
	Rename(from, to string) error
	Remove(path string) error
}

// anywhere is the whole file system.
type anywhere struct{}

func (anywhere) OpenFile(path string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, perm)
}

func (anywhere) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
func (anywhere) Rename(from, to string) error          { return os.Rename(from, to) }
func (anywhere) Remove(path string) error              { return os.Remove(path) }
