package cook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/move"
	"github.com/quarry/quarry/cook/internal/reuse"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/names"
)

// MoveOptions adjust [Move]. Of the Options, it uses Root, Cache, Jobs, Loaders, Limits and Progress.
type MoveOptions struct {
	Options
	// DryRun reports what would be done, and does nothing.
	DryRun bool
	// Moved vouches that the new path is what the old one was, where the old one is
	// gone and nothing refers to it.
	Moved bool
}

// A MoveReport says what [Move] did. Its paths are relative to Root.
type MoveReport struct {
	Root      string   // as an absolute path
	Old, New  string   // of the file or folder, spelled as on disk
	Already   bool     // it had been moved by other means
	Pinned    []string // the sidecars that were given an ID
	Rewritten []string // the texts whose references were changed
	Warnings  []error  // what may need a look, such as new settings
}

// Move renames a file or a folder, with its sidecar. It pins the ID of each source that
// moves, and rewrites the references in Quarry's own texts. If to is a folder, or ends
// in a slash, from goes into it. If from is gone and to exists, Move does all the rest.
//
// It never overwrites a file, and refuses a move that would break a path in a model or
// a shader. After any error the tree is as it was. The default root is the nearest
// folder above from that has a quarry.project file; else the one that the cache has
// seen as a build's root; else the working directory.
func Move(ctx context.Context, from, to string, o MoveOptions) (MoveReport, error) {
	request := move.Request{Into: strings.HasSuffix(filepath.ToSlash(to), "/"), Moved: o.Moved}
	if o.Root == "" {
		var err error
		if o.Root, request.Strict, err = rootAbove(ctx, from, cache.Open(o.Cache)); err != nil {
			return MoveReport{}, err
		}
	}
	s, err := openSurveyor(from, o.Options)
	if err != nil {
		return MoveReport{}, err
	}
	defer s.Tree.Close()
	if request.Old, err = s.Tree.Name(from); err == nil {
		request.New, err = s.Tree.Name(to)
	}
	if err != nil {
		return MoveReport{}, fmt.Errorf("%w, with --root", err)
	}
	p, err := move.New(ctx, s, request)
	if err == nil && !o.DryRun {
		err = p.Apply(ctx)
	}
	if err != nil {
		return MoveReport{}, err
	}
	if request.Strict {
		p.Warnings = append(p.Warnings, fmt.Errorf("there is no %s, so IDs and references are those of the root %s",
			tree.ProjectFile, names.Printable(s.Tree.Root)))
	}
	return MoveReport{s.Tree.Root, p.Old, p.New, p.Already, p.Pinned, p.Rewritten, p.Warnings}, nil
}

// rootAbove finds the root for a path, which need not exist. Without a project file, it is a guess.
func rootAbove(ctx context.Context, path string, c *cache.Folder) (root string, guessed bool, err error) {
	folder, err := filepath.Abs(path)
	if err != nil {
		return "", false, err
	}
	if root := finder.MarkedRoot(filepath.Dir(folder)); root != "" {
		return root, false, nil
	}
	var above []string
	for folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		above = append(above, folder)
	}
	built := slices.DeleteFunc(above, func(folder string) bool { return !wasRoot(ctx, c, folder) })
	switch here, _ := os.Getwd(); {
	case len(built) == 1:
		return built[0], true, nil
	case len(built) == 0, slices.Contains(built, here):
		return ".", true, nil
	}
	return "", true, fmt.Errorf("builds have had both %s and %s as their root: give --root, or put an empty %s in the right one",
		names.Printable(built[0]), names.Printable(built[1]), tree.ProjectFile)
}

// wasRoot reports whether the cache remembers a build that had a folder as its root.
func wasRoot(ctx context.Context, c *cache.Folder, folder string) bool {
	t, err := tree.Open(folder, nil, nil, asset.Limits{})
	if err != nil {
		return false
	}
	defer t.Close()
	ledger := reuse.NewLedger(t)
	ledger.Load(ctx, c)
	return len(ledger.Contents()) > 0
}
