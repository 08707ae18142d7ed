package db

import "slices"

// What the paks hold has no cycle, but an asset that keeps an old version keeps its old
// dependencies, and an overlay may have reversed one. Assets in a cycle would hold each other for ever.

// leadsTo reports whether an asset is target, or holds it at any remove, by either of its versions.
func (d *DB) leadsTo(e, target *entry) bool {
	d.visit++
	var search func(e *entry) bool
	search = func(e *entry) bool {
		if e == nil || e.visited == d.visit {
			return false
		}
		e.visited = d.visit
		return e == target || slices.ContainsFunc(e.current.deps, search) || e.wanted != nil && slices.ContainsFunc(e.wanted.deps, search)
	}
	return search(e)
}

// refuseCycles breaks each asset of a pak that would hold itself by way of one made at run
// time, where resolve does not look.
func (d *DB) refuseCycles() {
	for _, e := range *d.entries.Load() {
		if e != nil && e.wanted != nil && !e.runtime() &&
			slices.ContainsFunc(e.wanted.deps, func(dep *entry) bool { return dep != nil && dep.runtime() && d.leadsTo(dep, e) }) {
			d.want(e, nil, cycleError(e.Dep))
		}
	}
}

// cutCycles leaves a gap wherever an old version that is not about to be replaced closes a cycle.
func (d *DB) cutCycles() {
	for _, e := range *d.entries.Load() {
		if e == nil || e.wanted == e.current || e.load != nil {
			continue
		}
		for i, dep := range e.current.deps {
			if d.leadsTo(dep, e) {
				e.current.deps[i] = nil
				dep.users--
				d.setChildren(e)
				d.hold(e)
				d.mayFree(dep)
			}
		}
	}
	d.outdated = false
}
