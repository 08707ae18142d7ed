package db

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
)

// directory is the part of a DB that knows which assets exist.
type directory struct {
	mounts []*mount // the last wins
	open   map[*mount]bool
	epoch  uint64 // rises whenever the mounts change

	overlay wiring.Overlay // nil in a shipped game; only the owner sets it

	byID     map[handle.ID]*entry
	made     map[string]*entry // the assets made at run time that have names, by folded name
	spare    []uint32          // free positions in DB.entries
	unneeded []*entry
	outdated bool // whether an asset may have been left with an old version since the last Update

	resolving  map[handle.ID]int          // the chain being followed, each with the steps that led to it
	unresolved map[handle.ID]error        // those that have failed; nil unless links are being checked
	drafts     map[handle.ID]*asset.Draft // those being made
	visit      uint64
}

func newDirectory() directory {
	return directory{open: map[*mount]bool{}, byID: map[handle.ID]*entry{}, made: map[string]*entry{}, resolving: map[handle.ID]int{}}
}

// A ChainError says which asset failed, and why another needed it.
type ChainError struct {
	Chain []asset.Dep // from the asset that was asked for, to the one that failed
	Err   error
}

// Error gives the chain and the cause, as in "level -> wall.png: ...".
func (e *ChainError) Error() string {
	steps := make([]string, len(e.Chain))
	for i, dep := range e.Chain {
		steps[i] = dep.String()
	}
	cause := e.Err.Error()
	if len(steps) == 1 && strings.Contains(cause, steps[0]) {
		return cause
	}
	return strings.Join(steps, " -> ") + ": " + cause
}

// Unwrap returns Err.
func (e *ChainError) Unwrap() error { return e.Err }

// longestChain is how many steps of a chain are kept, besides the first.
const longestChain = 64

// needs puts dep at the start of an error's chain.
func needs(dep asset.Dep, err error) error {
	var chain *ChainError
	if !errors.As(err, &chain) {
		return &ChainError{[]asset.Dep{dep}, err}
	}
	return &ChainError{slices.Concat([]asset.Dep{dep}, chain.Chain[max(len(chain.Chain)-longestChain, 0):]), chain.Err}
}

var errCycle = errors.New("it contains itself")

func cycleError(dep asset.Dep) error {
	return needs(dep, &scenegraph.RuleError{Rule: "no cycles", Path: dep.String(), Err: errCycle})
}

// Find returns the handle of the asset with the given name, in any case and with
// either kind of slash, or with the given UUID. It loads nothing, but the asset's
// record and tables can be read, as can those of all that it depends on.
//
// The handle stays the same through eviction and reloads, for as long as the
// asset is in a mounted pak or has a reference. Find is safe at any time.
func (d *DB) Find(name string) (handle.Handle, error) {
	if !d.lock() {
		return 0, ErrClosed
	}
	defer d.mu.Unlock()
	return handleOf(d.find(name))
}

// FindID is Find by ID. It is safe at any time.
func (d *DB) FindID(id handle.ID) (handle.Handle, error) { return host{d}.Resolve(asset.Dep{ID: id}) }

func handleOf(e *entry, err error) (handle.Handle, error) {
	if err != nil {
		return 0, err
	}
	return e.handle, nil
}

func (d *DB) find(name string) (*entry, error) {
	dep, ok := d.lookup(name)
	if !ok {
		return nil, needs(asset.Dep{Name: name}, d.notFound(name))
	}
	return d.resolve(dep)
}

// notFound notices a path on the disk that has been given for a name, which starts at the project's root.
func (d *DB) notFound(name string) error {
	const mostFolders = 32
	file, label := names.Split(name)
	steps := strings.SplitN(names.Clean(file), "/", mostFolders)
	for i := 1; i < len(steps); i++ {
		shorter := strings.Join(steps[i:], "/")
		if label != "" {
			shorter = names.Join(shorter, label)
		}
		for _, m := range d.mounts {
			if e, has := m.reader.Find(shorter); has && !d.renamed(e) {
				if top, _ := d.locate(e.Dep().ID); top != nil {
					return fmt.Errorf("%w: did you mean %v?", ErrNotFound, e.Dep())
				}
			}
		}
	}
	return ErrNotFound
}

// lookup returns the ID that a name stands for.
func (d *DB) lookup(name string) (asset.Dep, bool) {
	if len(d.made) > 0 {
		if e := d.made[names.Fold(name)]; e != nil {
			return e.Dep, true
		}
	}
	if d.overlay != nil {
		if dep, ok := d.overlay.Find(name); ok {
			return dep, true
		}
	}
	for _, m := range slices.Backward(d.mounts) {
		if e, ok := m.reader.Find(name); ok && !d.renamed(e) {
			return e.Dep(), true
		}
	}
	id, err := handle.ParseID(name)
	return asset.Dep{ID: id}, err == nil
}

// renamed reports whether a higher pak has the asset under another name.
func (d *DB) renamed(e pak.Entry) bool {
	m, top := d.locate(e.Dep().ID)
	return m != nil && top != e && names.Fold(top.Dep().Name) != names.Fold(e.Dep().Name)
}

// locate returns the topmost pak's copy of an asset.
func (d *DB) locate(id handle.ID) (*mount, pak.Entry) {
	if d.overlay != nil {
		if m, e := d.overlaid(id); m != nil {
			return m, e
		}
	}
	for _, m := range slices.Backward(d.mounts) {
		if e, ok := m.reader.FindID(id); ok {
			return m, e
		}
		if m.reader.Removes(id) {
			break
		}
	}
	return nil, pak.Entry{}
}

