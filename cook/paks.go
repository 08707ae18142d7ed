package cook

import (
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// A sourcePak is a pak that is cooked again. Source paks overlay each other as
// mounted ones do, and source files overlay them all.
type sourcePak struct {
	*pak.Reader
	file   *os.File // which, unlike a mapping, is safe to close under a worker
	source *source
}

func isPak(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".pak") {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, int64(len(pak.Magic))))
	return string(head) == pak.Magic
}

func (b *build) openPak(path string, size int64) error {
	f, err := os.Open(path)
	if err != nil {
		return tree.About(path, err)
	}
	r, err := pak.NewReader(f, size, path, pak.Options{Limits: b.options.Limits})
	if err != nil {
		f.Close()
		return err
	}
	base, isPatch := r.Base()
	if isPatch && !slices.ContainsFunc(b.paks, func(p sourcePak) bool { return p.Hash() == base.Hash }) {
		f.Close()
		return fmt.Errorf("%s is a patch of %s: name that pak before it", names.Printable(path), names.Printable(base.Name))
	}
	if main, ok := r.Main(); ok && (len(b.paks) == 0 || isPatch) {
		b.main = main.Dep().ID
	} else if !isPatch {
		b.main = handle.ID{}
	}
	b.paks = append(b.paks, sourcePak{r, f, b.newSource(asset.Dep{Name: path}, nil)})
	return nil
}

// closePaks closes the files, which leaves their indexes readable. It may be called again.
func (b *build) closePaks() {
	for _, p := range b.paks {
		p.file.Close()
	}
}

// topPak returns the source of the pak whose copy of an asset counts, or nil.
func (b *build) topPak(id handle.ID) *source {
	for _, p := range slices.Backward(b.paks) {
		if _, ok := p.FindID(id); ok {
			return p.source
		}
		if p.Removes(id) {
			break
		}
	}
	return nil
}

func (b *build) inPaks(id handle.ID) bool { return b.topPak(id) != nil }

// pakEntries yields the assets of the source paks that no later one overlays.
func (b *build) pakEntries() iter.Seq2[*source, pak.Entry] {
	return func(yield func(*source, pak.Entry) bool) {
		for _, p := range b.paks {
			for e := range p.Entries("") {
				if b.topPak(e.Dep().ID) == p.source && !yield(p.source, e) {
					return
				}
			}
		}
	}
}

// followPaks queues the files that hold what the source paks need and lack.
func (b *build) followPaks() {
	if len(b.sources) > len(b.paks) && len(b.paks) > 0 {
		b.main = handle.ID{} // there are other sources too
	}
	for s, e := range b.pakEntries() {
		for _, dep := range e.Deps() {
			if !dep.ID.IsZero() && !b.inPaks(dep.ID) {
				b.follow(dep, s)
			}
		}
	}
}

// schedulePaks queues the assets of the source paks that no source file has replaced.
func (b *build) schedulePaks() {
	settings := convert.Settings{Cooking: b.options.Profile.Cooking}
	for s, e := range b.pakEntries() {
		if file, _ := names.Split(e.Dep().Name); b.byName[names.FoldPath(file)] == nil && !b.written[e.Dep().ID] {
			b.schedule(task{s, e.Dep(), e, settings}, e.Type() == asset.TextureType.Name())
		}
	}
}
