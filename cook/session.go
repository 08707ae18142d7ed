package cook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A Session cooks a project's files one by one as they are wanted, and again when what
// they were made from changes. Package editor is built on it. It checks no links.
// Only one call may be under way at a time, except for Root and Read.
type Session struct {
	ctx     context.Context
	cancel  func()
	engine  *engine
	root    string
	deliver func(Cooked)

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

// Cooked is what one source file has come to.
type Cooked struct {
	File     string
	Assets   []*pak.Encoded // the main one first; none after a failure
	Warnings []error
	Err      error
	Missing  bool // the failure is that there is no such file
	Unsaved  bool // it was made from something that Substitute gave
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

// NewSession opens the project that holds source, a folder or a file; see [Options.Root].
// Deliver is given each result, on several goroutines at once, during the call that
// led to it. Options that concern a pak or a farm are ignored.
func NewSession(source string, o Options, deliver func(Cooked)) (s *Session, err error) {
	if o.Farm = nil; o.Root == "" {
		if o.Root, err = tree.FindRoot(source); err != nil {
			return nil, err
		}
	}
	s = &Session{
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
func (s *Session) Root() string { return s.root }

// Cancel makes the call that is under way, and all later ones, return early. It is safe at any time.
func (s *Session) Cancel() { s.cancel() }

// Close ends the converter processes, and keeps the cache within its limit.
func (s *Session) Close() {
	s.cancel()
	s.engine.close()
	if s.supplier != nil {
		s.supplier.tree.Close()
	}
}

func (s *Session) openTree(unsaved map[string][]byte) (*tree.Tree, error) {
	t, err := tree.Open(s.root, builtinLoaders, s.engine.options.Loaders, s.engine.options.Limits)
	if err == nil && len(unsaved) > 0 {
		t.Substitute(unsaved)
	}
	return t, err
}

// reopen forgets what has been read of the tree. After a failure the old one serves on.
func (s *Session) reopen() error {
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
func (s *Session) Want(dep asset.Dep) {
	if file, _ := names.Split(dep.Name); file != "" && s.files[names.FoldPath(file)] == nil {
		if _, err := s.supplier.tree.Find(file); err != nil {
			_ = s.reopen() // it may be new; Changed reports a failure
		}
	}
	s.cook(s.follow(nil, dep))
}

// WantFolder is Want for every source in a root-relative folder and below it.
func (s *Session) WantFolder(folder string) {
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

func (s *Session) want(queue []*wanted, file string) []*wanted {
	folded := names.FoldPath(file)
	if s.files[folded] != nil {
		return queue
	}
	s.files[folded] = &wanted{name: file}
	return append(queue, s.files[folded])
}

func (s *Session) follow(queue []*wanted, dep asset.Dep) []*wanted {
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
func (s *Session) Changed(files []string) error {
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
func (s *Session) Substitute(unsaved map[string][]byte) { s.unsaved = unsaved }

func (s *Session) readsUnsaved(used []inputs.Input) bool {
	for path := range s.unsaved {
		path = names.FoldPath(path)
		if slices.ContainsFunc(used, func(i inputs.Input) bool { return i.Kind == inputs.Content && names.FoldPath(i.File) == path }) {
			return true
		}
	}
	return false
}

func (s *Session) stale(w *wanted, changed map[string]bool) bool {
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
func (s *Session) jobFor(w *wanted) (job convert.Job, id handle.ID, err error) {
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

func (s *Session) usage(texture handle.ID) (u textures.Usage) {
	for _, use := range s.users[texture] {
		u = u.Merge(use.Usage)
	}
	return u
}

// cook converts files and all that they refer to, in rounds. Images wait for the last,
// when their uses are known.
func (s *Session) cook(queue []*wanted) {
	last := map[*wanted]bool{}
	for len(queue) > 0 && s.ctx.Err() == nil {
		slices.SortFunc(queue, (*wanted).compare)
		round := slices.DeleteFunc(slices.Compact(queue), func(w *wanted) bool {
			loader, _ := s.supplier.tree.LoaderFor(w.name)
			w.image = loader == images.Loader
			last[w] = w.image
			return w.image
		})
		queue = nil
		for _, texture := range s.convert(round) {
			if w := s.holders[texture]; w != nil && w.image && w.job.Usage != nil && *w.job.Usage != s.usage(texture) {
				last[w] = true
			}
		}
		for _, w := range round {
			last[w] = w.image // another loader may turn out to make a texture
			for _, dep := range w.refers {
				queue = s.follow(queue, dep)
			}
		}
	}
	maps.DeleteFunc(last, func(_ *wanted, image bool) bool { return !image })
	s.convert(slices.SortedFunc(maps.Keys(last), (*wanted).compare))
}

func (w *wanted) compare(other *wanted) int { return strings.Compare(w.name, other.name) }

// convert cooks and delivers some files at once, and returns the textures whose uses may have changed.
func (s *Session) convert(round []*wanted) (touched []handle.ID) {
	results := make([]supply, len(round))
	var running sync.WaitGroup
	room := make(chan struct{}, s.engine.options.Jobs)
	for i, w := range round {
		job, id, err := s.jobFor(w)
		if err == nil {
			s.hold(w, job, id)
		}
		room <- struct{}{}
		running.Go(func() {
			results[i] = s.supply(s.supplierFor(w, len(round)), w, err)
			<-room
		})
	}
	running.Wait()
	for i, w := range round {
		touched = append(touched, s.note(w, results[i])...)
	}
	return touched
}

func (s *Session) hold(w *wanted, job convert.Job, id handle.ID) {
	if s.holders[w.id] == w {
		delete(s.holders, w.id)
	}
	stamp, _ := s.supplier.tree.Stamp(job.File)
	w.name, w.id, w.job, w.size, s.holders[id] = job.File, id, job, stamp.Size, w
}

// supplierFor spares the cache what will hardly be wanted again: an unsaved edit, or the
// one image that has just been saved, if storing it would take about as long as converting it.
func (s *Session) supplierFor(w *wanted, round int) *supplier {
	repainted := round == 1 && w.image && w.used != nil && s.engine.options.Profile.Cooking.Texture.Compression == profile.None
	if repainted || s.readsUnsaved(w.used) {
		return s.sketcher
	}
	return s.supplier
}

// supply converts and delivers one file, unless err forbids it. The result has no assets.
func (s *Session) supply(from *supplier, w *wanted, err error) (got supply) {
	if err == nil {
		got = from.file(s.ctx, w.job)
	} else if got.err = err; !errors.As(err, new(*sexpr.Error)) && !errors.As(err, new(*loaders.Error)) {
		got.err = tree.About(w.name, err)
	}
	if s.ctx.Err() == nil && !got.NeedsUsage {
		c := Cooked{File: w.name, Warnings: inputs.Errors(s.root, got.Warnings), Err: got.err, Missing: errors.Is(err, fs.ErrNotExist)}
		if c.Err == nil {
			w.unsaved = s.readsUnsaved(got.used)
			c.Assets, c.Unsaved = got.Assets, w.unsaved
		}
		s.deliver(c)
	}
	got.Assets = nil
	return got
}

// note records what a conversion has read, and returns the textures that it used or uses.
// A failure leaves the last good version in use, and so leaves that one's uses.
func (s *Session) note(w *wanted, got supply) (touched []handle.ID) {
	for _, input := range w.used {
		delete(s.readers[names.FoldPath(input.File)], w)
	}
	w.failed, w.used, w.image = got.err != nil, got.used, w.image || got.NeedsUsage
	if w.failed {
		w.used = append(w.used, inputs.Input{Question: inputs.Question{File: w.name}})
		if dep, err := s.supplier.tree.Find(w.name); err == nil && s.holders[dep.ID] != nil { // the cause may be a clash
			w.used = append(w.used, inputs.Input{Question: inputs.Question{File: s.holders[dep.ID].name}})
		}
	}
	for _, input := range w.used {
		setIn(s.readers, names.FoldPath(input.File), w, true)
	}
	if w.failed {
		return nil
	}
	for _, use := range w.uses {
		touched = append(touched, use.Texture)
		delete(s.users[use.Texture], w)
	}
	w.uses, w.refers = got.Uses, got.Refers
	for _, use := range w.uses {
		touched = append(touched, use.Texture)
		use.Usage = use.Usage.Merge(s.users[use.Texture][w].Usage)
		setIn(s.users, use.Texture, w, use)
	}
	return touched
}

func setIn[K comparable, V any](sets map[K]map[*wanted]V, key K, w *wanted, value V) {
	if sets[key] == nil {
		sets[key] = map[*wanted]V{}
	}
	sets[key][w] = value
}

// Read runs a file's loader and no more, and also returns each file that this has read,
// its own first. Unsaved is as for Substitute, which has no effect here. It is safe at any time.
func (s *Session) Read(file string, unsaved map[string][]byte) (drafts []*asset.Draft, read []SourceFile, err error) {
	t, err := s.openTree(unsaved)
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err = tree.About(file, fmt.Errorf("%w: %v", convert.ErrCrashed, cause))
		}
	}()
	files := &readFiles{Tree: t}
	drafts, _, err = (&loaders.Project{Root: t.Root, Limits: t.Limits, Files: files}).Load(file)
	return drafts, files.read, err
}

// ReadFile returns a file as the disk has it, and whether a loader claims it. It is safe at any time.
func (s *Session) ReadFile(file string) (f SourceFile, isSource bool, err error) {
	t, err := s.openTree(nil)
	if err != nil {
		return f, false, err
	}
	defer t.Close()
	files := &readFiles{Tree: t}
	if _, err := files.ReadFile(file); err != nil {
		return f, false, tree.About(file, err)
	}
	loader, _ := t.LoaderFor(file)
	return files.read[0], loader != nil, nil
}

// FileWith returns the first of some files on the disk that has an ID, or "". It is safe at any time.
func (s *Session) FileWith(id handle.ID, files []string) string {
	t, err := s.openTree(nil)
	if err != nil {
		return ""
	}
	defer t.Close()
	for _, file := range files {
		if dep, err := t.Find(file); err == nil && dep.ID == id {
			return file
		}
	}
	return ""
}

// A SourceFile is one file of a project, as it was read.
type SourceFile struct {
	Path string // from the root, with forward slashes, as the file system spells it
	Data []byte
}

type readFiles struct {
	*tree.Tree
	read []SourceFile
}

func (r *readFiles) ReadFile(file string) ([]byte, error) {
	data, err := r.Tree.ReadFile(file)
	if path, _ := r.Resolve(file); err == nil {
		r.read = append(r.read, SourceFile{path, data})
	}
	return data, err
}
