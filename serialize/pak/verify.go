package pak

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
)

// Verify reads every byte of the pak: checksums, hashes, padding, and each
// asset's own checks if the registry has its type. It reports every asset that
// fails. References and rules span paks, so a database checks those.
func (r *Reader) Verify(registry *asset.Registry) error {
	var faults []error
	var parts []Part
	for e := range r.Entries("") {
		faults = append(faults, e.verify(registry))
		parts = append(parts, e.Parts()...)
	}
	err := r.verifyPadding(parts)
	if hashContents(&r.header, r.index) != r.header.hash {
		err = corrupt("the pak does not match its hash")
	}
	if err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", names.Printable(r.name), err))
	}
	return errors.Join(faults...)
}

func (e Entry) verify(registry *asset.Registry) error {
	d, err := e.Draft()
	if err != nil {
		return err
	}
	switch hash, _ := Encode(d, Raw).Hash(); { // the record and the properties have passed the reader
	case hash != e.Hash() || !slices.Equal(d.Record, unlinked(d.Record)):
		return e.wrap(corrupt("the asset does not match its hash"))
	case e.reader.text(e.stored.folded) != names.Fold(d.Name):
		return e.wrap(corrupt("the asset is filed under another name"))
	}
	if hash, _ := (&Encoded{Head: *d, Parts: e.Parts()}).Hash(); hash != e.Hash() {
		return e.wrap(corrupt("a part does not match its hash"))
	}
	return e.wrap(registry.Check(d))
}

// verifyPadding checks that whatever lies between the parts is zero.
func (r *Reader) verifyPadding(parts []Part) error {
	parts = append(parts, Part{Offset: int64(r.header.indexOffset)})
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Offset, b.Offset) })
	var gap [pageAlign]byte
	at := int64(headerSize)
	for _, p := range parts {
		for at < p.Offset {
			padding := gap[:min(p.Offset-at, pageAlign)]
			if err := r.readAt(padding, at); err != nil {
				return err
			}
			if i := slices.IndexFunc(padding, func(b byte) bool { return b != 0 }); i >= 0 {
				return corrupt("the padding at offset %d is not zero", at+int64(i))
			}
			at += int64(len(padding))
		}
		at = max(at, p.Offset+p.Stored)
	}
	return nil
}
