package overlay

import (
	"errors"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/internal/stock"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/scenegraph"
)

// Failures are why assets, or their instances, are not at their latest version.
type Failures = map[asset.Dep]error

// Waiting reports whether Show has anything to do.
func (o *Overlay) Waiting() bool { return o.waiting.Load() }

// Show gives the database and its graph all that has been received. It returns the assets
// that have changed, and all failures, old ones too. If accept is not nil and refuses
// those, every instance stays as it was. Only the database's owner may call it.
func (o *Overlay) Show(accept func(Failures) bool) (changed []handle.Handle, failures Failures) {
	ids, moves, restarted := o.take()
	if failures = (Failures{}); len(ids) > 0 {
		changed, failures = wiring.DBOf(o.db).Refresh(append(ids, o.failing...))
	}
	g := o.db.Scene()
	for _, id := range slices.SortedFunc(maps.Keys(moves), handle.ID.Compare) {
		if scene, _ := o.db.FindID(id); scene != 0 {
			if restarted[id] {
				wiring.GraphOf(g).Unamend(scene)
			}
			if wiring.GraphOf(g).Amend(scene, moves[id]); !slices.Contains(changed, scene) {
				changed = append(changed, scene)
			}
		}
	}
	if len(ids) == 0 {
		return changed, nil
	}
	o.failing = nil
	maps.DeleteFunc(failures, func(dep asset.Dep, err error) bool {
		chain, ok := errors.AsType[*db.ChainError](err)
		if ok && len(chain.Chain) == 1 && errors.Is(err, db.ErrNotFound) { // a part has left its file, which is no fault
			return true
		}
		o.failing = append(o.failing, dep.ID)
		return false
	})
	g.Reload(func(refused []*scenegraph.SceneError) bool {
		for _, err := range refused {
			if failures[err.Scene] == nil {
				failures[err.Scene] = err
			}
		}
		return accept == nil || accept(failures)
	})
	return changed, failures
}

// take makes what is pending shown. A scene that has lost some moves is restarted, and
// then moves has all that are left to it.
func (o *Overlay) take() (ids []handle.ID, moves map[handle.ID]stock.Locals, restarted map[handle.ID]bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.waiting.Store(false)
	var all stock.Changes
	restarted, unique := map[handle.ID]bool{}, map[handle.ID]bool{}
	for i := range o.layers {
		l := &o.layers[i]
		for id := range l.pending.Assets {
			if unique[id] = true; l.shown.Moves[id] != nil {
				restarted[id] = true
			}
		}
		for id, locals := range l.pending.Moves {
			all.Move(id, locals)
		}
		l.shown.Apply(l.pending.Take())
	}
	moves = map[handle.ID]stock.Locals{}
	for id := range restarted {
		moves[id] = nil
		for i := range o.layers {
			all.Move(id, o.layers[i].shown.Moves[id])
		}
	}
	maps.Copy(moves, all.Moves)
	return slices.SortedFunc(maps.Keys(unique), handle.ID.Compare), moves, restarted
}
