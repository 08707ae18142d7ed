package pakset

import (
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/serialize/pak"
)

// Patch returns what must be laid over a base, and taken from it, to leave just the
// given assets, whose order it keeps. A pak's main asset is one of its own, so the patch
// also has an unchanged asset that has become the main one.
func Patch(base Stack, assets []pak.Entry, main handle.ID) (changed []pak.Entry, removed []handle.ID) {
	kept := make(map[handle.ID]bool, len(assets))
	for _, e := range assets {
		id := e.Dep().ID
		if old, found := base.Find(id); !found || !same(old, e) || id == main && id != base.Main() {
			changed = append(changed, e)
		}
		kept[id] = true
	}
	for old := range base.Entries() {
		if id := old.Dep().ID; !kept[id] {
			removed = append(removed, id)
		}
	}
	return changed, removed
}
