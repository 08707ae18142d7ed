package pakset

import (
	"context"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// LoadOrder returns the assets that the roots reach, as a database asks for them:
// each before its dependencies, and those depth-first. The main asset leads; then
// come the levels, and then the other roots, that nothing refers to.
func LoadOrder(r *pak.Reader, isRoot func(asset.Dep) bool) (order []pak.Entry) {
	referred := map[handle.ID]bool{}
	for e := range r.Entries("") {
		for _, dep := range e.Deps() {
			referred[dep.ID] = true
		}
	}
	var first, levels, loose, rest []pak.Entry
	if main, ok := r.Main(); ok {
		first = append(first, main)
	}
	for e := range r.Entries("") {
		switch {
		case !isRoot(e.Dep()):
		case referred[e.Dep().ID]:
			rest = append(rest, e)
		case IsLevel(e):
			levels = append(levels, e)
		default:
			loose = append(loose, e)
		}
	}
	pending, placed := slices.Concat(first, levels, loose, rest), map[pak.Entry]bool{}
	for slices.Reverse(pending); len(pending) > 0; {
		e := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; placed[e] {
			continue
		}
		placed[e], order = true, append(order, e)
		for _, dep := range slices.Backward(e.Deps()) {
			if needed, found := r.FindID(dep.ID); found {
				pending = append(pending, needed)
			}
		}
	}
	return order
}

// IsLevel reports whether e is a scene that refers to other files, as a model's does not.
func IsLevel(e pak.Entry) bool {
	own, _ := names.Split(e.Dep().Name)
	return e.Type() == asset.SceneType.Name() && slices.ContainsFunc(e.Deps(), func(dep asset.Dep) bool {
		file, _ := names.Split(dep.Name)
		return file != own && !dep.ID.IsZero()
	})
}

// InOrder reports whether the assets' data already lies in their order.
func InOrder(entries []pak.Entry) bool {
	last, seen := int64(0), map[pak.Hash]bool{}
	for _, e := range entries {
		for _, p := range e.Parts() {
			if seen[p.Hash] {
				continue
			}
			if p.Offset < last {
				return false
			}
			last, seen[p.Hash] = p.Offset, true
		}
	}
	return true
}

// Copy adds assets to a pak as they are stored, with one of them in memory at a time.
func Copy(ctx context.Context, w *pak.Writer, entries []pak.Entry) error {
	for _, e := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		encoded, err := unwritten(w, e)
		if err == nil {
			err = w.Add(encoded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unwritten reads no data if the writer has it all.
func unwritten(w *pak.Writer, e pak.Entry) (*pak.Encoded, error) {
	if slices.ContainsFunc(e.Parts(), func(p pak.Part) bool { return !w.Has(p.Hash) }) {
		return e.Encoded()
	}
	head, err := e.Head()
	return &pak.Encoded{Head: *head, Parts: e.Parts(), Stored: make([][]byte, len(e.Parts()))}, err
}
