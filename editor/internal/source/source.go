// Package source keeps a project's files cooked: each when it is first wanted, and again
// whenever what it was made from changes.
package source

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/editor/internal/watch"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

// A File is the state of one source. It never changes.
type File struct {
	Name     string
	Former   string      // the name of its last version, if that was in another case
	Assets   []pak.Entry // of its last good version
	Unsaved  bool        // whether that is from substitutes
	Warnings []error
	Err      error // why the latest version is no good
	Missing  bool  // that is, there is none
}

// Same reports whether two versions of a file have the same assets.
func (f *File) Same(other *File) bool {
	return slices.EqualFunc(f.Assets, other.Assets, func(a, b pak.Entry) bool { return a.Dep() == b.Dep() && a.Hash() == b.Hash() })
}

// A Batch is all that one call or one change of the disk has led to.
type Batch struct {
	stock.Changes
	Files   []*File  // that were cooked, or have a new failure, in order of name
	Touched []string // the paths that may have changed on the disk
	Err     error    // what keeps the whole project from being read

	listed []string // the prefixes of the folders that are now wanted whole
}

// A Source is an open project. It is safe for concurrent use.
type Source struct {
	limits  asset.Limits
	deliver func(Batch)
	watcher *watch.Watcher
	paused  atomic.Bool
	unsaved atomic.Pointer[map[string][]byte]

	delivering sync.RWMutex // held from when files are stored until they have been delivered

	cooking sync.Mutex // guards the session and all below it
	session wiring.Session
	closed  bool
	heldUp  map[string]bool // what changed while paused
	err     error

	mu      sync.Mutex       // guards all below, and is never held for long
	files   map[string]*File // by folded name
	holders map[handle.ID]*File
	folders []string // the prefixes of those that are wanted whole
	fresh   []*File
}

// Open starts watching the project that holds path; see [watch.Start] for poll. Deliver is
// given each batch in turn, on any goroutine, and must not wait for the source.
func Open(path string, o cook.Options, poll time.Duration, deliver func(Batch)) (s *Source, err error) {
	o.Profile = cmp.Or(o.Profile, new(profile.Editor()))
	s = &Source{limits: o.Limits, deliver: deliver, heldUp: map[string]bool{}, files: map[string]*File{}, holders: map[handle.ID]*File{}}
	if s.session, err = wiring.NewSession(path, o, s.receive); err != nil {
		return nil, err
	}
	var cache string
	if o.Cache != "" {
		cache, _ = filepath.Abs(o.Cache) // at worst it is watched
	}
	s.watcher = watch.Start(s.Root(), cache, poll, s.noticed)
	return s, nil
}

// Root returns the project's root, as an absolute path.
func (s *Source) Root() string { return s.session.Root() }

// Close stops watching and cooking. Call it once.
func (s *Source) Close() {
	s.session.Cancel()
	s.watcher.Close()
	s.cooking.Lock()
	defer s.cooking.Unlock()
	s.closed = true
	s.session.Close()
}

// File returns the file that holds an asset, or nil if that has not been cooked. The name decides, if there is one.
func (s *Source) File(dep asset.Dep) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if file, _ := names.Split(dep.Name); file != "" {
		return s.files[names.FoldPath(file)]
	}
	return s.holders[dep.ID]
}

func byName(a, b *File) int { return strings.Compare(a.Name, b.Name) }

// Want cooks the file that holds an asset, and all that it refers to, unless that has been done.
func (s *Source) Want(dep asset.Dep) *File {
	s.delivering.RLock()
	f := s.File(dep)
	s.delivering.RUnlock()
	if f != nil && !f.Missing || dep == (asset.Dep{}) {
		return f
	}
	s.cook(func(*Batch) {
		if f != nil { // it may be so new that no event has come
			s.err = s.session.Changed([]string{f.Name})
		}
		s.session.Want(dep)
	})
	return s.File(dep)
}

// WantFolder is Want for all that is in a folder and below it, now and later.
func (s *Source) WantFolder(folder string) {
	prefix := names.FolderPrefix(folder)
	s.delivering.RLock()
	wanted := s.wantedWhole(prefix)
	s.delivering.RUnlock()
	if !wanted {
		s.cook(func(b *Batch) {
			s.session.WantFolder(folder)
			b.listed = []string{prefix}
		})
	}
}

func (s *Source) wantedWhole(folded string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.folders, func(prefix string) bool { return strings.HasPrefix(folded, prefix) })
}

// Pause holds up the changes of the disk, until a Scan.
func (s *Source) Pause(paused bool) {
	s.cooking.Lock() // what is under way might read a later save
	defer s.cooking.Unlock()
	s.paused.Store(paused)
}

// Paused returns what Pause was last given.
func (s *Source) Paused() bool { return s.paused.Load() }

func (s *Source) noticed(paths []string) {
	s.cook(func(b *Batch) {
		if !s.paused.Load() {
			s.changed(b, paths)
			return
		}
		for _, path := range paths {
			s.heldUp[path] = true
		}
	})
}

