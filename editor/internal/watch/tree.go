package watch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A tree is what was last seen under the root.
type tree struct {
	root, skip string
	top        *folder
	links      map[string]string // whose events come under other names; for one to a folder in the tree, that

	events *listener // nil without any
	deaf   bool      // whether some folder could not be listened to
	size   int       // the entries of all folders, as of when each was last listed

	// Of one examination:
	changed       []string
	scanned, gone []string // folders
}

type folder struct {
	files   map[string]sighting
	folders map[string]*folder
	size    int
}

type sighting struct {
	info    fs.FileInfo
	settled bool // whether any later write must give the file another time
}

// private has the folders of version control, which are large, busy, and hold no source.
var private = []string{".git", ".hg", ".svn", ".jj", ".plastic"}

func (t *tree) absolute(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

// examine brings some files and folders up to date, and returns the files that may have changed.
func (t *tree) examine(paths []string) []string {
	t.changed, t.scanned, t.gone = nil, nil, nil
	linked := maps.Clone(t.links)
	for _, name := range paths {
		if name == "." {
			t.scan(t.top, name)
		} else if parent := t.find(path.Dir(name)); parent != nil { // a new one has an event of its own
			t.look(parent, name, true)
		}
	}
	for name := range t.links {
		if parent := t.find(path.Dir(name)); parent != nil {
			t.look(parent, name, false)
		}
	}
	t.unlisten()
	t.addAliases(linked)
	slices.Sort(t.changed)
	return slices.Compact(t.changed)
}

func (t *tree) find(name string) *folder {
	f := t.top
	for step := range strings.SplitSeq(name, "/") {
		if f != nil && step != "." {
			f = f.folders[step]
		}
	}
	return f
}

func (t *tree) scan(f *folder, name string) {
	if f.files == nil {
		f.files, f.folders = map[string]sighting{}, map[string]*folder{}
	}
	t.listen(name) // first, so that nothing falls between
	t.scanned = append(t.scanned, name)
	entries, _ := os.ReadDir(t.absolute(name)) // what cannot be listed has nothing
	if t.size, f.size = t.size-f.size+len(entries), len(entries); t.size > mostHeard {
		t.stopListening()
	}
	present := make(map[string]bool, len(entries))
	for _, e := range entries {
		present[e.Name()] = true
		t.look(f, path.Join(name, e.Name()), false)
	}
	t.forget(f, name, present)
}

func (t *tree) listen(folder string) {
	if t.events == nil {
		return
	}
	if err := t.events.Add(t.absolute(folder)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.deaf = true
	}
}

// unlisten ends the watches of the folders that are gone. One that has moved keeps its watch, under
// its old name, and until that is ended it cannot have another.
func (t *tree) unlisten() {
	if t.events == nil || t.gone == nil {
		return
	}
	for _, folder := range t.gone {
		_ = t.events.Remove(t.absolute(folder)) // as a rule it has ended by itself
	}
	for _, folder := range t.scanned {
		t.listen(folder)
	}
}

func (t *tree) stopListening() {
	if t.events != nil {
		t.events.close()
		t.events = nil
	}
}

// look examines one entry of a folder. A file that has had an event counts as changed.
func (t *tree) look(parent *folder, name string, event bool) {
	base, now := path.Base(name), time.Now()
	info, err := os.Lstat(t.absolute(name))
	delete(t.links, name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if t.links == nil {
			t.links = map[string]string{}
		}
		t.links[name] = ""
		if target, err := os.Stat(t.absolute(name)); err == nil && target.IsDir() {
			t.links[name] = Real(t.root, name)
		} else if err == nil {
			info = target
		}
	}
	isFolder := err == nil && info.IsDir()
	if old := parent.folders[base]; old != nil && !isFolder {
		t.forget(old, name, nil)
		delete(parent.folders, base)
	}
	old, was := parent.files[base]
	if err == nil && !isFolder {
		parent.files[base] = sighting{info, settled(info.ModTime(), now)}
		if event || !old.settled || !same(old.info, info) {
			t.changed = append(t.changed, name)
		}
		return
	}
	if was || event && !isFolder {
		delete(parent.files, base)
		t.changed = append(t.changed, name)
	}
	if isFolder && !slices.Contains(private, base) && t.absolute(name) != t.skip {
		if parent.folders[base] == nil {
			parent.folders[base] = &folder{}
		}
		t.scan(parent.folders[base], name)
	}
}

// forget takes out of a folder all that is not present. For nil the folder itself is gone.
func (t *tree) forget(f *folder, name string, present map[string]bool) {
	if present == nil {
		t.size, t.gone = t.size-f.size, append(t.gone, name)
	}
	for base := range f.files {
		if !present[base] {
			t.changed = append(t.changed, path.Join(name, base))
			delete(f.files, base)
			delete(t.links, path.Join(name, base))
		}
	}
	for base, inner := range f.folders {
		if !present[base] {
			t.forget(inner, path.Join(name, base), nil)
			delete(f.folders, base)
		}
	}
}

func same(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime()) && os.SameFile(a, b)
}

// settled allows for the coarsest clock that a file's time suggests. A time far ahead is
// from a machine whose clock is wrong, and would otherwise never settle.
func settled(modified, now time.Time) bool {
	tick := 50 * time.Millisecond
	if modified.Nanosecond() == 0 {
		tick = 3 * time.Second
	}
	return now.Sub(modified).Abs() > tick
}

// anyEmpty reports whether one of the files is empty, as in the midst of a save.
func (t *tree) anyEmpty(paths map[string]bool) bool {
	for name := range paths {
		if info, err := os.Stat(t.absolute(name)); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			return true
		}
	}
	return false
}
