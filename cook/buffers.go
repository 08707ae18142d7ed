package cook

import (
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders/data"
	"github.com/quarry/quarry/loaders/gltf"
)

// A ".dat" file in a folder is data, unless it is the buffer of a glTF model. So it
// waits until the models have been read. One that is named or referred to does not.
type buffers struct {
	suspects []string
	read     map[string]bool // the files that glTF models have read, by folded name
}

// wantListed queues the sources of a folder, but for those that may be buffers.
func (b *build) wantListed(files []string) {
	hasModel := slices.ContainsFunc(files, func(file string) bool {
		loader, _ := b.tree.LoaderFor(file)
		return loader == gltf.Loader
	})
	for _, file := range files {
		if loader, _ := b.tree.LoaderFor(file); hasModel && loader == data.Loader && strings.EqualFold(path.Ext(file), ".dat") {
			b.buffers.suspects = append(b.buffers.suspects, file)
		} else {
			b.want(file, nil)
		}
	}
}

func (f *buffers) note(s supply) {
	if len(f.suspects) == 0 || s.work.Converter != gltf.Loader.Name {
		return
	}
	if f.read == nil {
		f.read = map[string]bool{}
	}
	for _, input := range s.used {
		if input.Kind == inputs.Content {
			f.read[names.FoldPath(input.File)] = true
		}
	}
}

// wantUnread queues the suspects that no model has read.
func (b *build) wantUnread() {
	for _, file := range b.buffers.suspects {
		if !b.buffers.read[names.FoldPath(file)] {
			b.want(file, nil)
		}
	}
}
