package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/manifest"
	"github.com/quarry/quarry/loaders"
)

// A Listing is what a folder holds.
type Listing struct {
	Sources []string // in an order that depends only on their names

	// What was skipped. A folder that is skipped whole counts as one.
	Dotted, Unknown, Ignored int

	Warnings []error // links that were not followed
	Failures []error // what could not be read
}

// companions are the endings of files that are no sources, whatever they hold: those
// that say how to cook, those that a model reads, and paks.
var companions = []string{".meta", ".profile", ".bin", ".mtl", ".pak"}

// List finds the sources in a folder and below it.
func (t *Tree) List(ctx context.Context, folder string) (l Listing) {
	_ = fs.WalkDir(t.FS, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			l.Failures = append(l.Failures, About(name, err))
		case name == folder:
		case strings.HasPrefix(entry.Name(), "."):
			l.Dotted++
			return skip(entry)
		case t.top.ignores(name, entry.IsDir()):
			l.Ignored++
			return skip(entry)
		case checkSpelling(name) != nil:
			if entry.IsDir() || t.LoaderByName(name) != nil {
				l.Failures = append(l.Failures, About(name, checkSpelling(name)))
			} else {
				l.Unknown++
			}
			return skip(entry)
		case !entry.IsDir():
			t.listFile(&l, name, entry)
		}
		return ctx.Err()
	})
	return l
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func (t *Tree) listFile(l *Listing, name string, entry fs.DirEntry) {
	if t.isCompanion(name) {
		return
	}
	if !entry.Type().IsRegular() {
		if err := t.checkLink(name); err != nil {
			l.Warnings = append(l.Warnings, &loaders.Error{File: name, Err: fmt.Errorf("skipped: %w", err)})
			return
		}
	}
	if loader, err := t.LoaderFor(name); err == nil && loader == nil {
		l.Unknown++
	} else {
		l.Sources = append(l.Sources, name) // if it cannot be read, converting it says why
	}
}

// IsSource reports whether a file is of a kind that a build of its folder cooks.
func (t *Tree) IsSource(file string) bool {
	loader, _ := t.LoaderFor(file)
	return loader != nil && !t.isCompanion(file)
}

func (t *Tree) isCompanion(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	claimed := slices.ContainsFunc(t.preferred, func(l *loaders.Loader) bool { return slices.Contains(l.Extensions, extension) })
	return strings.EqualFold(path.Base(name), ProjectFile) || path.Base(name) == manifest.FileName ||
		!claimed && slices.Contains(companions, extension)
}

// checkLink returns why a link, or anything else unusual, cannot be read as a file.
func (t *Tree) checkLink(name string) error {
	switch info, err := fs.Stat(t.FS, name); {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it is a link to nothing")
	case err != nil:
		return withoutCall(err)
	case info.IsDir():
		return errors.New("it is a link to a folder")
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	}
	return nil
}
