package loaders

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/names"
)

// A Source is one file being loaded, and the loader's only way to other files.
// It lasts until Load returns, and is not safe for concurrent use.
type Source struct {
	asset.Dep              // the file's name and ID, and through Part those of its parts
	Data      []byte       // the whole file; the loader's own
	Limits    asset.Limits // to check before allocating

	// Warnings collects what Warnf reports, each as an *Error.
	Warnings []error

	warned  map[string]bool
	project *Project
	outer   *Source // the source whose loader asked for this one
}

// Warnf reports something that was left out or mended, without failing the load.
// A warning that has been given already is dropped.
func (s *Source) Warnf(format string, args ...any) {
	warning := &Error{File: s.Name, Err: fmt.Errorf(format, args...)}
	if s.warned == nil {
		s.warned = map[string]bool{}
	}
	if text := warning.Err.Error(); !s.warned[text] {
		s.warned[text], s.Warnings = true, append(s.Warnings, warning)
	}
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

// ReadFile returns the bytes of a side file that Locate or Refer has found, which are the
// loader's own. A change to that file then has the source converted again.
func (s *Source) ReadFile(file asset.Dep) ([]byte, error) { return s.project.content(file.Name) }

// content is ReadFile for a loader, which must not take a placeholder for the real file.
func (p *Project) content(file string) ([]byte, error) {
	data, err := p.ReadFile(file)
	if isLFSPointer(data) {
		return nil, fmt.Errorf("%s is only a Git LFS pointer: run git lfs pull", names.Printable(file))
	}
	return data, err
}

func isLFSPointer(data []byte) bool {
	const longest = 1024
	return len(data) < longest && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/"))
}

// Draft loads the asset that Refer has found, as its own loader gives it, for a
// source that builds on the contents of another.
func (s *Source) Draft(dep asset.Dep) (*asset.Draft, error) {
	file, _ := names.Split(dep.Name)
	if file == "" {
		return nil, fmt.Errorf("%v: the contents are needed here, so refer to it by name", dep)
	}
	if err := s.checkChain(file); err != nil {
		return nil, err
	}
	drafts, warnings, err := s.project.load(file, s)
	if err != nil {
		return nil, err
	}
	for _, d := range drafts {
		if d.ID == dep.ID {
			return d, nil
		}
	}
	absent := fmt.Sprintf("%s has no part %v", names.Printable(file), dep)
	if len(warnings) > 0 { // such as a missing material library
		absent += ", perhaps because of this: " + warnings[0].Error()
	}
	return nil, errors.New(absent)
}

// checkChain fails if loading another file from this one would never end, or nest too deep.
func (s *Source) checkChain(file string) error {
	var depth int64 = 1
	for outer := s; outer != nil; outer, depth = outer.outer, depth+1 {
		if outer.Name != file {
			continue
		}
		chain := []string{names.Printable(file)}
		for inner := s; inner != outer.outer; inner = inner.outer {
			chain = append(chain, inner.String())
		}
		slices.Reverse(chain)
		return fmt.Errorf("a file builds on itself: %s", strings.Join(chain, " -> "))
	}
	if depth > finder.LongestChain {
		return fmt.Errorf("files build on each other more than %d deep", finder.LongestChain)
	}
	return s.Limits.CheckDepth(depth)
}
