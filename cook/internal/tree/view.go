package tree

import (
	"io/fs"

	"github.com/quarry/quarry/internal/finder"
)

// View returns the tree that t would be if fsys were its files. It has t's project
// file, lasts as long as t does, and is not to be closed.
func (t *Tree) View(fsys fs.FS) *Tree {
	v := &Tree{Finder: &finder.Finder{FS: fsys, Root: t.Root}, Limits: t.Limits, builtin: t.builtin, preferred: t.preferred, top: t.top}
	v.pins = v
	return v
}

// Through is View for an fsys that passes on t's own files. It is not asked for sidecars.
func (t *Tree) Through(fsys fs.FS) *Tree {
	v := t.View(fsys)
	v.pins = t
	return v
}
