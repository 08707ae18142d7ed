// Package loaders is the frame for importers: each sub-package turns the bytes
// of one source format into drafts, and this one gives them their files.
package loaders

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
)

// A Loader reads one source format. Only Name and Load are required, with Extensions or
// Sniff. It must not change once it is in use, and its functions may run on many goroutines at once.
type Loader struct {
	// Name identifies the loader in messages and in caches, so give yours a name of its own.
	Name string
	// Version rises whenever the same source would give different drafts or
	// warnings. Until it does, builds reuse what the old code made.
	Version int
	// Tool, if set, identifies an outside program that Load runs, such as by its version.
	// A result is reused only while this stays the same. It is asked often, but only of
	// a loader that has claimed a file.
	Tool func() string
	// Extensions lists the format's file endings, in lower case and with the dot.
	Extensions []string
	// Sniff, if set, reports whether a file is surely of this format, from its
	// first SniffLength bytes. It overrules every extension, and must not keep head.
	Sniff func(head []byte) bool
	// Load returns the source's assets. The first is its main asset, named by
	// src.Dep; the others are named by src.Part. They may share src.Data, and are
	// the caller's from then on. They must follow from src alone, since they are cached. Its
	// errors give the place and the cause, and the caller adds the file.
	Load func(src *Source) ([]*asset.Draft, error)
}

// SniffLength is how much of a file is offered to Sniff, if it has that much.
const SniffLength = 512

// A Set is a list of loaders. Where two claim a file, the later one wins.
type Set []*Loader

// For returns the loader for a file, judged by its first bytes and then by its
// extension in any case, or nil.
func (s Set) For(name string, head []byte) *Loader {
	head = head[:min(len(head), SniffLength)]
	for _, l := range slices.Backward(s) {
		if l.Sniff != nil && l.Sniff(head) {
			return l
		}
	}
	extension := strings.ToLower(path.Ext(name))
	for _, l := range slices.Backward(s) {
		if slices.Contains(l.Extensions, extension) {
			return l
		}
	}
	return nil
}

// An Error is a failure or a warning that concerns one source file.
type Error struct {
	File         string // relative to the root, if it is in a project
	Line, Column int    // from 1; 0 if unknown
	Err          error  // the cause
}

// Error returns "file:line:column: cause", without the numbers that are unknown.
func (e *Error) Error() string {
	place := asset.Dep{Name: e.File}.String()
	for _, n := range [...]int{e.Line, e.Column} {
		if n > 0 {
			place += fmt.Sprintf(":%d", n)
		}
	}
	return fmt.Sprintf("%s: %v", place, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
