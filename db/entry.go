package db

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

// An entry is the cold side of an asset that has a handle. A pak's assets get
// theirs when first asked for, so mounting costs nothing for each asset.
type entry struct {
	asset.Dep
	header *pool.Header
	handle handle.Handle
	info   *asset.TypeInfo

	// current is what readers see, and only the owner changes it. wanted is what the
	// mounted paks hold. They differ during a reload, or after one has failed. If the
	// paks hold nothing usable, wanted is nil and broken says why.
	current, wanted *version
	broken          error
	epoch           uint64 // of the mounts that wanted was found in

	blobs []*blob // the current version's data, while it is Ready
	parts [][]byte
	err   error // of the last load

	spareBlobs []*blob // the memory of those lists, from an eviction until the next load
	spareParts [][]byte

	held       int      // the references that Acquire gave out, among header.Refs
	requested  int      // those that requests have
	holding    []*entry // the dependencies on which it has a reference
	users      int      // the versions that depend on it
	priority   jobs.Priority
	load       *load
	waiters    []*Request
	cached     link[entry] // in the list of Ready assets that have no references
	visited    uint64
	hidden     bool // a placeholder
	wasEvicted bool

	resident         *resident // nil unless a GPU has it, or is to
	touched, renewed bool      // whether the GPU has yet to hear of a change, and of new data
	dropped          bool      // whether it is Ready on the GPU alone
	keepParts        bool
}

// A version is one content of an asset, checked and with its dependencies found.
type version struct {
	mount  *mount    // nil for an asset made at run time
	source pak.Entry // likewise zero

	typeName string
	number   uint32 // of the type
	record   []byte
	shape    asset.Shape
	deps     []*entry    // nil for a gap
	depth    int64       // the steps down its longest chain of dependencies
	props    asset.Props // of an asset made at run time
}

func (e *entry) state() State { return State(e.header.State()) }

func (e *entry) runtime() bool { return e.current.mount == nil }

// entry returns the entry of a live asset, or nil. It needs no lock.
func (d *DB) entry(h handle.Handle) *entry {
	header := d.store.Header(h)
	if header == nil || isNode(header.Type) {
		return nil
	}
	return (*d.entries.Load())[header.Item]
}

func (d *DB) newEntry(dep asset.Dep, info *asset.TypeInfo, v *version) (*entry, error) {
	if err := d.store.Assets.Reserve(1); err != nil {
		return nil, err
	}
	header := d.store.Assets.New(info.ID, v.record[:min(len(v.record), info.Size)])
	e := &entry{Dep: dep, header: header, handle: header.Handle(), info: info, current: v, wanted: v, epoch: d.epoch}
	header.ID, header.Item = dep.ID, d.enlist(e)
	if v.mount == nil {
		header.Storage = asset.RuntimeOnly
	}
	d.setChildren(e)
	d.use(v)
	d.byID[dep.ID] = e
	d.metrics.States[NotLoaded]++
	return e, nil
}

// enlist gives an entry its position. Readers may hold an older list, which
// has every entry whose handle they can know.
func (d *DB) enlist(e *entry) uint32 {
	entries := *d.entries.Load()
	if last := len(d.spare) - 1; last >= 0 {
		i := d.spare[last]
		entries[i], d.spare = e, d.spare[:last]
		return i
	}
	entries = append(entries, e)
	d.entries.Store(&entries)
	return uint32(len(entries) - 1)
}

// setChildren makes an asset's children its current dependencies.
func (d *DB) setChildren(e *entry) {
	slab := &d.store.Assets.Slab
	slab.Free(e.header.Children)
	e.header.Children, e.header.Gaps = slab.Alloc(len(e.current.deps)), 0
	for _, dep := range e.current.deps {
		if dep == nil {
			slab.Append(&e.header.Children, 0)
			e.header.Gaps++
		} else {
			slab.Append(&e.header.Children, dep.handle)
		}
	}
}

