// Package pakset works on the indexes of finished paks: it overlays them, compares
// them, traces their references, and copies their assets in load order.
package pakset

import (
	"fmt"
	"iter"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
)

// A Stack is some paks as they are mounted, the lowest first.
type Stack []*pak.Reader

// Open opens paks, for the caller to close. It does not check that patches have their bases.
func Open(paths []string, o pak.Options) (s Stack, err error) {
	for _, path := range paths {
		r, err := pak.Open(path, o)
		if err != nil {
			s.Close()
			return nil, err
		}
		s = append(s, r)
	}
	return s, nil
}

// Close closes the paks, which leaves their indexes readable.
func (s Stack) Close() {
	for _, r := range s {
		r.Close()
	}
}

// Under returns top over those of the paks that it patches, directly or through other
// patches. If one is missing, the error names it and the patch.
func (s Stack) Under(top *pak.Reader) (Stack, error) {
	chain := Stack{top}
	for base, isPatch := top.Base(); isPatch; base, isPatch = chain[0].Base() {
		i := slices.IndexFunc(s, func(r *pak.Reader) bool { return r.Hash() == base.Hash && !slices.Contains(chain, r) })
		if i < 0 {
			return nil, fmt.Errorf("%s is a patch, and needs the very build of %s that it was made against",
				names.Printable(chain[0].Name()), names.Printable(base.Name))
		}
		chain = slices.Insert(chain, 0, s[i])
	}
	return chain, nil
}

// Find returns the copy of an asset that counts.
func (s Stack) Find(id handle.ID) (pak.Entry, bool) {
	for _, r := range slices.Backward(s) {
		if e, found := r.FindID(id); found || r.Removes(id) {
			return e, found
		}
	}
	return pak.Entry{}, false
}

// Entries yields the assets that no higher pak replaces or removes.
func (s Stack) Entries() iter.Seq[pak.Entry] {
	return func(yield func(pak.Entry) bool) {
		for _, r := range s {
			for e := range r.Entries("") {
				if top, _ := s.Find(e.Dep().ID); top == e && !yield(e) {
					return
				}
			}
		}
	}
}

// Main returns the ID of the main asset of the highest pak that has one, or zero.
func (s Stack) Main() handle.ID {
	for _, r := range slices.Backward(s) {
		if main, ok := r.Main(); ok {
			return main.Dep().ID
		}
	}
	return handle.ID{}
}
