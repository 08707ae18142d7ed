package pak

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
)

// A Writer writes one pak. It holds the index in memory, and no bulk data. The
// same calls in the same order give the same bytes.
type Writer struct {
	file   io.WriterAt
	out    *bufio.Writer
	offset int64

	header  header
	main    handle.ID
	index   []byte
	types   []storedType
	entries []entry
	removed []handle.ID

	texts  map[string]asset.Text
	parts  map[Hash]Part
	byID   map[handle.ID]int
	byName map[string]int
	byType map[storedType]uint32
}

// NewWriter starts a pak at the beginning of file.
func NewWriter(file io.WriterAt) *Writer {
	return &Writer{
		file: file, out: bufio.NewWriterSize(io.NewOffsetWriter(file, headerSize), 1<<15), offset: headerSize,
		texts: map[string]asset.Text{}, parts: map[Hash]Part{}, byID: map[handle.ID]int{}, byName: map[string]int{},
		byType: map[storedType]uint32{},
	}
}

// Create writes a pak to a temporary file, syncs it and renames it to path. If
// fill or anything else fails, whatever is at path stays as it was.
func Create(path string, fill func(*Writer) error) error {
	return atomicfile.Write(path, func(f *os.File) error {
		w := NewWriter(f)
		if err := fill(w); err != nil {
			return err
		}
		return w.Close()
	})
}

// WriteFile is [Create] for drafts that are all at hand. The first is the main asset.
func WriteFile(path string, codec Codec, drafts ...*asset.Draft) error {
	return Create(path, func(w *Writer) error {
		for i, d := range drafts {
			if i == 0 {
				w.SetMain(d.Dep().ID)
			}
			if err := w.Add(Encode(d, codec)); err != nil {
				return err
			}
		}
		return nil
	})
}

// SetMain names the asset that tools use when they are given none.
func (w *Writer) SetMain(id handle.ID) { w.main = id }

// SetBase makes the pak a patch, which can be mounted only over base, and which
// hides the removed assets of that.
func (w *Writer) SetBase(base Base, removed []handle.ID) {
	w.header.base, w.header.baseName = base.Hash, w.text(base.Name)
	w.removed = slices.Compact(slices.SortedFunc(slices.Values(removed), handle.ID.Compare))
}

// Add stores an asset. Adding the same one again does nothing; another with its
// ID or its name is an error. A part that is stored already needs no Stored bytes.
func (w *Writer) Add(e *Encoded) error {
	d := &e.Head
	hash, err := e.Hash()
	if err != nil {
		return fmt.Errorf("%v: %w", d.Dep(), err)
	}
	if d.Name == "" || d.Type == "" {
		return fmt.Errorf("%v: an asset in a pak needs a name and a type", d.Dep())
	}
	if len(d.Type) > longestType {
		return fmt.Errorf("%v: the name of a type may have at most %d bytes", d.Dep(), longestType)
	}
	folded := names.Fold(d.Name)
	if again, err := w.clash(d.Dep(), folded, hash); again || err != nil {
		return err
	}
	parts := make([]Part, len(e.Parts))
	for i, p := range e.Parts {
		if !w.Has(p.Hash) && int64(len(e.Stored[i])) != p.Stored {
			return fmt.Errorf("%v: a part has %d of its %d bytes", d.Dep(), len(e.Stored[i]), p.Stored)
		}
		if parts[i], err = w.store(p, e.Stored[i]); err != nil {
			return err
		}
	}
	deps := make([]dependency, len(d.Deps))
	for i, dep := range d.Deps {
		deps[i] = dependency{dep.ID, w.text(dep.Name)}
	}
	props, _ := d.Props.MarshalBinary() // Hash has vetted them
	w.byID[d.Dep().ID], w.byName[folded] = len(w.entries), len(w.entries)
	w.entries = append(w.entries, entry{
		id: d.Dep().ID, hash: hash, name: w.text(d.Name), folded: w.text(folded), typ: w.typeOf(d),
		record: asset.Append(&w.index, unlinked(d.Record)), tables: asset.Append(&w.index, d.Tables),
		props: asset.Append(&w.index, props), deps: asset.Append(&w.index, deps), parts: asset.Append(&w.index, parts),
	})
	return nil
}

