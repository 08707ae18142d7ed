package pak

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
)

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// readIndex reads the header and the index, and checks every offset and count in
// them, so that nothing after it needs to.
func (r *Reader) readIndex(size int64) error {
	if err := r.readHeader(size); err != nil {
		return err
	}
	h := &r.header
	if err := r.limits.CheckBytes(int64(h.size - h.indexOffset)); err != nil {
		return fmt.Errorf("the size of the index: %w", err)
	}
	if err := r.limits.CheckAssets(int64(h.entries.Count)); err != nil {
		return fmt.Errorf("the number of assets: %w", err)
	}
	r.index = make([]byte, h.size-h.indexOffset)
	if err := r.readAt(r.index, int64(h.indexOffset)); err != nil {
		return err
	}
	switch x := r.index; {
	case crc32.ChecksumIEEE(x) != h.indexCRC:
		return corrupt("the index fails its checksum")
	case !h.types.Fits(x) || !h.entries.Fits(x) || !h.byName.Fits(x) || !h.removed.Fits(x) || !h.baseName.Fits(x):
		return corrupt("a table lies outside the index")
	case h.byName.Count != h.entries.Count || h.main > h.entries.Count:
		return corrupt("the header disagrees with the index")
	case !slices.IsSortedFunc(r.Removed(), handle.ID.Compare):
		return corrupt("the removals are out of order")
	}
	r.types, r.entries, r.byName = h.types.In(r.index), h.entries.In(r.index), h.byName.In(r.index)
	if err := r.checkEntries(); err != nil {
		return err
	}
	return r.checkNameOrder()
}

func (r *Reader) readHeader(size int64) error {
	h := &r.header
	if err := r.readAt(raw.Of(h)[:min(max(size, 0), headerSize)], 0); err != nil {
		return err
	}
	switch {
	case size <= 0:
		return errors.New("not a pak: the file is empty")
	case !bytes.HasPrefix([]byte(Magic), h.magic[:min(size, int64(len(Magic)))]):
		return errors.New("not a pak: make one with quarry build")
	case size >= versionEnd && h.version > FormatVersion && !h.isOursButForItsVersion():
		return fmt.Errorf("the pak is of format version %d, from a newer Quarry; this one reads up to version %d", h.version, FormatVersion)
	case size < headerSize:
		return corrupt("it has been cut short, to %d bytes", size)
	case h.crc != h.checksum():
		return corrupt("the header fails its checksum")
	case h.size > uint64(size):
		return corrupt("it has been cut short, to %d of %d bytes", size, h.size)
	case h.size < uint64(size):
		return corrupt("%d stray bytes follow its end", uint64(size)-h.size)
	case h.version == 0 || h.indexOffset < headerSize || h.indexOffset > h.size || h.size-h.indexOffset > math.MaxUint32:
		return corrupt("the header is malformed")
	}
	return nil
}

// isOursButForItsVersion tells damage to that one field from a header of another shape.
func (h header) isOursButForItsVersion() bool {
	h.version = FormatVersion
	return h.crc == h.checksum()
}

func (r *Reader) checkEntries() error {
	x := r.index
	for _, t := range r.types {
		if !t.name.Fits(x) || t.name.Count > longestType || int64(t.recordSize) < int64(raw.Size[asset.Base]()) {
			return corrupt("the type table is malformed")
		}
	}
	// No two assets share a list or a name. Holding them to that bounds all work on them by the index's size.
	room := int64(len(x))
	for i := range r.entries {
		e := &r.entries[i]
		room -= int64(e.deps.Count)*int64(raw.Size[dependency]()) + int64(e.parts.Count)*int64(raw.Size[Part]()) +
			int64(max(e.name.Count, e.folded.Count)) + int64(e.record.Count) + int64(e.tables.Count) + int64(e.props.Count)
		switch {
		case room < 0 || !e.name.Fits(x) || !e.folded.Fits(x) || !e.record.Fits(x) || !e.tables.Fits(x) ||
			!e.props.Fits(x) || !e.deps.Fits(x) || !e.parts.Fits(x):
			return corrupt("asset %d lies outside the index, or over another", i)
		case e.id.IsZero() || (i > 0 && r.entries[i-1].id.Compare(e.id) >= 0):
			return corrupt("asset %d is out of order", i)
		case uint64(e.typ) >= uint64(len(r.types)) || e.record.Count != r.types[e.typ].recordSize:
			return corrupt("%v does not match its type", Entry{r, e}.Dep())
		}
		for _, dep := range e.deps.In(x) {
			if !dep.name.Fits(x) {
				return corrupt("a dependency of %v lies outside the index", Entry{r, e}.Dep())
			}
		}
		for _, p := range e.parts.In(x) {
			end := int64(r.header.indexOffset)
			if p.Offset < headerSize || p.Offset%partAlign != 0 || p.Stored < 0 || p.Stored > end-p.Offset || !p.sound() {
				return corrupt("a part of %v is malformed, or lies outside the file", Entry{r, e}.Dep())
			}
		}
	}
	return nil
}

func (r *Reader) checkNameOrder() error {
	var previous []byte
	for _, i := range r.byName {
		if uint64(i) >= uint64(len(r.entries)) {
			return corrupt("the name table is malformed")
		}
		folded := r.entries[i].folded.In(r.index)
		if bytes.Compare(previous, folded) >= 0 {
			return corrupt("the names are out of order")
		}
		previous = folded
	}
	return nil
}
