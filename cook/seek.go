package cook

import (
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders/images"
)

// A reference is a source's need for the asset with some ID.
type reference struct {
	id   handle.ID
	from *source
}

// An idIndex says which of the project's files have an ID.
type idIndex struct {
	files    map[handle.ID][]string // more than one is a clash, which cooking them reports
	unopened []string               // the files whose parts it does not have yet
}

// seek queues the files that hold what has been referred to by UUID alone. What is
// nowhere to be found is left for the link check.
func (b *build) seek() {
	for _, ref := range b.unsought {
		if !b.written[ref.id] && b.byID[ref.id] == nil && !b.inPaks(ref.id) {
			for _, file := range b.filesWith(ref.id) {
				b.want(file, ref.from)
			}
		}
	}
	b.unsought = nil
}

// filesWith looks at the IDs of files first, since those of parts take a load to learn.
func (b *build) filesWith(id handle.ID) []string {
	if b.index == nil {
		b.index = &idIndex{files: map[handle.ID][]string{}, unopened: b.tree.List(b.ctx, ".").Sources}
		for _, file := range b.index.unopened {
			if dep, err := b.tree.Find(file); err == nil {
				b.index.files[dep.ID] = append(b.index.files[dep.ID], file)
			}
		}
	}
	x := b.index
	for ; x.files[id] == nil && len(x.unopened) > 0 && b.ctx.Err() == nil; x.unopened = x.unopened[1:] {
		file := x.unopened[0]
		if loader, _ := b.tree.LoaderFor(file); loader == images.Loader || b.byName[names.FoldPath(file)] != nil {
			continue
		}
		// Nobody has asked for this file, so its faults do not count.
		for _, part := range b.supplier.file(b.ctx, convert.Job{File: file, IDsOnly: true}).IDs {
			if x.files[part] == nil {
				x.files[part] = []string{file}
			}
		}
	}
	return x.files[id]
}
