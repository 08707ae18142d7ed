package move

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// A Rename takes a file or a folder from one path to another.
type Rename struct{ Old, New string }

// apply returns where a path, spelled as it is on disk, would be.
func (r Rename) apply(name string) (string, bool) {
	if rest, ok := strings.CutPrefix(name, r.Old); ok && (rest == "" || rest[0] == '/') {
		return r.New + rest, true
	}
	return name, false
}

func (r Rename) reverse() Rename { return Rename{r.New, r.Old} }

// A view shows files as they would be after some renames and edits, and changes none.
type view struct {
	disk    fs.FS
	renames []Rename
	edits   map[string][]byte // by the paths that they have in the view
}

// onDisk returns the path that a file of the view has now, or "" if it has gone.
func (v view) onDisk(name string) string {
	for _, r := range v.renames {
		if old, moved := r.reverse().apply(name); moved {
			return old
		}
		if _, gone := r.apply(name); gone {
			return ""
		}
	}
	return name
}

func (v view) Open(name string) (fs.File, error) {
	if data, ok := v.edits[name]; ok {
		return memoryFile{bytes.NewReader(data), info{path.Base(name), int64(len(data)), 0}}, nil
	}
	if v.onDisk(name) == "" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return v.disk.Open(v.onDisk(name))
}

func (v view) Stat(name string) (fs.FileInfo, error) {
	if data, ok := v.edits[name]; ok {
		return info{path.Base(name), int64(len(data)), 0}, nil
	}
	if slices.ContainsFunc(v.renames, func(r Rename) bool { return strings.HasPrefix(r.New, name+"/") }) {
		return info{path.Base(name), 0, fs.ModeDir}, nil
	}
	if v.onDisk(name) == "" {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return fs.Stat(v.disk, v.onDisk(name))
}

func (v view) ReadDir(folder string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(v.disk, v.onDisk(folder))
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return v.onDisk(path.Join(folder, e.Name())) == "" })
	present := map[string]bool{}
	for _, e := range entries {
		present[e.Name()] = true
	}
	add := func(arrival string) {
		rest, within := strings.CutPrefix(arrival, folder+"/")
		if child, _, _ := strings.Cut(rest, "/"); (within || folder == ".") && !present[child] {
			if found, failed := v.Stat(path.Join(folder, child)); failed == nil {
				entries, err = append(entries, fs.FileInfoToDirEntry(info{child, found.Size(), found.Mode()})), nil
			}
			present[child] = true
		}
	}
	for _, r := range v.renames {
		add(r.New)
	}
	for name := range v.edits {
		add(name)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

type memoryFile struct {
	*bytes.Reader
	info info
}

func (f memoryFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (memoryFile) Close() error                 { return nil }

type info struct {
	name string
	size int64
	mode fs.FileMode
}

func (i info) Name() string      { return i.name }
func (i info) Size() int64       { return i.size }
func (i info) Mode() fs.FileMode { return i.mode }
func (i info) IsDir() bool       { return i.mode.IsDir() }
func (info) ModTime() time.Time  { return time.Time{} }
func (info) Sys() any            { return nil }
