package db

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/serialize/pak"
)

// savedGame is the name of a save's main asset. Run-time assets that have no name
// are stored as parts of it.
const savedGame = "saved.game"

// Save writes a transform and all below it to a pak at path, whole or not at all.
// Give it the graph's root to save everything. Assets made at run time are stored
// with it; assets from paks, and instances of their scenes, are only referred to.
// Only the owner may call it.
func (d *DB) Save(path string, node handle.Handle) error {
	drafts, err := d.snapshot(node)
	if err != nil {
		return fmt.Errorf("saving %s: %w", names.Printable(path), err)
	}
	return pak.WriteFile(path, pak.LZ4, drafts...)
}

func (d *DB) snapshot(node handle.Handle) ([]*asset.Draft, error) {
	if d.closed {
		return nil, ErrClosed
	}
	scene, err := d.graph.Snapshot(node)
	if err != nil {
		return nil, err
	}
	main, err := scene.Draft()
	if err != nil {
		return nil, err
	}
	drafts, seen := []*asset.Draft{main.As(asset.Named(savedGame))}, map[handle.ID]bool{}
	for i := 0; i < len(drafts); i++ {
		for _, dep := range drafts[i].Deps {
			h, made := d.madeAtRunTime(dep.ID)
			if !made || seen[dep.ID] {
				continue
			}
			draft, err := d.Draft(h)
			if err != nil {
				return nil, err
			}
			if draft.Name == "" {
				draft.Name = names.Join(savedGame, "unnamed/"+dep.ID.String())
			}
			drafts, seen[dep.ID] = append(drafts, draft), true
		}
	}
	return drafts, nil
}

func (d *DB) madeAtRunTime(id handle.ID) (handle.Handle, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if e := d.byID[id]; e != nil && e.runtime() {
		return e.handle, true
	}
	return 0, false
}

// Restore brings back under parent what Save wrote to path, against the paks that
// are mounted now. What those no longer have is left out, and listed in the result.
// A run-time asset that still exists gets its saved content back. A save that is
// damaged or refused changes nothing. Only the owner may call it.
func (d *DB) Restore(path string, parent handle.Handle) (scenegraph.Restored, error) {
	if d.closed {
		return scenegraph.Restored{}, ErrClosed
	}
	main, others, err := d.readSave(path)
	if err != nil {
		return scenegraph.Restored{}, err
	}
	replaced, err := d.currentDrafts(others)
	if err != nil {
		return scenegraph.Restored{}, fmt.Errorf("%s: %w", names.Printable(path), err)
	}
	vanished := d.restoreAssets(others)
	restored, err := d.graph.Restore(parent, main)
	if err != nil {
		d.restoreAssets(replaced)
		return restored, fmt.Errorf("%s: %w", names.Printable(path), err)
	}
	restored.Vanished = append(vanished, restored.Vanished...)
	return restored, nil
}

// currentDrafts returns copies of the run-time assets that restoring these would replace.
func (d *DB) currentDrafts(saved []*asset.Draft) (drafts []*asset.Draft, err error) {
	for _, s := range saved {
		if h, made := d.madeAtRunTime(s.ID); made {
			draft, err := d.Draft(h)
			if err != nil {
				return nil, err
			}
			drafts = append(drafts, draft)
		}
	}
	return drafts, nil
}

func (d *DB) readSave(path string) (main *asset.Draft, others []*asset.Draft, err error) {
	r, err := pak.Open(path, pak.Options{Limits: d.options.Limits})
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	if e, ok := r.Main(); !ok || e.Dep().Name != savedGame {
		return nil, nil, fmt.Errorf("%s is not a saved game: mount it, and spawn its scenes", names.Printable(path))
	}
	for e := range r.Entries("") {
		draft, err := e.Draft()
		if err != nil {
			return nil, nil, err
		}
		if err := d.registry.Check(draft); err != nil {
			return nil, nil, about(e, err)
		}
		switch file, label := names.Split(draft.Name); {
		case file == savedGame && label == "":
			main = draft
		case file == savedGame:
			draft.Name = ""
			fallthrough
		default:
			others = append(others, draft)
		}
	}
	return main, others, nil
}

// restoreAssets makes or replaces a save's run-time assets, dependencies first. One
// whose dependency has vanished is kept, with a gap in that place.
func (d *DB) restoreAssets(drafts []*asset.Draft) (vanished []error) {
	defer d.refit()
	d.mu.Lock()
	defer d.mu.Unlock()
	waiting := map[handle.ID]*asset.Draft{}
	for _, draft := range drafts {
		waiting[draft.ID] = draft
	}
	var restore func(draft *asset.Draft)
	restore = func(draft *asset.Draft) {
		if draft == nil || waiting[draft.ID] == nil {
			return
		}
		delete(waiting, draft.ID)
		for i, dep := range draft.Deps {
			restore(waiting[dep.ID])
			if _, err := d.resolve(dep); err != nil && !dep.ID.IsZero() {
				vanished, draft.Deps[i] = append(vanished, needs(draft.Dep(), err)), asset.Dep{}
			}
		}
		var err error
		if e := d.byID[draft.ID]; e != nil && e.runtime() {
			err = d.replace(e, draft)
		} else {
			_, err = d.create([]*asset.Draft{draft})
		}
		if err != nil {
			vanished = append(vanished, err)
		}
	}
	for _, draft := range drafts {
		restore(draft)
	}
	return vanished
}
