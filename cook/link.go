package cook

import (
	"cmp"
	"fmt"
	"io"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/texts"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/scenetext"
	"github.com/quarry/quarry/serialize/pak"
)

// checkLinksOnce is checkLinks, unless this program has found the same pak sound before.
func (b *build) checkLinksOnce(file io.ReaderAt, size int64, name string) error {
	key := wire.Hash("links", program(), b.supplier.rules, b.header)
	if _, sound := b.supplier.cache.Get(b.ctx, key); sound {
		return nil
	}
	err := b.checkLinks(file, size, name)
	if err == nil && len(b.failures) == 0 && program() != (tree.Stamp{}) {
		b.supplier.cache.Put(b.ctx, key, nil)
	}
	return err
}

// checkLinks has the runtime follow every reference of the new pak and try each of
// its scenes, and records what it finds as failures.
func (b *build) checkLinks(file io.ReaderAt, size int64, name string) error {
	d, err := b.mount(file, size, name)
	if err != nil {
		return err
	}
	defer d.Close()
	faults := d.CheckLinks()
	if len(faults) == 0 {
		return nil
	}
	index, err := pak.NewReader(file, size, name, pak.Options{Limits: b.options.Limits})
	if err != nil {
		return err
	}
	// One mistake spoils every asset above it. Of those reports, the longest says most.
	var blames []*blame
	known, reader := map[string]*blame{}, newFaultReader(b, index)
	for _, fault := range append(faults, reader.absentees()...) {
		switch found := reader.read(fault); {
		case found == nil:
		case known[found.key()] == nil:
			known[found.key()], blames = found, append(blames, found)
		case len(found.chain) > len(known[found.key()].chain):
			known[found.key()].chain = found.chain
		}
	}
	for _, found := range blames {
		b.charge(found)
	}
	return nil
}

// A blame is a fault, traced to the asset whose source has to change.
type blame struct {
	culprit  asset.Dep
	subjects []string // the strings of the culprit's text at which the fault may lie, the best first
	cause    error
	chain    []asset.Dep // the references that lead to the fault
}

func (f *blame) key() string { return f.culprit.String() + ": " + f.cause.Error() }

// charge records a fault as a failure of its culprit.
func (b *build) charge(f *blame) {
	placed := &loaders.Error{File: f.culprit.Name, Err: f.cause}
	if direct := 2; len(f.chain) > direct {
		placed.Err = fmt.Errorf("%w (%s)", f.cause, chain(f.chain))
	}
	if b.isText(f.culprit) {
		placed.File, _ = names.Split(f.culprit.Name)
		placed.Line, placed.Column = b.locate(placed.File, f.subjects)
	}
	if s := b.sourceOf(f.culprit); s != nil {
		s.failed = true
	}
	b.fail(nil, placed)
}

// sourceOf returns the file or the pak that an asset comes from, or nil.
func (b *build) sourceOf(dep asset.Dep) *source { return cmp.Or(b.fileOf(dep), b.topPak(dep.ID)) }

// fileOf returns the source file that an asset comes from, or nil.
func (b *build) fileOf(dep asset.Dep) *source {
	if file, _ := names.Split(dep.Name); file != "" {
		return b.byName[names.FoldPath(file)]
	}
	return b.byID[dep.ID]
}

func (b *build) isText(dep asset.Dep) bool {
	s := b.fileOf(dep)
	if s == nil {
		return false
	}
	loader, _ := b.tree.LoaderFor(s.Name)
	return loader == scenetext.Loader
}

// locate returns the place of the first of the strings that a text has, or zeros.
func (b *build) locate(file string, literals []string) (line, column int) {
	data, _ := b.tree.ReadFile(file)
	for _, literal := range literals {
		if line, column = texts.Locate(data, literal); line > 0 {
			break
		}
	}
	return line, column
}