// use keeps a version's dependencies from being freed, and drop undoes that.
func (d *DB) use(v *version) {
	for dep := range v.dependencies {
		dep.users++
	}
}

func (d *DB) drop(v *version) {
	for dep := range v.dependencies {
		dep.users--
		d.mayFree(dep)
	}
}

// dependencies is an iterator over the dependencies of a version, which may be nil.
func (v *version) dependencies(yield func(*entry) bool) {
	if v == nil {
		return
	}
	for _, dep := range v.deps {
		if dep != nil && !yield(dep) {
			return
		}
	}
}

// want changes the version that an asset is to have.
func (d *DB) want(e *entry, v *version, broken error) {
	old := e.wanted
	if e.wanted, e.broken = v, broken; v != e.current {
		d.use(v)
	}
	if old != e.current {
		d.drop(old)
	}
	d.cancel(e)
	if v != nil && v != e.current && (e.header.Refs == 0 || e.state() != Ready) {
		d.unload(e) // nobody is using the old data, so nothing need wait for the new
		d.adopt(e)
	}
	switch {
	case e.header.Refs > 0:
		d.hold(e)
		d.start(e)
	case v == nil || e.state() == Failed:
		d.unload(e)
		d.mayFree(e)
	}
	d.notify(e)
}

// adopt makes the wanted version the current one. Only the owner may.
func (d *DB) adopt(e *entry) {
	if e.wanted == e.current {
		return
	}
	d.drop(e.current)
	e.current = e.wanted
	e.header.Revision++
	d.store.SetRecord(e.header, e.current.record[:min(len(e.current.record), e.info.Size)])
	d.setChildren(e)
	if e.header.Refs > 0 {
		d.hold(e)
		d.reloaded[e.handle] = true
	}
}

// refit tells the graph of the records that adopt has replaced. It takes the lock.
func (d *DB) refit() {
	d.mu.Lock()
	reloaded := d.reloaded
	if len(reloaded) > 0 {
		d.reloaded = map[handle.Handle]bool{}
	}
	d.mu.Unlock()
	if len(reloaded) > 0 {
		wiring.GraphOf(d.graph).Reloaded(func(h handle.Handle) bool { return reloaded[h] })
	}
}

// mayFree has the next Update free an asset that nothing needs and no pak has.
func (d *DB) mayFree(e *entry) {
	if e.unneeded() {
		d.unneeded = append(d.unneeded, e)
		d.chores.Store(true)
	}
}

func (e *entry) unneeded() bool {
	return e.header != nil && e.users == 0 && e.lingering()
}

func (d *DB) freeUnneeded() {
	for i := 0; i < len(d.unneeded); i++ { // freeing one can add others
		e := d.unneeded[i]
		if !e.unneeded() {
			continue
		}
		d.cancel(e)
		d.unload(e)
		d.drop(e.current)
		d.forget(e)
		d.metrics.States[e.state()]--
		(*d.entries.Load())[e.header.Item], d.spare = nil, append(d.spare, e.header.Item)
		d.store.Assets.Free(e.header)
		e.header = nil
	}
	d.unneeded = slices.Delete(d.unneeded, 0, len(d.unneeded))
}

// forget takes an asset out of the directory, so that only its handle reaches it.
func (d *DB) forget(e *entry) {
	if d.byID[e.ID] == e {
		delete(d.byID, e.ID)
	}
	if folded := names.Fold(e.Name); d.made[folded] == e {
		delete(d.made, folded)
	}
}

func (d *DB) setState(e *entry, s State) {
	d.metrics.States[e.state()]--
	d.metrics.States[s]++
	e.header.SetState(uint32(s))
	d.touch(e)
}

// isNode reports whether a type is one that only the scene graph makes.
func isNode(t asset.TypeID) bool {
	return t == asset.TransformType.ID() || t == asset.MeshInstanceType.ID()
}
