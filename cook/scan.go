package cook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/survey"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// An Inventory is what [Scan] finds in a folder.
type Inventory struct {
	Root     string   // as an absolute path
	Sources  []Source // those that a build of the folder starts from
	From     []string // the sources that use was judged from
	Skipped  Skipped
	Warnings []error // links that were not followed
}

// A Source is one file of an [Inventory].
type Source struct {
	Name   string // relative to the root
	ID     handle.ID
	Type   string // of its main asset; "" if it does not load
	Bytes  int64  // of the file
	Unused bool   // no file of From is this one or needs it, directly or through others
}

// Scan lists the sources in a folder, and finds those that a build of the files and
// folders in from would not read. Without any, it goes from the project's .scene files
// or, if there are none, from its models and prefabs. It loads sources in this process, and
// cooks and writes nothing. Of the options, it uses Root, Jobs, Loaders, Limits and Progress.
//
// The error joins those of the sources that do not load. The inventory is then complete
// but for what they need, which may be called unused.
func Scan(ctx context.Context, folder string, from []string, o Options) (Inventory, error) {
	s, err := openSurveyor(folder, o)
	if err != nil {
		return Inventory{}, err
	}
	t := s.Tree
	defer t.Close()
	listing, err := sourcesAt(ctx, t, folder)
	if err != nil {
		return Inventory{}, err
	}
	inventory := Inventory{Root: t.Root, Skipped: Skipped{listing.Dotted, listing.Unknown, listing.Ignored}, Warnings: listing.Warnings}
	for _, root := range from {
		roots, err := sourcesAt(ctx, t, root)
		if err != nil {
			return Inventory{}, err
		}
		inventory.From = append(inventory.From, roots.Sources...)
	}
	project := t.List(ctx, ".").Sources
	files, err := s.All(ctx, slices.Concat(project, listing.Sources, inventory.From))
	if err != nil {
		return Inventory{}, err
	}
	if len(from) == 0 {
		inventory.From = usualRoots(project, files)
	}
	used, failures := survey.Reach(files, inventory.From), listing.Failures
	for _, name := range listing.Sources {
		f := files[names.FoldPath(name)]
		inventory.Sources = append(inventory.Sources, Source{f.Name, f.ID, f.Type, f.Bytes, !used[names.FoldPath(name)]})
		used[names.FoldPath(name)] = true // from here on, whether its failure matters
	}
	for folded, f := range files {
		if f.Err != nil && used[folded] {
			failures = append(failures, f.Err)
		}
	}
	slices.SortFunc(failures, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return inventory, errors.Join(failures...)
}

// openSurveyor opens the project that a source is in. The caller closes its tree.
func openSurveyor(source string, o Options) (s survey.Surveyor, err error) {
	if o.Root == "" {
		if o.Root, err = tree.FindRoot(source); err != nil {
			return s, err
		}
	}
	s.Jobs = cmp.Or(max(o.Jobs, 0), runtime.GOMAXPROCS(0))
	if o.Progress != nil {
		s.Progress = func(done, total int, name string) { o.Progress(Progress{done, total, name}) }
	}
	s.Tree, err = tree.Open(o.Root, builtinLoaders, o.Loaders, o.Limits)
	return s, err
}

// sourcesAt lists a folder, or a single file, by its path in the OS.
func sourcesAt(ctx context.Context, t *tree.Tree, at string) (tree.Listing, error) {
	info, err := os.Stat(at)
	if err != nil {
		return tree.Listing{}, tree.About(at, err)
	}
	name, err := t.Name(at)
	switch {
	case err != nil:
		return tree.Listing{}, err
	case info.IsDir():
		return t.List(ctx, name), nil
	case !t.IsSource(name):
		return tree.Listing{}, tree.About(at, loaders.ErrUnknownFormat)
	}
	return tree.Listing{Sources: []string{name}}, nil
}

func usualRoots(project []string, files map[string]*survey.File) []string {
	var levels, scenes []string
	for _, name := range project {
		if strings.EqualFold(path.Ext(name), ".scene") {
			levels = append(levels, name)
		} else if files[names.FoldPath(name)].Type == asset.SceneType.Name() {
			scenes = append(scenes, name)
		}
	}
	if levels != nil {
		return levels
	}
	return scenes
}
