// Package finder finds and reads a project's files by Quarry's rule for names, whatever
// the file system's own rule is. Every path that a source gives passes through it.
package finder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
)

// LongestChain is how deep one load may go through files that name each other, whatever the
// limits say. Each step is a round trip to the build, and every file on the way may repeat the rest.
const LongestChain = 256

// A Finder remembers the folders that it has listed. It is safe for concurrent use.
type Finder struct {
	FS   fs.FS
	Root string // what messages call the root of FS

	folders sync.Map // a folder's path in FS → its *listing
}

// Identify returns the stored name of the file at a root-relative path, and the ID that
// follows from that. If there is no such file, the error is an fs.ErrNotExist.
func (f *Finder) Identify(file string) (asset.Dep, error) {
	actual, err := f.Resolve(file)
	if err != nil {
		return asset.Dep{}, err
	}
	if info, err := fs.Stat(f.FS, actual); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return asset.Dep{}, &missingError{file: file, root: f.Root}
	}
	if _, label := names.Split(actual); label != "" {
		return asset.Dep{}, fmt.Errorf("%s reads as a part of a file: take the '#' out of the folder's name", names.Printable(actual))
	}
	return asset.Named(actual), nil
}

// Read returns the bytes of a file that is within the limits.
func (f *Finder) Read(file string, limits asset.Limits) ([]byte, error) {
	actual, size, err := f.regular(file)
	if err != nil {
		return nil, err
	}
	if err := limits.CheckBytes(size); err != nil {
		return nil, fmt.Errorf("the size of %s: %w", names.Printable(file), err)
	}
	return fs.ReadFile(f.FS, actual)
}

// Head returns up to n of a file's first bytes.
func (f *Finder) Head(file string, n int64) ([]byte, error) {
	actual, _, err := f.regular(file)
	if err != nil {
		return nil, err
	}
	opened, err := f.FS.Open(actual)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return io.ReadAll(io.LimitReader(opened, n))
}

// regular refuses pipes and devices, which could block for ever.
func (f *Finder) regular(file string) (actual string, size int64, err error) {
	if actual, err = f.Resolve(file); err != nil {
		return "", 0, err
	}
	info, err := fs.Stat(f.FS, actual)
	if err != nil {
		return "", 0, err
	}
	if !info.Mode().IsRegular() {
		return "", 0, fmt.Errorf("%s is not a regular file", names.Printable(file))
	}
	return actual, info.Size(), nil
}

// Resolve returns the path in FS of the file whose folded name is that of file.
func (f *Finder) Resolve(file string) (string, error) {
	folded := names.FoldPath(file)
	if !fs.ValidPath(folded) || folded == "." {
		return "", &missingError{file: file, root: f.Root, outside: folded != "."}
	}
	actual := "."
	for step := range strings.SplitSeq(folded, "/") {
		folder := f.list(actual)
		switch found := folder.entries[step]; len(found) {
		case 0:
			return "", &missingError{file: file, root: f.Root, obstacle: folder.err}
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

func (f *Finder) list(folder string) *listing {
	if known, ok := f.folders.Load(folder); ok {
		return known.(*listing)
	}
	entries, err := fs.ReadDir(f.FS, folder)
	l := &listing{entries: make(map[string][]string, len(entries))}
	for _, e := range entries {
		folded := names.FoldPath(e.Name())
		l.entries[folded] = append(l.entries[folded], e.Name())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
		if info, err := fs.Stat(f.FS, folder); err != nil || info.IsDir() {
			l.err = fmt.Errorf("%s: %w", names.Printable(folder), cause.Err)
		}
	}
	f.folders.Store(folder, l)
	return l
}

// Outside returns the error for a path that leads out of a root. It is an fs.ErrNotExist.
func Outside(file, root string) error { return &missingError{file: file, root: root, outside: true} }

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
