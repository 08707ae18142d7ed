package cook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/serialize/sexpr"
)

// gather queues what the caller has named.
func (b *build) gather(paths []string) {
	for _, path := range paths {
		if err := b.gatherPath(path, len(paths) == 1); err != nil {
			b.fail(b.newSource(asset.Dep{Name: path}, nil), err)
		}
	}
	b.followPaks()
	if len(b.sources) == 0 && len(b.failures) == 0 {
		b.fail(nil, &loaders.Error{File: paths[0], Err: errors.New("it holds no file that Quarry reads")})
	}
}

func (b *build) gatherPath(path string, alone bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return tree.About(path, err)
	}
	if info.Mode().IsRegular() && b.checkLink(path) == nil && isPak(path) {
		return b.openPak(path, info.Size())
	}
	name, err := b.tree.Name(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		if s := b.want(name, nil); alone {
			b.main = s.ID
		}
		return nil
	}
	listing := b.tree.List(b.ctx, name)
	b.wantListed(listing.Sources)
	for _, err := range listing.Failures {
		b.fail(nil, err)
	}
	b.warn(listing.Warnings)
	b.report.Skipped.Dotted += listing.Dotted
	b.report.Skipped.Unknown += listing.Unknown
	b.report.Skipped.Ignored += listing.Ignored
	return nil
}

func (b *build) newSource(dep asset.Dep, neededBy *source) *source {
	s := &source{Dep: dep, neededBy: neededBy}
	b.sources = append(b.sources, s)
	return s
}

// want queues a file of the project, unless that has been done.
func (b *build) want(file string, neededBy *source) *source {
	folded := names.FoldPath(file)
	if s := b.byName[folded]; s != nil {
		return s
	}
	s := b.newSource(asset.Named(file), neededBy)
	b.byName[folded] = s
	if err := b.enqueue(s); err != nil {
		if !errors.As(err, new(*sexpr.Error)) && !errors.As(err, new(*loaders.Error)) {
			err = tree.About(s.Name, err)
		}
		b.fail(s, err)
	}
	return s
}

func (b *build) enqueue(s *source) error {
	dep, err := b.tree.Find(s.Name)
	if err != nil {
		return err
	}
	s.Dep = dep
	if other := b.byID[s.ID]; other != nil {
		return fmt.Errorf("it shares the ID %v with %v: take the (id) out of the copy's .meta file", s.ID, other)
	}
	b.byID[s.ID] = s
	loader, err := b.tree.LoaderFor(s.Name)
	if err != nil {
		return err
	}
	settings, err := b.tree.Settings(s.Name, *b.options.Profile)
	if err != nil {
		return err
	}
	b.schedule(task{source: s, asset: s.Dep, settings: settings}, loader == images.Loader)
	return nil
}

// follow queues the file that holds something which a source refers to.
func (b *build) follow(dep asset.Dep, from *source) {
	if file, _ := names.Split(dep.Name); file != "" {
		b.want(file, from)
	} else {
		b.unsought = append(b.unsought, reference{dep.ID, from})
	}
}

// lineage returns the references that lead from what the caller asked for to s.
func (s *source) lineage() (deps []asset.Dep) {
	for ; s != nil; s = s.neededBy {
		deps = append(deps, s.Dep)
	}
	slices.Reverse(deps)
	return deps
}

func chain(deps []asset.Dep) string {
	steps := make([]string, len(deps))
	for i, dep := range deps {
		steps[i] = dep.String()
	}
	return strings.Join(steps, " -> ")
}

// checkLink fails if a path is a link that lies in the project and leads out of it. Whoever
// named the path may not know that.
func (b *build) checkLink(path string) error {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return nil
	}
	if _, outside := b.tree.Name(filepath.Dir(path)); outside != nil {
		return nil
	}
	return finder.CheckWithin(b.tree.Root, path)
}

// protect refuses an output that is, or could be, part of somebody's sources.
func (b *build) protect(out string) error {
	target, err := filepath.EvalSymlinks(out) // which is what would be replaced
	if err != nil {
		return nil
	}
	if err := b.checkLink(out); err != nil {
		return tree.About(out, err)
	}
	info, err := os.Stat(target)
	if err != nil || !info.Mode().IsRegular() || isPak(target) {
		return nil
	}
	if name, err := b.tree.Name(target); err == nil && (info.Size() > 0 || b.byName[names.FoldPath(name)] != nil) {
		return &loaders.Error{File: out, Err: errors.New("the pak would overwrite this file of the project: choose another output")}
	}
	return nil
}
