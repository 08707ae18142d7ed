package cook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/pakset"
	"github.com/quarry/quarry/serialize/pak"
)

// errArranged has the pak that is in cooking order thrown away, since its copy is in place.
var errArranged = errors.New("the pak has been arranged")

// deliver cooks a pak and puts it at out. If that pak has too much, or has it in the
// wrong order, a copy of what is wanted goes there instead.
func (b *build) deliver(out string, sources []string) error {
	base, err := b.openBase(out)
	if err != nil {
		return err
	}
	err = atomicfile.Update(out, func(f *os.File) error {
		if err := b.write(f, out); err != nil {
			return err
		}
		whole, err := pak.NewReader(f, b.report.Bytes, out, pak.Options{Limits: b.options.Limits})
		if err != nil {
			return err
		}
		order := pakset.LoadOrder(whole, b.askedFor)
		if base == nil && len(order) == whole.Len() && (isKit(sources, order) || pakset.InOrder(order)) {
			return nil
		}
		return b.arrange(out, order, base)
	})
	if errors.Is(err, errArranged) {
		return nil
	}
	return err
}

// askedFor reports whether an asset is of a source that the caller named, or of a named folder.
func (b *build) askedFor(dep asset.Dep) bool {
	s := b.fileOf(dep)
	return s == nil || s.neededBy == nil || b.inPaks(dep.ID)
}

// isKit reports whether the sources are folders that hold no level. Nothing then says
// what is loaded with what, and each file's data lies together as it is.
func isKit(sources []string, assets []pak.Entry) bool {
	return !slices.ContainsFunc(assets, pakset.IsLevel) && !slices.ContainsFunc(sources, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
}

// arrange writes the assets to out or, given a base, how they differ from that.
func (b *build) arrange(out string, assets []pak.Entry, base pakset.Stack) error {
	err := atomicfile.Update(out, func(f *os.File) error {
		w := pak.NewWriter(f)
		w.SetMain(b.main)
		if base != nil {
			var removed []handle.ID
			assets, removed = pakset.Patch(base, assets, b.main)
			top := base[len(base)-1]
			w.SetBase(pak.Base{Hash: top.Hash(), Name: filepath.Base(top.Name())}, removed)
			b.report.Removed = len(removed)
		}
		if err := pakset.Copy(b.ctx, w, assets); err != nil {
			return err
		}
		if err := w.Close(); err != nil {
			return err
		}
		info, err := f.Stat()
		if err == nil {
			b.report.Assets, b.report.Bytes, b.header = len(assets), info.Size(), headerOf(f)
		}
		return err
	})
	if err != nil {
		return err
	}
	return errArranged
}

// openBase returns the indexes of the paks to patch, or nil if the build is no patch.
func (b *build) openBase(out string) (pakset.Stack, error) {
	paks, err := pakset.Open(b.options.PatchOf, pak.Options{Limits: b.options.Limits})
	if err != nil || paks == nil {
		return nil, err
	}
	paks.Close()
	top := paks[len(paks)-1]
	base, err := paks.Under(top)
	if err != nil {
		return nil, fmt.Errorf("%w: give that pak to --patch-of first", err)
	}
	target, _ := os.Stat(out)
	for _, r := range paks {
		if info, err := os.Stat(r.Name()); err == nil && os.SameFile(info, target) {
			return nil, fmt.Errorf("%s: the patch would overwrite its own base: choose another output", names.Printable(out))
		}
		if !slices.Contains(base, r) {
			return nil, fmt.Errorf("%s is not a patch of %s: give one base, and then its patches in order",
				names.Printable(top.Name()), names.Printable(r.Name()))
		}
	}
	return base, nil
}
