package loaders

import (
	"cmp"
	"errors"
	"io/fs"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finder"
)

// A Project is a tree of source files, for running loaders without a build, as in a test.
// It finds files by Quarry's rule for names, whatever the file system's own rule is, and
// reads no sidecars. It remembers the folders that it has listed, so make a new one after
// files come or go. It is safe for concurrent use. Once used, it must not be copied, and
// its FS and Root must not change.
type Project struct {
	FS      fs.FS  // use os.Root's, so that links cannot lead outside
	Root    string // what messages call the root of FS
	Loaders Set
	Limits  asset.Limits // the zero value has the defaults

	// Files, if set, is asked in place of FS and Loaders.
	Files Files

	opening sync.Once
	finder  finder.Finder
}

// Files is all that loading a source can learn of a project. A [Project] is one, and its
// methods state the contract. Another can stand between, to note what is asked or to
// fetch it from elsewhere.
type Files interface {
	Find(file string) (asset.Dep, error)
	LoaderFor(file string) (*Loader, error)
	ReadFile(file string) ([]byte, error)
}

// ErrUnknownFormat is the cause of loading a file that no loader claims.
var ErrUnknownFormat = errors.New("not a format that Quarry reads")

func (p *Project) disk() *finder.Finder {
	p.opening.Do(func() { p.finder.FS, p.finder.Root = p.FS, p.Root })
	return &p.finder
}

// Find returns the stored name and the ID of the file at a root-relative path.
// If there is no such file, or the path leaves the root, the error is an fs.ErrNotExist.
func (p *Project) Find(file string) (asset.Dep, error) {
	if p.Files != nil {
		return p.Files.Find(file)
	}
	return p.disk().Identify(file)
}

// ReadFile returns the bytes of the file at a root-relative path, which are the caller's
// own. It refuses a file that is over the limits, and a pipe or a device.
func (p *Project) ReadFile(file string) ([]byte, error) {
	if p.Files != nil {
		return p.Files.ReadFile(file)
	}
	return p.disk().Read(file, p.Limits)
}

// LoaderFor returns the loader that claims a file, or nil, reading only the file's start.
func (p *Project) LoaderFor(file string) (*Loader, error) {
	if p.Files != nil {
		return p.Files.LoaderFor(file)
	}
	head, err := p.disk().Head(file, SniffLength)
	if err != nil {
		return nil, err
	}
	return p.Loaders.For(file, head), nil
}

// Load runs the right loader on a file, on the caller's goroutine, and returns the drafts
// as that gives them, unchecked. The error and each warning is an [*Error].
func (p *Project) Load(file string) (drafts []*asset.Draft, warnings []error, err error) {
	return p.load(file, nil)
}

func (p *Project) load(file string, outer *Source) (drafts []*asset.Draft, warnings []error, err error) {
	defer func() {
		var placed *Error
		switch {
		case errors.As(err, &placed) && placed.File == "":
			placed.File = file
		case err != nil && (placed == nil || placed.File != file):
			err = &Error{File: file, Err: err}
		}
	}()
	src := &Source{Limits: p.Limits, project: p, outer: outer}
	if src.Dep, err = p.Find(file); err != nil {
		return nil, nil, err
	}
	file = src.Name
	if src.Data, err = p.content(file); err != nil {
		return nil, nil, err
	}
	loader, err := p.LoaderFor(file)
	if err != nil || loader == nil {
		return nil, nil, cmp.Or(err, ErrUnknownFormat)
	}
	drafts, err = loader.Load(src)
	return drafts, src.Warnings, err
}
