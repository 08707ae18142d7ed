package cook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
)

// A session is a [wiring.Session].
type session struct {
	ctx     context.Context
	cancel  func()
	engine  *engine
	root    string
	deliver func(wiring.Cooked)

	supplier *supplier // with the tree as it was after the last change
	files    map[string]*wanted
	readers  map[string]map[*wanted]bool           // by the folded name of a file that they asked about
	users    map[handle.ID]map[*wanted]convert.Use // by texture
	holders  map[handle.ID]*wanted                 // by the ID of the file
	sought   map[handle.ID]bool                    // the IDs that were wanted without a name, and not found
	index    *idIndex
	unseen   []string // changes that wait for the project file to be mended

	unsaved  map[string][]byte // by path, as Substitute was last given them
	sketcher *supplier         // converts in this process, and keeps nothing
}

// wanted is a file that has been asked for, whether or not it exists.
type wanted struct {
	name   string
	id     handle.ID
	job    convert.Job
	size   int64
	used   []inputs.Input
	uses   []convert.Use
	refers []asset.Dep
	image  bool
	failed bool

	unsaved bool // whether its last good version is from substitutes
}

func init() { wiring.NewSession = newSession }

func newSession(source string, options any, deliver func(wiring.Cooked)) (_ wiring.Session, err error) {
	o := options.(Options)
	if o.Farm = nil; o.Root == "" {
		if o.Root, err = tree.FindRoot(source); err != nil {
			return nil, err
		}
	}
	s := &session{
		engine: newEngine(o), root: o.Root, deliver: deliver, files: map[string]*wanted{}, sought: map[handle.ID]bool{},
		readers: map[string]map[*wanted]bool{}, users: map[handle.ID]map[*wanted]convert.Use{}, holders: map[handle.ID]*wanted{},
	}
	o.Cache, o.Processes = "", nil
	s.sketcher = &supplier{engine: newEngineWithin(o, 0)}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if err := s.reopen(); err != nil {
		s.Close()
		return nil, err
	}
	s.root = s.supplier.tree.Root
	return s, nil
}

// Root returns the project's root, as an absolute path.
func (s *session) Root() string { return s.root }

// Cancel makes the call that is under way, and all later ones, return early. It is safe at any time.
func (s *session) Cancel() { s.cancel() }

// Close ends the converter processes, and keeps the cache within its limit.
func (s *session) Close() {
	s.cancel()
	s.engine.close()
	if s.supplier != nil {
		s.supplier.tree.Close()
	}
}

func (s *session) openTree(unsaved map[string][]byte) (*tree.Tree, error) {
	t, err := tree.Open(s.root, builtinLoaders, s.engine.options.Loaders, s.engine.options.Limits)
	if err == nil && len(unsaved) > 0 {
		t.Substitute(unsaved)
	}
	return t, err
}

// reopen forgets what has been read of the tree. After a failure the old one serves on.
func (s *session) reopen() error {
	t, err := s.openTree(s.unsaved)
	if err != nil {
		return err
	}
	if s.supplier != nil {
		s.supplier.tree.Close()
	}
	s.supplier, s.sketcher = newSupplier(s.engine, t), newSupplier(s.sketcher.engine, t)
	return nil
}

// Want cooks the file that holds an asset, and all that it refers to, unless that has been
// done. The name decides, if there is one. A file that is missing is cooked once it appears.
func (s *session) Want(dep asset.Dep) {
	if file, _ := names.Split(dep.Name); file != "" && s.files[names.FoldPath(file)] == nil {
		if _, err := s.supplier.tree.Find(file); err != nil {
			_ = s.reopen() // it may be new; Changed reports a failure
		}
	}
	s.cook(s.follow(nil, dep))
}

// WantFolder is Want for every source in a root-relative folder and below it.
func (s *session) WantFolder(folder string) {
	_ = s.reopen() // Changed reports a failure
	var queue []*wanted
	actual := "."
	if names.FolderPrefix(folder) != "" {
		if actual, _ = s.supplier.tree.Resolve(folder); actual == "" {
			return
		}
	}
	for _, file := range s.supplier.tree.List(s.ctx, actual).Sources {
		if file != actual {
			queue = s.want(queue, file)
		}
	}
	s.cook(queue)
}