// Scan looks at every file now, and cooks what has changed.
func (s *Source) Scan() {
	s.watcher.Scan(func(paths []string) {
		s.cook(func(b *Batch) {
			s.changed(b, slices.AppendSeq(paths, maps.Keys(s.heldUp)))
			clear(s.heldUp)
		})
	})
}

// Uncover makes sure that the assets which some changes drop are up to date here, without
// waiting for events. A tool drops what it has just saved, and the old version must not show.
func (s *Source) Uncover(c stock.Changes) {
	var files []string
	for id, e := range c.Assets {
		if f := s.File(asset.Dep{ID: id}); f != nil && e.Pak() == nil {
			files = append(files, f.Name)
		}
	}
	if files != nil && !s.Paused() {
		s.cook(func(*Batch) { s.err = s.session.Changed(files) })
	}
}

func (s *Source) changed(b *Batch, paths []string) {
	b.Touched, s.err = paths, s.session.Changed(paths)
	folders := map[string]bool{}
	for _, name := range paths {
		if s.File(asset.Dep{Name: name}) == nil && !names.Hidden(name) && s.wantedWhole(names.FoldPath(name)) {
			folders[path.Dir(name)] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if watch.Real(s.Root(), folder) == folder { // no listing follows a link
			s.session.WantFolder(folder)
		}
	}
}

// Substitute has some files read from memory, by their paths, or for nil contents from the
// disk again. It returns the batch that this leads to, which has been delivered too.
func (s *Source) Substitute(contents map[string][]byte) Batch {
	return s.cook(func(*Batch) {
		unsaved := s.substitutesWith(contents)
		s.unsaved.Store(&unsaved)
		s.session.Substitute(unsaved)
		s.err = s.session.Changed(slices.Collect(maps.Keys(contents)))
	})
}

// Read is the session's, with some contents in place of the substitutes and the disk's.
func (s *Source) Read(file string, contents map[string][]byte) ([]*asset.Draft, []wiring.SourceFile, error) {
	return s.session.Read(file, s.substitutesWith(contents))
}

// FileWith is the session's.
func (s *Source) FileWith(id handle.ID, files []string) string { return s.session.FileWith(id, files) }

// ReadFile is the session's.
func (s *Source) ReadFile(file string) (wiring.SourceFile, bool, error) {
	return s.session.ReadFile(file)
}

func (s *Source) substitutesWith(contents map[string][]byte) map[string][]byte {
	all := map[string][]byte{}
	if unsaved := s.unsaved.Load(); unsaved != nil {
		maps.Copy(all, *unsaved)
	}
	maps.Copy(all, contents)
	maps.DeleteFunc(all, func(_ string, data []byte) bool { return data == nil })
	return all
}

// cook does some work with the session, and delivers the result.
func (s *Source) cook(work func(*Batch)) (b Batch) {
	s.cooking.Lock()
	defer s.cooking.Unlock()
	if s.closed {
		return b
	}
	work(&b)
	s.delivering.Lock()
	defer s.delivering.Unlock()
	s.mu.Lock()
	s.folders = append(s.folders, b.listed...)
	for _, f := range s.fresh {
		s.store(&b, f)
	}
	b.Err, s.fresh = s.err, nil
	s.mu.Unlock()
	if slices.SortStableFunc(b.Files, byName); len(b.Files)+len(b.Touched) > 0 {
		s.deliver(b)
	}
	return b
}

func (s *Source) receive(c wiring.Cooked) {
	f := &File{Name: c.File, Unsaved: c.Unsaved, Warnings: c.Warnings, Err: c.Err, Missing: c.Missing}
	if f.Err == nil {
		f.Assets, f.Err = s.pack(c)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fresh = append(s.fresh, f)
}

func (s *Source) pack(c wiring.Cooked) ([]pak.Entry, error) {
	data, err := stock.Pack(c.Assets)
	if err != nil {
		return nil, err
	}
	r, err := stock.Open(c.File, data, s.limits)
	if err != nil {
		return nil, err
	}
	return slices.Collect(r.Entries("")), nil
}

// store puts a file in the place of its last version.
func (s *Source) store(b *Batch, f *File) {
	folded := names.FoldPath(f.Name)
	old := cmp.Or(s.files[folded], &File{})
	if f.Err != nil && old.Err != nil && f.Err.Error() == old.Err.Error() {
		return
	}
	if b.Files = append(b.Files, f); old.Name != f.Name {
		f.Former = old.Name
	}
	if s.files[folded] = f; f.Err != nil {
		f.Assets, f.Unsaved = old.Assets, old.Unsaved
	}
	for _, e := range old.Assets {
		switch id := e.Dep().ID; {
		case s.holders[id] != old: // it has been renamed
		case f.Err != nil:
			s.holders[id] = f
		default:
			delete(s.holders, id)
			b.Drop(id)
		}
	}
	if f.Err == nil {
		for _, e := range f.Assets {
			s.holders[e.Dep().ID] = f
			b.Put(e)
		}
	}
}

// Holds reports whether a file is still the latest to have had its assets, under any name.
func (s *Source) Holds(f *File) bool {
	return len(f.Assets) > 0 && s.File(asset.Dep{ID: f.Assets[0].Dep().ID}) == f
}
