package db

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/jobs"
)

// Create makes assets at run time, from copies of drafts, and returns the first,
// Ready and with a reference to Release. They may depend on each other, and on any
// asset that can be found. The rest last for as long as something depends on them or
// refers to them, and at least until the next Update. A draft with neither name nor
// ID gets a random ID. Only the owner may call Create.
func (d *DB) Create(first *asset.Draft, rest ...*asset.Draft) (handle.Handle, error) {
	if !d.lock() {
		return 0, ErrClosed
	}
	defer d.mu.Unlock()
	made, err := d.create(append([]*asset.Draft{first}, rest...))
	if err != nil {
		return 0, err
	}
	made[0].held++
	d.acquire(made[0], jobs.Normal)
	return made[0].handle, nil
}

func (d *DB) create(drafts []*asset.Draft) (made []*entry, err error) {
	d.drafts = map[handle.ID]*asset.Draft{}
	defer func() { d.drafts = nil }()
	var deps []asset.Dep
	for _, draft := range drafts {
		dep := asset.Dep{ID: handle.NewID()}
		if draft.Name != "" || !draft.ID.IsZero() {
			dep = draft.Dep()
		}
		if err := d.vacant(dep); err != nil {
			return nil, err
		}
		identified := *draft
		d.drafts[dep.ID], deps = identified.As(dep), append(deps, dep)
	}
	for _, dep := range deps {
		e, err := d.resolve(dep)
		if err != nil {
			return nil, err // those made so far have no reference, and end at the next Update
		}
		made = append(made, e)
	}
	return made, nil
}

// vacant makes sure that an ID and a name are free. An asset that only awaits its
// end at the next Update gives them up.
func (d *DB) vacant(dep asset.Dep) error {
	for _, e := range [...]*entry{d.byID[dep.ID], d.made[names.Fold(dep.Name)]} {
		if e != nil && !e.lingering() {
			return needs(dep, errors.New("there is such an asset already: give the draft another name, or use Replace"))
		}
		if e != nil {
			d.forget(e)
		}
	}
	if m, _ := d.locate(dep.ID); m != nil || d.drafts[dep.ID] != nil {
		return needs(dep, errors.New("there is such an asset already: give the draft another name"))
	}
	return nil
}

// lingering reports whether an asset has neither a reference nor a pak to come back from.
func (e *entry) lingering() bool { return e.header.Refs == 0 && (e.runtime() || e.wanted == nil) }

// fromDraft makes a Ready asset that has no references.
func (d *DB) fromDraft(draft *asset.Draft) (*entry, error) {
	v, err := d.draftVersion(draft)
	if err != nil {
		return nil, needs(draft.Dep(), err)
	}
	e, err := d.newRuntimeEntry(draft, v)
	if err != nil {
		return nil, needs(draft.Dep(), err)
	}
	if e.Name != "" {
		d.made[names.Fold(e.Name)] = e
	}
	d.emit(AssetLoaded, e)
	d.mayFree(e)
	return e, nil
}

func (d *DB) draftVersion(draft *asset.Draft) (*version, error) {
	if d.registry.Named(draft.Type) == nil {
		return nil, fmt.Errorf("the type %q is not in Options.Registry", draft.Type)
	}
	v := versionOf(draft)
	var size int64
	for _, part := range v.shape.PartSizes {
		size += part
	}
	_, propsErr := draft.Props.MarshalBinary()
	if err := errors.Join(d.options.Limits.CheckBytes(size), propsErr, d.checkRecord(v)); err != nil {
		return nil, err
	}
	if err := d.typeOf(v).CheckData(v.record, v.shape, draft.Parts); err != nil {
		return nil, err
	}
	return v, d.link(v, draft.Dep(), draft.Deps)
}

func versionOf(draft *asset.Draft) *version {
	v := &version{typeName: draft.Type, number: draft.Version, record: slices.Clone(draft.Record), shape: draft.Shape(), props: slices.Clone(draft.Props)}
	v.shape.Tables = slices.Clone(draft.Tables)
	clear(v.record[:min(len(v.record), raw.Size[asset.Base]())])
	return v
}

func (d *DB) newRuntimeEntry(draft *asset.Draft, v *version) (*entry, error) {
	blobs, err := d.copyParts(draft.Parts)
	if err != nil {
		return nil, err
	}
	e, err := d.newEntry(draft.Dep(), d.typeOf(v), v)
	if err != nil {
		d.releaseBlobs(blobs)
		return nil, err
	}
	e.blobs, e.parts = blobs, dataOf(nil, blobs)
	d.setState(e, Ready)
	return e, nil
}

func (d *DB) copyParts(parts [][]byte) (blobs []*blob, err error) {
	for _, part := range parts {
		data, err := d.memory.Dirty(len(part))
		if err != nil {
			d.releaseBlobs(blobs)
			return nil, err
		}
		b := d.spareBlobs.take()
		b.data = data[:copy(data, part)]
		blobs = append(blobs, d.admit(b, false))
	}
	d.chores.Store(true)
	return blobs, nil
}

// newPlaceholder returns zero if there is no room for one.
func (d *DB) newPlaceholder(info *asset.TypeInfo, failed bool) handle.Handle {
	draft := info.Placeholder(failed).As(asset.Dep{ID: handle.NewID()})
	v := versionOf(draft)
	v.deps = make([]*entry, len(draft.Deps))
	e, err := d.newRuntimeEntry(draft, v)
	if err != nil {
		return 0
	}
	e.hidden, e.header.Refs = true, 1
	d.metrics.States[Ready]--
	return e.handle
}

// Replace gives an asset that was made at run time new content of the same type,
// under the same handle, name and ID. Only the owner may call it.
func (d *DB) Replace(h handle.Handle, draft *asset.Draft) error {
	err := fmt.Errorf("replacing an asset: %w", ErrStale)
	if d.with(h, func(e *entry) { err = d.replace(e, draft) }) {
		d.refit()
	}
	return err
}

func (d *DB) replace(e *entry, draft *asset.Draft) error {
	switch {
	case !e.runtime() || e.hidden:
		return needs(e.Dep, errors.New("only an asset from Create can be replaced: mount an overlay instead"))
	case draft.Type != e.info.Name:
		return needs(e.Dep, fmt.Errorf("a %s cannot become a %s", e.info.Name, draft.Type))
	}
	identified := *draft
	v, err := d.draftVersion(identified.As(e.Dep))
	if err != nil {
		return needs(e.Dep, err)
	}
	if slices.ContainsFunc(v.deps, func(dep *entry) bool { return d.leadsTo(dep, e) }) {
		return cycleError(e.Dep)
	}
	blobs, err := d.copyParts(draft.Parts)
	if err != nil {
		return needs(e.Dep, err)
	}
	d.releaseBlobs(e.blobs)
	e.blobs, e.parts, e.wanted = blobs, dataOf(nil, blobs), v
	d.use(v)
	d.adopt(e)
	d.succeed(e)
	return nil
}
