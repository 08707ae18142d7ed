package loaders

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A Project is a tree of source files. It finds them by Quarry's rule for names,
// whatever the file system's own rule is. It remembers the folders that it has
// listed, so make a new one for each build. It is safe for concurrent use.
type Project struct {
	FS      fs.FS  // use os.Root's, so that links cannot lead outside
	Root    string // what messages call the root of FS
	Loaders Set
	Limits  asset.Limits

	// Preferred are asked before Loaders, so that their extensions overrule even its Sniffs.
	Preferred Set

	// Pinned, if set, returns the ID that a file's sidecar gives it, or the zero ID.
	Pinned func(p *Project, file string) (handle.ID, error)

	// Files, if set, is asked in place of FS, Loaders, Preferred and Pinned.
	Files Files

	folders sync.Map // a folder's path in FS → its *listing
}

// Files is all that loading a source can learn of a project. A [Project] is one; another
// can stand between, to note what is asked or to fetch it from elsewhere.
type Files interface {
	Find(file string) (asset.Dep, error)
	LoaderFor(file string) (*Loader, error)
	ReadFile(file string) ([]byte, error)
}

// ErrUnknownFormat is the cause of loading a file that no loader claims.
var ErrUnknownFormat = errors.New("not a format that Quarry reads")

// Find returns the stored name and the ID of the file at a root-relative path.
// If there is no such file, the error is an fs.ErrNotExist.
func (p *Project) Find(file string) (asset.Dep, error) {
	if p.Files != nil {
		return p.Files.Find(file)
	}
	actual, err := p.Resolve(file)
	if err != nil {
		return asset.Dep{}, err
	}
	if info, err := fs.Stat(p.FS, actual); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return asset.Dep{}, &missingError{file: file, root: p.Root}
	}
	if _, label := names.Split(actual); label != "" {
		return asset.Dep{}, fmt.Errorf("%s reads as a part of a file: take the '#' out of the folder's name", names.Printable(actual))
	}
	dep := asset.Named(actual)
	if p.Pinned != nil {
		id, err := p.Pinned(p, dep.Name)
		if err != nil {
			return asset.Dep{}, err
		}
		if !id.IsZero() {
			dep.ID = id
		}
	}
	return dep, nil
}

// ReadFile returns the bytes of the file at a root-relative path.
func (p *Project) ReadFile(file string) ([]byte, error) {
	if p.Files != nil {
		return p.Files.ReadFile(file)
	}
	actual, err := p.Resolve(file)
	if err != nil {
		return nil, err
	}
	info, err := fs.Stat(p.FS, actual)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", names.Printable(file))
	}
	if err := p.Limits.CheckBytes(info.Size()); err != nil {
		return nil, fmt.Errorf("the size of %s: %w", names.Printable(file), err)
	}
	return fs.ReadFile(p.FS, actual)
}

// LoaderFor returns the loader that claims a file, or nil, reading only the file's start.
func (p *Project) LoaderFor(file string) (*Loader, error) {
	if p.Files != nil {
		return p.Files.LoaderFor(file)
	}
	actual, err := p.Resolve(file)
	if err != nil {
		return nil, err
	}
	f, err := p.FS.Open(actual)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, SniffLength))
	return cmp.Or(p.Preferred.For(file, head), p.Loaders.For(file, head)), err
}

// Load runs the right loader on a file. The error and each warning is an *Error.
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

// Resolve returns the path in FS of the file whose folded name is that of file.
func (p *Project) Resolve(file string) (string, error) {
	folded := names.FoldPath(file)
	if !fs.ValidPath(folded) || folded == "." {
		return "", &missingError{file: file, root: p.Root, outside: folded != "."}
	}
	actual := "."
	for step := range strings.SplitSeq(folded, "/") {
		folder := p.list(actual)
		switch found := folder.entries[step]; len(found) {
		case 0:
			return "", &missingError{file: file, root: p.Root, obstacle: folder.err}
		case 1:
			actual = path.Join(actual, found[0])
		default:
			return "", fmt.Errorf("%s and %s differ only in case or in how their accents are encoded: rename one",
				names.Printable(path.Join(actual, found[0])), names.Printable(path.Join(actual, found[1])))
		}
	}
	return actual, nil
}

// A listing is what a folder holds. A file, or what does not exist, holds nothing.
type listing struct {
	entries map[string][]string // by folded name
	err     error               // why there may be more
}

func (p *Project) list(folder string) *listing {
	if known, ok := p.folders.Load(folder); ok {
		return known.(*listing)
	}
	entries, err := fs.ReadDir(p.FS, folder)
	l := &listing{entries: make(map[string][]string, len(entries))}
	for _, e := range entries {
		folded := names.FoldPath(e.Name())
		l.entries[folded] = append(l.entries[folded], e.Name())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
		if info, err := fs.Stat(p.FS, folder); err != nil || info.IsDir() {
			l.err = &Error{File: folder, Err: cause.Err}
		}
	}
	p.folders.Store(folder, l)
	return l
}

type missingError struct {
	file, root string
	outside    bool
	obstacle   error // why a folder on the way could not be listed
}

func (e *missingError) Error() string {
	file, root := names.Printable(e.file), names.Printable(e.root)
	if e.obstacle != nil {
		return fmt.Sprintf("%s cannot be reached: %v", file, e.obstacle)
	}
	if e.outside {
		return fmt.Sprintf("%s is outside the project root %s: move it beside the file that needs it, or choose a wider root", file, root)
	}
	return fmt.Sprintf("%s does not exist under the project root %s", file, root)
}

func (e *missingError) Is(target error) bool { return target == fs.ErrNotExist }
