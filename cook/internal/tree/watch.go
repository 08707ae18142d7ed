package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A watchFS notes the state of each file and folder before it is first read. It refuses
// to open pipes and devices, which could block for ever.
type watchFS struct {
	fs.FS
	files   sync.Map    // a path → *sighting
	folders sync.Map    // a path → the digest of its listing
	unsure  atomic.Bool // something may change, or has, without the notes showing it
}

type sighting struct {
	info    fs.FileInfo
	err     error
	stamp   Stamp
	settled bool // whether any later change must show in the stamp
}

func (w *watchFS) sight(name string) *sighting {
	known, ok := w.files.Load(name)
	if !ok {
		now, s := time.Now(), &sighting{}
		s.info, s.err = fs.Stat(w.FS, name)
		s.stamp, s.err = stampOf(s.info), blameLink(w.FS, name, s.err)
		if s.settled = Settled(s.stamp.Changed, now); !s.settled {
			w.unsure.Store(true)
		}
		known, _ = w.files.LoadOrStore(name, s)
	}
	return known.(*sighting)
}

func (w *watchFS) Stat(name string) (fs.FileInfo, error) {
	s := w.sight(name)
	return s.info, s.err
}

func (w *watchFS) Open(name string) (fs.File, error) {
	info, absent := w.Stat(name)
	if absent == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a regular file")}
	}
	f, err := w.FS.Open(name)
	if (err == nil) != (absent == nil) {
		w.unsure.Store(true)
	}
	return f, blameLink(w.FS, name, err)
}

func (w *watchFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := w.Stat(name); err == nil && !info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a directory")}
	}
	entries, err := fs.ReadDir(w.FS, name)
	digest := digestOf(entries)
	if first, _ := w.folders.LoadOrStore(name, digest); err != nil || first != digest {
		w.unsure.Store(true)
	}
	return entries, blameLink(w.FS, name, err)
}

func digestOf(entries []fs.DirEntry) [sha256.Size]byte {
	var listing []byte
	for _, e := range entries {
		listing = fmt.Appendf(listing, "%s/%d/", e.Name(), uint32(e.Type()))
	}
	return sha256.Sum256(listing)
}

// A State is all that was seen of a tree.
type State struct {
	Files   []FileState
	Folders []FolderState
}

// A FileState is the stamp of one path.
type FileState struct {
	Path  string
	Stamp Stamp
}

// A FolderState identifies the names and kinds of what one folder holds.
type FolderState struct {
	Path   string
	Digest [sha256.Size]byte
}

// State returns all that has been seen so far, and whether any change to that must show.
func (t *Tree) State() (s State, sure bool) {
	for path, seen := range t.watch.files.Range {
		s.Files = append(s.Files, FileState{path.(string), seen.(*sighting).stamp})
	}
	for path, digest := range t.watch.folders.Range {
		s.Folders = append(s.Folders, FolderState{path.(string), digest.([sha256.Size]byte)})
	}
	return s, !t.watch.unsure.Load()
}

// Holds reports whether the tree under root is still as it was. It opens no file.
func (s State) Holds(root string, goroutines int) bool {
	if slices.ContainsFunc(s.Folders, func(f FolderState) bool { return !filepath.IsLocal(f.Path) }) ||
		slices.ContainsFunc(s.Files, func(f FileState) bool { return !filepath.IsLocal(f.Path) }) {
		return false
	}
	var changed atomic.Bool
	var all sync.WaitGroup
	for first := range goroutines {
		all.Go(func() {
			for i := first; i < len(s.Folders) && !changed.Load(); i += goroutines {
				if entries, err := os.ReadDir(filepath.Join(root, s.Folders[i].Path)); err != nil || digestOf(entries) != s.Folders[i].Digest {
					changed.Store(true)
				}
			}
			for i := first; i < len(s.Files) && !changed.Load(); i += goroutines {
				if StampOf(filepath.Join(root, s.Files[i].Path)) != s.Files[i].Stamp {
					changed.Store(true)
				}
			}
		})
	}
	all.Wait()
	return !changed.Load()
}

// Stamp returns the stamp that a file had before it was first read, and whether any
// change since then must show in it.
func (t *Tree) Stamp(file string) (s Stamp, settled bool) {
	path, err := t.Resolve(file)
	if err != nil {
		return Stamp{}, false
	}
	seen := t.watch.sight(path)
	return seen.stamp, seen.settled && seen.err == nil
}
