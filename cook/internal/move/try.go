package move

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/quarry/quarry/cook/internal/survey"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

// try loads the sources that the move could disturb as they will be, and fails unless
// each keeps its ID and finds the same files as before.
func (p *Plan) try(ctx context.Context, before *tree.Tree, after survey.Surveyor, sources []*survey.File, strict bool) error {
	var concerned []*survey.File
	var renamed []string
	disturbed := p.disturbs(sources)
	for _, f := range sources {
		if f.Err != nil && !p.Already {
			if strict && errors.Is(f.Err, fs.ErrNotExist) {
				return fmt.Errorf("%w (so that may not be the root: give --root)", f.Err)
			}
			p.Warnings = append(p.Warnings, fmt.Errorf("%w (so not all its paths were checked)", f.Err))
		}
		if name, moves := p.follow(f.Name); moves || slices.ContainsFunc(f.Needs, disturbed) {
			concerned, renamed = append(concerned, f), append(renamed, name)
		}
	}
	files, err := after.All(ctx, renamed)
	if err != nil {
		return err
	}
	var failures []error
	for i, f := range concerned {
		failures = append(failures, p.compare(f, files[names.FoldPath(renamed[i])]))
	}
	p.warnOfFolders(ctx, before, after.Tree, concerned)
	return errors.Join(failures...)
}

// disturbs returns a test of whether a file moves, or has the file name of one that
// arrives, which a search for it might then find first.
func (p *Plan) disturbs(sources []*survey.File) func(file string) bool {
	arriving := map[string]bool{names.FoldPath(path.Base(p.New)): true}
	for _, f := range sources {
		for _, file := range append(slices.Clip(f.Needs), f.Name) {
			if name, moves := p.follow(file); moves {
				arriving[names.FoldPath(path.Base(name))] = true
			}
		}
	}
	return func(file string) bool {
		_, moves := p.follow(file)
		return moves || arriving[names.FoldPath(path.Base(file))]
	}
}

func (p *Plan) compare(was, now *survey.File) error {
	switch {
	case was.Loader != nil && was.Loader != now.Loader:
		return fmt.Errorf("as %v, %v would no longer be read as %s: keep its extension", now, was, was.Loader.Name)
	case was.Loader != nil && was.ID != now.ID && slices.Contains(p.Pinned, now.Name+".meta"):
		return fmt.Errorf("%v would not keep its ID", was)
	}
	found := map[string]bool{}
	for _, file := range now.Needs {
		found[names.FoldPath(file)] = true
	}
	// A load that fails for want of one file misses the rest too, so those that move are blamed first.
	moving := slices.DeleteFunc(slices.Clone(was.Needs), func(file string) bool {
		_, moves := p.follow(file)
		return !moves
	})
	for _, file := range append(moving, was.Needs...) {
		if name, _ := p.follow(file); found[names.FoldPath(name)] {
			continue
		}
		const cause = "which it finds by a path that Quarry cannot rewrite"
		if !p.Already {
			return fmt.Errorf("%v would lose %s, %s: move a folder that holds both", was, names.Printable(file), cause)
		}
		// It is lost as things are, so refusing would only leave the rest broken too.
		p.Warnings = append(p.Warnings, fmt.Errorf("%v has lost %s, %s: change that path, or undo the move", now, names.Printable(file), cause))
		return nil
	}
	if was.Err == nil && now.Err != nil && !p.Already {
		return fmt.Errorf("%v would no longer load: %w", was, now.Err)
	}
	return nil
}

// warnOfFolders notes the first source that the move would have cooked differently, and
// the first that a build of the project would no longer start from.
func (p *Plan) warnOfFolders(ctx context.Context, before, after *tree.Tree, sources []*survey.File) {
	listed := map[string]bool{}
	for _, name := range after.List(ctx, ".").Sources {
		listed[names.FoldPath(name)] = true
	}
	for _, old := range before.List(ctx, ".").Sources {
		if name, moves := p.follow(old); moves && !listed[names.FoldPath(name)] {
			p.Warnings = append(p.Warnings, fmt.Errorf("%s is skipped when its folder is built, as %s was not", names.Printable(name), names.Printable(old)))
			break
		}
	}
	for _, f := range sources {
		name, _ := p.follow(f.Name)
		was, _ := before.Settings(f.Name, profile.Desktop())
		now, _ := after.Settings(name, profile.Desktop())
		if was.Cooking != now.Cooking || len(was.Parts) != len(now.Parts) || len(was.Remaps) != len(now.Remaps) {
			p.Warnings = append(p.Warnings, fmt.Errorf("%s takes other settings from its new folders' sidecars", names.Printable(name)))
			break
		}
	}
}
