package db

import (
	"cmp"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/serialize/pak"
)

func init() { wiring.DBOf = func(d any) wiring.DB { return wired{d.(*DB)} } }

// wired has the methods that only an editor calls.
type wired struct{ *DB }

// SetOverlay replaces the database's overlay, with the effect of a mount. Nil is none.
func (d wired) SetOverlay(o wiring.Overlay) error {
	return d.remount(func(mounts []*mount) ([]*mount, error) {
		d.overlay = o
		return mounts, nil
	})
}

// Overlay returns what SetOverlay was last given.
func (d wired) Overlay() wiring.Overlay { return d.overlay }

// Refresh tells the database which assets its overlay has gained, lost or replaced. It
// waits for the new data of those that are in use, so that they all change at once,
// and returns the ones whose handles now lead to new content, and why others that have
// handles cannot be used. Only the owner may call it.
func (d wired) Refresh(ids []handle.ID) (changed []handle.Handle, failures map[asset.Dep]error) {
	if !d.lock() {
		return nil, nil
	}
	failures = map[asset.Dep]error{}
	before, alike := map[*entry]*version{}, true
	for _, id := range ids {
		if e := d.byID[id]; e != nil && !e.runtime() {
			before[e], alike = e.current, alike && d.keepsLinks(e)
		}
	}
	if alike && !slices.ContainsFunc(*d.entries.Load(), func(e *entry) bool { return e != nil && e.wanted == nil }) {
		d.resolveAgain(ids)
	} else {
		d.mu.Unlock()
		_ = d.remount(func(mounts []*mount) ([]*mount, error) { return mounts, nil }) // these were sound before
		d.mu.Lock()
	}
	for _, id := range ids {
		if e := d.byID[id]; before[e] != nil {
			if e.wanted != e.current {
				d.loadNow(e)
			}
			if err := cmp.Or(e.broken, e.err); err != nil {
				failures[e.Dep] = err
			}
			if e.current != before[e] {
				changed, before[e] = append(changed, e.handle), nil
			}
		}
	}
	d.mu.Unlock()
	d.refit()
	return changed, failures
}

// keepsLinks reports whether an asset's next version has the type and the dependencies of
// its last, so that no other asset can be mended or broken by it.
func (d *DB) keepsLinks(e *entry) bool {
	m, source := d.locate(e.ID)
	return m != nil && e.wanted != nil && source.Type() == e.wanted.typeName &&
		slices.EqualFunc(source.Deps(), e.wanted.depList(), func(a, b asset.Dep) bool { return a.ID == b.ID })
}

// resolveAgain is remount for a few assets.
func (d *DB) resolveAgain(ids []handle.ID) {
	d.publishAll()
	defer d.deferRequests()()
	for _, id := range ids {
		if e := d.byID[id]; e != nil {
			e.epoch = d.epoch - 1
			_, _ = d.resolve(e.Dep) // the entry keeps its error
		}
	}
}

// demand gives the overlay its chance at an asset. A search by ID alone is costly, so
// it is only for what no pak has.
func (d *DB) demand(dep asset.Dep) error {
	if d.overlay == nil {
		return nil
	}
	if m, _ := d.locate(dep.ID); m != nil && dep.Name == "" {
		return nil
	}
	return d.overlay.Demand(dep)
}

// overlaid is locate within the overlay. Its mounts have a user for ever.
func (d *DB) overlaid(id handle.ID) (*mount, pak.Entry) {
	source, ok := d.overlay.FindID(id)
	if !ok {
		return nil, pak.Entry{}
	}
	if e := d.byID[id]; e != nil && e.wanted != nil && e.wanted.source.Pak() == source.Pak() {
		return e.wanted.mount, source
	}
	return &mount{reader: source.Pak(), users: 1}, source
}

// WithDependents returns some assets and all that depend on them at any remove, once each,
// and each after those that it depends on. It looks at every asset that has a handle.
func (d wired) WithDependents(assets []handle.Handle) (ordered []handle.Handle) {
	if !d.lock() {
		return nil
	}
	defer d.mu.Unlock()
	affected := map[*entry]bool{}
	for _, h := range assets {
		affected[d.entry(h)] = true
	}
	d.visit++
	var visit func(e *entry)
	visit = func(e *entry) {
		if e == nil || e.visited == d.visit {
			return
		}
		e.visited = d.visit
		for dep := range e.current.dependencies {
			if visit(dep); affected[dep] {
				affected[e] = true
			}
		}
		if affected[e] {
			ordered = append(ordered, e.handle)
		}
	}
	for _, e := range *d.entries.Load() {
		visit(e)
	}
	return ordered
}
