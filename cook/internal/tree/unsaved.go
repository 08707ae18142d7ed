package tree

import (
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/quarry/quarry/internal/finder"
)

// Substitute gives some files other contents than the disk has, by their paths from the
// root. They need not exist. Call it before anything else is read.
func (t *Tree) Substitute(files map[string][]byte) {
	unsaved := fstest.MapFS{}
	for path, data := range files {
		unsaved[path] = &fstest.MapFile{Data: data}
		info, err := unsaved.Stat(path)
		t.watch.files.Store(path, &sighting{info: info, err: err, stamp: Stamp{Size: int64(len(data))}})
	}
	t.watch.FS = unionFS{t.watch.FS, unsaved}
	t.watch.unsure.Store(true)
	t.Finder = &finder.Finder{FS: t.FS, Root: t.Root} // the old one has listed the root already
}

// A unionFS is a disk with some files in memory over it.
type unionFS struct {
	disk    fs.FS
	unsaved fstest.MapFS
}

func (u unionFS) Open(name string) (fs.File, error) {
	if u.unsaved[name] != nil {
		return u.unsaved.Open(name)
	}
	return u.disk.Open(name)
}

func (u unionFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(u.disk, name) }

func (u unionFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(u.disk, name)
	if more, _ := u.unsaved.ReadDir(name); len(more) > 0 {
		entries, err = append(entries, more...), nil
		slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		entries = slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
	}
	return entries, err
}