func (s *session) want(queue []*wanted, file string) []*wanted {
	folded := names.FoldPath(file)
	if s.files[folded] != nil {
		return queue
	}
	s.files[folded] = &wanted{name: file}
	return append(queue, s.files[folded])
}

func (s *session) follow(queue []*wanted, dep asset.Dep) []*wanted {
	if file, _ := names.Split(dep.Name); file != "" {
		return s.want(queue, file)
	}
	if s.holders[dep.ID] != nil {
		return queue
	}
	search := build{ctx: s.ctx, tree: s.supplier.tree, supplier: s.supplier, index: s.index}
	files := search.filesWith(dep.ID)
	if s.index = search.index; len(files) == 0 {
		s.sought[dep.ID] = true
		return queue
	}
	delete(s.sought, dep.ID)
	return s.want(queue, files[0])
}

// Changed cooks again what is affected by some files that may have been written, made or
// removed, given by root-relative name. The error is that of the project file or of the
// root, and then the changes wait for the next call.
func (s *session) Changed(files []string) error {
	s.unseen = append(s.unseen, files...)
	if err := s.reopen(); err != nil {
		return err
	}
	files, s.unseen, s.index = s.unseen, nil, nil
	changed, suspects := map[string]bool{}, map[*wanted]bool{}
	var queue []*wanted
	for _, file := range files {
		folded := strings.TrimSuffix(names.FoldPath(file), ".meta")
		changed[folded] = true
		maps.Copy(suspects, s.readers[folded])
		if folded != names.FoldPath(file) || folded == tree.ProjectFile {
			for name, w := range s.files {
				if folded == tree.ProjectFile || strings.HasPrefix(name, folded+"/") {
					suspects[w] = true
				}
			}
		}
		if s.files[folded] == nil { // it may be one that is wanted, under a new name
			if dep, err := s.supplier.tree.Find(folded); err == nil && s.holders[dep.ID] != nil {
				queue = s.want(queue, dep.Name)
			}
		}
	}
	for w := range suspects {
		if s.stale(w, changed) {
			queue = append(queue, w)
		}
	}
	for _, id := range slices.Collect(maps.Keys(s.sought)) {
		queue = s.follow(queue, asset.Dep{ID: id})
	}
	s.cook(queue)
	return nil
}

// Substitute has the session read the given contents in place of some files, by their
// paths from the root, and the disk for all others. Tell Changed of those that it affects.
// The session keeps the map, which must not change.
func (s *session) Substitute(unsaved map[string][]byte) { s.unsaved = unsaved }

func (s *session) readsUnsaved(used []inputs.Input) bool {
	for path := range s.unsaved {
		path = names.FoldPath(path)
		if slices.ContainsFunc(used, func(i inputs.Input) bool { return i.Kind == inputs.Content && names.FoldPath(i.File) == path }) {
			return true
		}
	}
	return false
}

func (s *session) stale(w *wanted, changed map[string]bool) bool {
	if job, _, err := s.jobFor(w); w.failed || w.unsaved && !s.readsUnsaved(w.used) || err != nil || wire.Hash(job) != wire.Hash(w.job) {
		return true
	}
	if stamp, _ := s.supplier.tree.Stamp(w.name); changed[names.FoldPath(w.name)] && stamp.Size != w.size {
		return true // which spares reading it twice
	}
	return slices.ContainsFunc(w.used, func(i inputs.Input) bool {
		return changed[names.FoldPath(i.File)] && s.supplier.ledger.Digest(i.Question) != i.Digest
	})
}

// jobFor returns how a file is to be cooked as things stand.
func (s *session) jobFor(w *wanted) (job convert.Job, id handle.ID, err error) {
	t := s.supplier.tree
	dep, err := t.Find(w.name)
	if err != nil {
		return job, id, err
	}
	if other := s.holders[dep.ID]; other != nil && other != w {
		if theirs, err := t.Find(other.name); err == nil && theirs.ID == dep.ID {
			return job, id, fmt.Errorf("it shares the ID %v with %v: take the (id) out of the copy's .meta file", dep.ID, theirs)
		}
	}
	if job.File = dep.Name; w.image {
		job.Usage = new(s.usage(dep.ID))
	}
	job.Settings, err = t.Settings(dep.Name, *s.engine.options.Profile)
	return job, dep.ID, err
}

func (s *session) usage(texture handle.ID) (u textures.Usage) {
	for _, use := range s.users[texture] {
		u = u.Merge(use.Usage)
	}
	return u
}
