package loaders

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A Source is one file being loaded, and the loader's only way to other files.
// It is not safe for concurrent use.
type Source struct {
	asset.Dep // the file's name and ID, and through Part those of its parts
	Data      []byte
	Limits    asset.Limits

	// Warnings collects what Warnf reports, each as an *Error.
	Warnings []error

	project *Project
	outer   *Source // the source whose loader asked for this one
}

// Warnf reports something that was left out or mended, without failing the load.
func (s *Source) Warnf(format string, args ...any) {
	warning := &Error{File: s.Name, Err: fmt.Errorf(format, args...)}
	if !slices.ContainsFunc(s.Warnings, func(w error) bool { return w.Error() == warning.Error() }) {
		s.Warnings = append(s.Warnings, warning)
	}
}

// Locate finds the file that the source calls written: a path relative to the
// source's folder, with either kind of slash and in any case. One that is absolute,
// leaves the root or does not exist is sought by its file name beside the source.
// Making the result a dependency of a draft is enough to have that file cooked too.
// If there is no such file, the error is an fs.ErrNotExist.
func (s *Source) Locate(written string) (asset.Dep, error) {
	return s.LocateFrom(s.Name, written)
}

// LocateFrom is Locate for a path that stands in the side file from.
func (s *Source) LocateFrom(from, written string) (asset.Dep, error) {
	folder, relative := path.Dir(from), names.Clean(written)
	joined := path.Join(folder, relative)
	outside := isAbsolute(relative) || !fs.ValidPath(joined)
	if !outside {
		if dep, err := s.project.Find(joined); !errors.Is(err, fs.ErrNotExist) {
			return dep, err
		}
	}
	if dep, err := s.project.Find(path.Join(folder, path.Base(relative))); !errors.Is(err, fs.ErrNotExist) {
		return dep, err
	}
	return asset.Dep{}, &missingError{written, s.project.Root, outside}
}

func isAbsolute(file string) bool {
	const afterDrive = 1
	return strings.HasPrefix(file, "/") || strings.Index(file, ":") == afterDrive
}

// Refer resolves a reference in Quarry's own text: a root-relative name, with
// or without a label, or a UUID. It checks that the file exists, but not the part.
func (s *Source) Refer(reference string) (asset.Dep, error) {
	if id, err := handle.ParseID(reference); err == nil {
		return asset.Dep{ID: id}, nil
	}
	file, label := names.Split(reference)
	dep, err := s.project.Find(file)
	if err != nil || label == "" {
		return dep, err
	}
	return dep.Part(label), nil
}

// ReadFile returns the bytes of a side file that Locate or Refer has found.
func (s *Source) ReadFile(file asset.Dep) ([]byte, error) { return s.project.ReadFile(file.Name) }

// Draft loads the asset that Refer has found, as its own loader gives it, for a
// source that builds on the contents of another.
func (s *Source) Draft(dep asset.Dep) (*asset.Draft, error) {
	file, _ := names.Split(dep.Name)
	if file == "" {
		return nil, fmt.Errorf("%v: the contents are needed here, so refer to it by name", dep)
	}
	chain := names.Printable(file)
	for outer := s; outer != nil; outer = outer.outer {
		chain = outer.String() + " -> " + chain
		if outer.Name == file {
			return nil, fmt.Errorf("a file builds on itself: %s", chain)
		}
	}
	drafts, _, err := s.project.load(file, s)
	if err != nil {
		return nil, err
	}
	for _, d := range drafts {
		if d.ID == dep.ID {
			return d, nil
		}
	}
	return nil, fmt.Errorf("%s has no part %v", names.Printable(file), dep)
}