// clash reports whether this very asset has been added, or fails if another has its ID or name.
func (w *Writer) clash(dep asset.Dep, folded string, hash Hash) (again bool, err error) {
	sameID, idTaken := w.byID[dep.ID]
	sameName, nameTaken := w.byName[folded]
	nameOf := func(i int) string { return names.Printable(w.entries[i].name.Text(w.index)) }
	switch {
	case idTaken && nameTaken && sameID == sameName && w.entries[sameID].hash == hash:
		return true, nil
	case nameTaken:
		return false, fmt.Errorf("%s and %v are different assets with the same name: rename one", nameOf(sameName), dep)
	case idTaken:
		return false, fmt.Errorf("%s and %v share the ID %v: give one a new ID in its .meta file", nameOf(sameID), dep, dep.ID)
	}
	return false, nil
}

// Has reports whether data with the given hash is stored already.
func (w *Writer) Has(part Hash) bool {
	_, stored := w.parts[part]
	return stored
}

func (w *Writer) store(p Part, stored []byte) (Part, error) {
	if known, ok := w.parts[p.Hash]; ok {
		return known, nil
	}
	align := int64(partAlign)
	if p.Codec == Raw && p.Stored >= pageAlignAbove {
		align = pageAlign
	}
	var err error
	p.Offset, err = w.write(stored, align)
	w.parts[p.Hash] = p
	return p, err
}

// write pads the file to align, appends data, and returns where that starts.
func (w *Writer) write(data []byte, align int64) (int64, error) {
	var zeros [pageAlign]byte
	start := raw.Align(w.offset, align)
	_, _ = w.out.Write(zeros[:start-w.offset]) // an error sticks, and the next call returns it
	_, err := w.out.Write(data)
	w.offset = start + int64(len(data))
	return start, err
}

func (w *Writer) text(s string) asset.Text {
	if _, known := w.texts[s]; !known {
		w.texts[s] = asset.AppendText(&w.index, s)
	}
	return w.texts[s]
}

func (w *Writer) typeOf(d *asset.Draft) uint32 {
	t := storedType{w.text(d.Type), d.Version, uint32(len(d.Record))}
	if _, known := w.byType[t]; !known {
		w.byType[t], w.types = uint32(len(w.types)), append(w.types, t)
	}
	return w.byType[t]
}

// Close writes the index and the header. It does not close the file.
func (w *Writer) Close() error {
	h := &w.header
	slices.SortFunc(w.entries, func(a, b entry) int { return a.id.Compare(b.id) })
	byName := make([]uint32, len(w.entries))
	for i := range w.entries {
		if byName[i] = uint32(i); w.entries[i].id == w.main {
			h.main = uint32(i + 1)
		}
	}
	slices.SortFunc(byName, func(a, b uint32) int {
		return bytes.Compare(w.entries[a].folded.In(w.index), w.entries[b].folded.In(w.index))
	})
	h.types, h.entries = asset.Append(&w.index, w.types), asset.Append(&w.index, w.entries)
	h.byName, h.removed = asset.Append(&w.index, byName), asset.Append(&w.index, w.removed)
	if int64(len(w.index)) > math.MaxUint32 {
		return errors.New("the pak's index is over 4 GiB: split the project into several paks")
	}
	start, _ := w.write(w.index, partAlign)
	if err := w.out.Flush(); err != nil {
		return err
	}
	copy(h.magic[:], Magic)
	h.version, h.size, h.indexOffset = FormatVersion, uint64(start)+uint64(len(w.index)), uint64(start)
	h.hash, h.indexCRC = hashContents(h, w.index), crc32.ChecksumIEEE(w.index)
	h.crc = h.checksum()
	_, err := w.file.WriteAt(raw.Of(h), 0)
	return err
}

func (h *header) checksum() uint32 { return crc32.ChecksumIEEE(raw.Of(h)[:headerSize-crc32.Size]) }

// hashContents identifies what a pak holds, however it is laid out and compressed.
func hashContents(h *header, index []byte) Hash {
	fields := [][]byte{raw.Bytes(h.removed.In(index))}
	entries := h.entries.In(index)
	for i := range entries {
		e := &entries[i]
		fields = append(fields, e.id[:], e.name.In(index), e.hash[:])
	}
	return hashFields(fields...)
}
