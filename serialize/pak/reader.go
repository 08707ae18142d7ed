package pak

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"sort"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/mapped"
	"github.com/quarry/quarry/internal/names"
)

// Options say how a pak is read. The zero value is the default.
type Options struct {
	_ [0]func() // so that it can gain fields which cannot be compared

	// Limits bound the index, and the decoded size of each asset.
	Limits asset.Limits
}

// A Reader is an open pak whose index has been checked. It is safe for
// concurrent use. The index is read into the Go heap, so names, records and
// tables stay valid after Close, and no change to the file can alter them.
type Reader struct {
	name   string
	limits asset.Limits
	source io.ReaderAt
	file   *os.File // if the reader opened it

	header  header
	index   []byte
	types   []storedType
	entries []entry
	byName  []uint32
}

// Open opens the pak at path, and checks its index. Close it when done. A reader copies
// what it reads: it is a database that maps paks.
func Open(path string, o Options) (*Reader, error) {
	f, size, err := mapped.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(f, size, path, o)
	if err != nil {
		f.Close()
		return nil, err
	}
	r.file = f
	return r, nil
}

// NewReader reads a pak of the given size from source, which it never closes.
// Name is what messages call it.
func NewReader(source io.ReaderAt, size int64, name string, o Options) (*Reader, error) {
	r := &Reader{name: name, limits: o.Limits, source: source}
	if err := r.readIndex(size); err != nil {
		return nil, fmt.Errorf("%s: %w", names.Printable(name), err)
	}
	return r, nil
}

// Close closes the file that Open opened, after which no part can be read. Closing again does nothing.
func (r *Reader) Close() error {
	if r.file == nil {
		return nil
	}
	err := r.file.Close()
	r.file = nil
	return err
}

// Name returns the pak's path, or the name that NewReader was given.
func (r *Reader) Name() string { return r.name }

// Size returns the length of the pak in bytes.
func (r *Reader) Size() int64 { return int64(r.header.size) }

// Hash identifies the pak's contents.
func (r *Reader) Hash() Hash { return r.header.hash }

// Len returns the number of assets.
func (r *Reader) Len() int { return len(r.entries) }

// A Base is the pak that a patch was made against.
type Base struct {
	Hash Hash   // what [Reader.Hash] gives for it
	Name string // for messages
}

// Base returns the pak that this one patches, if it is a patch.
func (r *Reader) Base() (Base, bool) {
	return Base{r.header.base, r.header.baseName.Text(r.index)}, r.header.base != Hash{}
}

// Removed returns, in order, the assets that a patch takes from the paks below it.
func (r *Reader) Removed() []handle.ID { return r.header.removed.In(r.index) }

// Removes reports whether id is among them.
func (r *Reader) Removes(id handle.ID) bool {
	_, found := slices.BinarySearchFunc(r.Removed(), id, handle.ID.Compare)
	return found
}

// Main returns the main asset of a pak that was built from one file.
func (r *Reader) Main() (Entry, bool) {
	if r.header.main == 0 {
		return Entry{}, false
	}
	return Entry{r, &r.entries[r.header.main-1]}, true
}

// FindID returns the asset with the given ID.
func (r *Reader) FindID(id handle.ID) (Entry, bool) {
	i, found := sort.Find(len(r.entries), func(i int) int { return id.Compare(r.entries[i].id) })
	if !found {
		return Entry{}, false
	}
	return Entry{r, &r.entries[i]}, true
}

// Find returns the asset with the given name, whose path may be in any case
// and have either kind of slash.
func (r *Reader) Find(name string) (Entry, bool) {
	i, found := r.search(names.Fold(name))
	if !found {
		return Entry{}, false
	}
	return Entry{r, &r.entries[r.byName[i]]}, true
}

func (r *Reader) search(folded string) (int, bool) {
	return slices.BinarySearchFunc(r.byName, folded, func(i uint32, folded string) int {
		return strings.Compare(r.text(r.entries[i].folded), folded)
	})
}

// Entries yields, in order of name, the assets in a folder and those below it.
// The folder "" has them all.
func (r *Reader) Entries(folder string) iter.Seq[Entry] {
	prefix := names.FolderPrefix(folder)
	return func(yield func(Entry) bool) {
		first, _ := r.search(prefix)
		for _, i := range r.byName[first:] {
			if e := &r.entries[i]; !bytes.HasPrefix(e.folded.In(r.index), []byte(prefix)) || !yield(Entry{r, e}) {
				return
			}
		}
	}
}

// Read fills dst, which has the part's Stored length, with its unchecked bytes.
func (r *Reader) Read(dst []byte, p Part) error { return r.readAt(dst, p.Offset) }

func (r *Reader) readAt(dst []byte, offset int64) error {
	if len(dst) == 0 {
		return nil
	}
	switch n, err := r.source.ReadAt(dst, offset); {
	case n == len(dst):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return fmt.Errorf("%w: it has been cut short, before offset %d", ErrCorrupt, offset+int64(len(dst)))
	default:
		return fmt.Errorf("reading at offset %d: %w", offset, err)
	}
}
