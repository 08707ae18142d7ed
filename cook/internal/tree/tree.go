// Package tree reads a project's source tree: its root, the files in it that are
// sources, and the sidecars that give them IDs and settings. It never writes.
package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/home"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// ProjectFile is the name of the file that marks a project's root.
const ProjectFile = finder.ProjectFile

// A Tree is an open source tree. It remembers what it has read, so open a new one
// for each build. It is safe for concurrent use.
type Tree struct {
	*finder.Finder
	Limits asset.Limits
	// A file is offered to the preferred loaders first, so their extensions overrule even the others' Sniffs.
	builtin, preferred loaders.Set

	pins     *Tree // whose sidecars give the IDs
	root     *os.Root
	watch    *watchFS
	formats  sync.Map // a file → its *loaders.Loader
	top      *sidecar // the project file
	sidecars sync.Map // a sidecar's folded name → func() (*sidecar, error)
}

// FindRoot returns the nearest folder at or above a source that has a project file;
// or else the source, if it is a folder; or else the source's folder.
func FindRoot(source string) (string, error) {
	start, err := filepath.Abs(source)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(start); err != nil {
		return "", About(source, err)
	} else if !info.IsDir() {
		start = filepath.Dir(start)
	}
	return cmp.Or(finder.MarkedRoot(start), start), nil
}

// Open opens the tree under a folder, and reads its project file if it has one.
func Open(folder string, builtin, preferred loaders.Set, limits asset.Limits) (*Tree, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(absolute)
	if err != nil {
		return nil, fmt.Errorf("the project root %w", About(folder, err))
	}
	t := &Tree{Limits: limits, builtin: builtin, preferred: preferred, root: root, watch: &watchFS{FS: root.FS()}}
	t.Finder, t.pins = &finder.Finder{FS: t.watch, Root: absolute}, t
	if t.top, err = t.sidecar(ProjectFile, projectSyntax); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close lets go of the root. Later reads fail.
func (t *Tree) Close() { t.root.Close() }

// Find returns a file's stored name, and its ID, which a sidecar may pin.
func (t *Tree) Find(file string) (asset.Dep, error) {
	dep, err := t.Identify(file)
	if err != nil {
		return asset.Dep{}, err
	}
	pinned, err := t.Pinned(dep.Name)
	if err != nil {
		return asset.Dep{}, err
	}
	return asset.Dep{ID: cmp.Or(pinned, dep.ID), Name: dep.Name}, nil
}

// ReadFile returns the bytes of a file that is within the limits.
func (t *Tree) ReadFile(file string) ([]byte, error) { return t.Read(file, t.Limits) }

// Load runs a file's loader.
func (t *Tree) Load(file string) (drafts []*asset.Draft, warnings []error, err error) {
	return (&loaders.Project{Root: t.Root, Limits: t.Limits, Files: t}).Load(file)
}

// LoaderByName returns the loader that a file's extension stands for, or nil.
func (t *Tree) LoaderByName(file string) *loaders.Loader {
	return cmp.Or(t.preferred.For(file, nil), t.builtin.For(file, nil))
}

// LoaderFor returns the loader that claims a file, or nil. A panic in a Sniff is an error.
func (t *Tree) LoaderFor(file string) (loader *loaders.Loader, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a loader crashed on its first bytes: %v", cause)
		}
	}()
	if known, ok := t.formats.Load(file); ok {
		return known.(*loaders.Loader), nil
	}
	head, err := t.Head(file, loaders.SniffLength)
	if err != nil {
		return nil, err
	}
	loader = cmp.Or(t.preferred.For(file, head), t.builtin.For(file, head))
	t.formats.Store(file, loader)
	return loader, nil
}

// Name returns the root-relative name of a path of the OS, which is "." for the root.
func (t *Tree) Name(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	// Where the two are spelled through different links, the real paths decide.
	for _, pair := range [...][2]string{{t.Root, absolute}, {home.Resolve(t.Root), home.Resolve(absolute)}} {
		if relative, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(relative) {
			name := filepath.ToSlash(relative)
			if err := checkSpelling(name); err != nil {
				return "", About(name, err)
			}
			return name, nil
		}
	}
	return "", fmt.Errorf("%s is outside the project root %s: choose a root that holds every source",
		names.Printable(path), names.Printable(t.Root))
}

// About returns an error of the OS as one about the given file, without the name of the call.
func About(file string, err error) error {
	return &loaders.Error{File: file, Err: withoutCall(err)}
}

func withoutCall(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
