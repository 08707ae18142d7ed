package tree

import (
	"io/fs"

	"github.com/quarry/quarry/loaders"
)

// View returns the tree that t would be if fsys were its files. It has t's project
// file, lasts as long as t does, and is not to be closed.
func (t *Tree) View(fsys fs.FS) *Tree {
	v := &Tree{root: t.root, top: t.top}
	v.Project = &loaders.Project{
		FS: fsys, Root: t.Root, Loaders: t.Loaders, Preferred: t.Preferred, Limits: t.Limits, Pinned: v.pinned,
	}
	return v
}

// IsSource reports whether a file is of a kind that a build of its folder cooks.
func (t *Tree) IsSource(file string) bool {
	loader, _ := t.LoaderFor(file)
	return loader != nil && !t.isCompanion(file)
}

// IsForeignSidecar reports whether a .meta file is another program's, and so passed over.
func IsForeignSidecar(data []byte) bool { return isUnitys(data) }
