// Package document holds the editable forms of source files, and the changes to them.
// It knows nothing of a database.
package document

import (
	"bytes"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/wiring"
)

// Files are the contents of a document on a disk: its own file, and then any side file that it writes.
type Files []wiring.SourceFile

// ByPath returns the contents, none of which is nil.
func (f Files) ByPath() map[string][]byte {
	contents := map[string][]byte{}
	for _, file := range f {
		if contents[file.Path] = file.Data; file.Data == nil {
			contents[file.Path] = []byte{}
		}
	}
	return contents
}

// Equal reports whether two versions have the same bytes.
func (f Files) Equal(other Files) bool {
	return slices.EqualFunc(f, other, func(a, b wiring.SourceFile) bool { return a.Path == b.Path && bytes.Equal(a.Data, b.Data) })
}

// A Project is what a document needs of the other files.
type Project interface {
	// Read loads the first of some files, with those contents, and also returns all that it has read.
	Read(Files) (drafts []*asset.Draft, read []wiring.SourceFile, err error)
	// TypeOf returns the name of an asset's type, or "".
	TypeOf(asset.Dep) string
}

// A Document is a file as it is being edited.
type Document interface {
	// Base returns what it is compared with: the files as they were read, or last saved.
	Base() Base
	// Divergent reports whether it differs from that, and Unsaved returns how.
	Divergent() bool
	Unsaved() Change

	// End returns what has been done to it since End was last called.
	End() Change
	// Apply makes a change that starts from the present state. End does not return it.
	Apply(Change)
	// Replay is Apply for changes that have been read from a disk. After an error, which says
	// why they do not fit, the document must not be used.
	Replay([]Change) error
	// Join returns one change for two, of which the second led to the present state.
	Join(first, second Change) Change

	// Sketch returns files that mean what it does, and Final the same for people to read.
	Sketch() (Files, error)
	Final() (Files, error)
	// Saved makes what Final returned its base.
	Saved(Files)
	// Rename gives its own file another path.
	Rename(path string)
}

// A Base is all that a document can be made again from.
type Base struct {
	Files     Files
	IsScene   bool
	Overrides []asset.Key // the keys that a scene's overrides go by, in the order of its text
}

// Open returns a document that is not divergent.
func Open(base Base, project Project) (Document, error) {
	if base.IsScene {
		return openScene(base, project)
	}
	return &File{saved: base.Files[0], data: base.Files[0].Data, before: base.Files[0].Data, project: project}, nil
}

// A Change has the parts of a document that differ between two states, before and after. It is read-only.
type Change struct {
	Records []RecordChange // of a scene
	Splices []Splice       // of a file, in order
}

// Empty reports whether the two states are the same.
func (c Change) Empty() bool { return len(c.Records)+len(c.Splices) == 0 }

// Inverse returns the change that undoes c.
func (c Change) Inverse() (inverse Change) {
	for _, r := range c.Records {
		inverse.Records = append(inverse.Records, RecordChange{r.Key, r.After, r.Before})
	}
	for _, s := range c.Splices {
		inverse.Splices = append(inverse.Splices, Splice{s.Offset, s.After, s.Before})
	}
	return inverse
}

// Size returns roughly how many bytes of memory c keeps.
func (c Change) Size() int64 {
	size := cap(c.Records)*raw.Size[RecordChange]() + cap(c.Splices)*raw.Size[Splice]()
	for _, r := range c.Records {
		size += r.Before.size() + r.After.size()
	}
	for _, s := range c.Splices {
		size += cap(s.Before) + cap(s.After)
	}
	return int64(size)
}