// resolve returns an asset's entry, making it, and those of its dependencies, if
// need be. After the mounts have changed it also brings the entry up to date.
func (d *DB) resolve(dep asset.Dep) (*entry, error) {
	e := d.byID[dep.ID]
	if e != nil && (e.runtime() || e.epoch == d.epoch) {
		return e, e.broken
	}
	if err := d.unresolved[dep.ID]; err != nil {
		return nil, err
	}
	if _, within := d.resolving[dep.ID]; within {
		return nil, cycleError(dep)
	}
	steps := len(d.resolving)
	if err := d.options.Limits.CheckDepth(int64(steps)); err != nil {
		return nil, needs(dep, err)
	}
	d.resolving[dep.ID] = steps
	defer delete(d.resolving, dep.ID)

	if draft := d.drafts[dep.ID]; draft != nil {
		return d.fromDraft(draft)
	}
	v, err := (*version)(nil), cmp.Or(d.demand(dep), ErrNotFound)
	m, source := d.locate(dep.ID)
	if m != nil {
		dep = source.Dep()
		v, err = d.fromPak(m, source)
	} else if e != nil {
		dep = e.Dep
	}
	if err != nil {
		if err = needs(dep, err); m != nil {
			d.noteUnresolved(dep.ID, err)
		}
	}
	if e != nil && d.refresh(e, v, err) {
		e.Dep = dep // one whose ID is pinned may have been renamed
		return e, err
	}
	if err != nil {
		return nil, err
	}
	if e, err = d.newEntry(dep, d.typeOf(v), v); err != nil {
		return nil, needs(dep, err)
	}
	return e, nil
}

// noteUnresolved saves each asset above a faulty one from following the whole chain again. A cycle
// reads differently from each of its members, so those of one that can be shown whole are not noted.
func (d *DB) noteUnresolved(id handle.ID, err error) {
	if d.unresolved == nil {
		return
	}
	failure, _ := errors.AsType[*ChainError](err)
	below := len(failure.Chain) - 1
	start, member := d.resolving[failure.Chain[below].ID]
	if !member || !errors.Is(err, errCycle) || d.resolving[id]-start+below > longestChain {
		d.unresolved[id] = err
	}
}

// refresh gives an asset the version that the mounts now hold, or the reason why
// they hold none. It returns false if that is of another type, and needs another handle.
func (d *DB) refresh(e *entry, v *version, err error) bool {
	e.epoch = d.epoch
	d.touch(e)
	switch {
	case err != nil && e.wanted == nil: // no news
		if e.broken = err; e.err != nil {
			e.err = err
		}
	case err != nil:
		d.want(e, nil, err)
	case d.typeOf(v) != e.info:
		d.forget(e)
		d.want(e, nil, needs(e.Dep, about(v.source, fmt.Errorf("it was a %s, and is now a %s", e.info.Name, names.Printable(v.typeName)))))
		return false
	case v.same(e.wanted):
		moved := e.wanted.mount != v.mount
		e.wanted.mount, e.wanted.source, e.wanted.depth = v.mount, v.source, v.depth
		if moved && (e.pending() || e.err != nil) { // the other copy may be gone, and this one sound
			d.cancel(e)
			d.reload(e)
		}
	case v.same(e.current):
		e.current.mount, e.current.source, e.current.depth, e.err = v.mount, v.source, v.depth, nil
		d.want(e, e.current, nil)
	default:
		d.want(e, v, nil)
	}
	return true
}

func (v *version) same(w *version) bool {
	return w != nil && v.source.Hash() == w.source.Hash() && slices.Equal(v.deps, w.deps) &&
		slices.Equal(v.shape.PartSizes, w.shape.PartSizes) // a pak may claim any hash
}

func (d *DB) typeOf(v *version) *asset.TypeInfo {
	if info := d.registry.Named(v.typeName); info != nil {
		return info
	}
	return d.registry.Info(asset.UnknownType.ID())
}

func (d *DB) fromPak(m *mount, source pak.Entry) (*version, error) {
	v := &version{mount: m, source: source, typeName: source.Type(), number: source.Version(), record: source.Record(), shape: source.Shape()}
	_, size := source.Sizes()
	if err := d.options.Limits.CheckBytes(size); err != nil {
		return nil, about(source, fmt.Errorf("its size: %w", err))
	}
	if err := d.checkRecord(v); err != nil {
		return nil, about(source, err)
	}
	return v, d.link(v, source.Dep(), source.Deps())
}

func (d *DB) checkRecord(v *version) error {
	switch info := d.typeOf(v); {
	case isNode(info.ID):
		return fmt.Errorf("a %s can only be part of a scene", info.Name)
	case info.Name == v.typeName:
		return info.Check(v.number, v.record, v.shape)
	}
	return nil
}

// link finds a version's dependencies, and applies the default rules to them.
func (d *DB) link(v *version, self asset.Dep, deps []asset.Dep) error {
	v.deps = make([]*entry, len(deps))
	for i, dep := range deps {
		if dep.ID.IsZero() {
			continue
		}
		e, err := d.resolve(dep)
		if err != nil {
			return err
		}
		if err := wiring.GraphOf(d.graph).CheckTypes(d.typeOf(v).ID, e.info.ID, self.String); err != nil {
			if v.mount != nil {
				err = fmt.Errorf("%s: %w", names.Printable(v.mount.reader.Name()), err)
			}
			return needs(e.Dep, err)
		}
		v.deps[i], v.depth = e, max(v.depth, 1+e.wanted.depth)
	}
	return d.options.Limits.CheckDepth(v.depth)
}
