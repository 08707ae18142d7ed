package pak

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/vmem"
)

// Verify reads every byte of the pak: checksums, hashes, padding, and each
// asset's own checks if the registry has its type. It reports every asset that
// fails, in order of name. References and rules span paks, so a database checks those.
//
// A part that assets share is decoded once, as long as those that are waiting for another
// user fit in the Bytes limit.
func (r *Reader) Verify(registry *asset.Registry) error {
	entries := slices.Collect(r.Entries(""))
	v := verifier{Reader: r, registry: registry, uses: map[Part]int{}, held: map[Part][]byte{}, damaged: map[Part]error{}}
	defer v.memory.Close()
	order, largest := make([]int, len(entries)), make([]Part, len(entries))
	for i, e := range entries {
		order[i] = i
		for _, p := range e.Parts() {
			if v.uses[p]++; p.Size > largest[i].Size {
				largest[i] = p
			}
		}
	}
	parts := slices.SortedFunc(maps.Keys(v.uses), func(a, b Part) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Stored, b.Stored))
	})
	faults := make([]error, len(entries))
	err := r.verifyLayout(parts)
	if !errors.Is(err, errOverlap) { // which would have the same bytes decoded any number of times
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(largest[a].Offset, largest[b].Offset) })
		for _, i := range order {
			faults[i] = v.verify(entries[i])
		}
	}
	if hashContents(&r.header, r.index) != r.header.hash {
		err = corrupt("the pak does not match its hash")
	}
	if err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", names.Printable(r.name), err))
	}
	return errors.Join(faults...)
}

// A verifier keeps each decoded part until its last use, outside the Go heap, so that it is freed then.
type verifier struct {
	*Reader
	registry *asset.Registry
	uses     map[Part]int // that are yet to come
	held     map[Part][]byte
	damaged  map[Part]error
	size     int64 // of what is held
	memory   vmem.Arena
}

func (v *verifier) verify(e Entry) error {
	defer func() {
		for _, p := range e.Parts() {
			if v.uses[p]--; v.uses[p] == 0 {
				v.free(p)
			}
		}
	}()
	if err := e.checkSize(); err != nil {
		return err
	}
	d, err := e.Head()
	if err != nil {
		return err
	}
	v.makeRoom(e.Parts())
	for _, p := range e.Parts() {
		data, err := v.part(p)
		if err != nil {
			return e.wrap(err)
		}
		d.Parts = append(d.Parts, data)
	}
	switch hash, _ := (&Encoded{Head: *d, Parts: e.Parts()}).Hash(); { // the record and the properties have passed the reader
	case hash != e.Hash() || !slices.Equal(d.Record, unlinked(d.Record)):
		return e.wrap(corrupt("the asset does not match its hash"))
	case v.text(e.stored.folded) != names.Fold(d.Name):
		return e.wrap(corrupt("the asset is filed under another name"))
	}
	return e.wrap(v.registry.Check(d))
}

// makeRoom lets go of all other parts, if these would not fit beside them.
func (v *verifier) makeRoom(parts []Part) {
	size := v.size
	for _, p := range parts {
		if _, held := v.held[p]; !held {
			size += p.Size
		}
	}
	if v.limits.CheckBytes(size) == nil {
		return
	}
	needed := map[Part]bool{}
	for _, p := range parts {
		needed[p] = true
	}
	for p := range v.held {
		if !needed[p] {
			v.free(p)
		}
	}
}

func (v *verifier) free(p Part) {
	v.memory.Free(v.held[p])
	v.size -= int64(len(v.held[p]))
	delete(v.held, p)
}

func (v *verifier) part(p Part) ([]byte, error) {
	if data, held := v.held[p]; held || v.damaged[p] != nil {
		return data, v.damaged[p]
	}
	data, err := v.decode(p)
	if err == nil && hashBytes(data) != p.Hash {
		err = corrupt("a part does not match its hash")
	}
	if v.held[p], v.size = data, v.size+int64(len(data)); err != nil {
		v.damaged[p] = err
		v.free(p)
	}
	return v.held[p], err
}

// decode returns memory to free, also with an error.
func (v *verifier) decode(p Part) (data []byte, err error) {
	stored, err := v.memory.Dirty(int(p.Stored))
	if err == nil {
		err = v.Read(stored, p)
	}
	if err == nil {
		err = p.Check(stored)
	}
	if err != nil || p.Codec == Raw {
		return stored, err
	}
	defer v.memory.Free(stored)
	if data, err = v.memory.Dirty(int(p.Size)); err != nil {
		return nil, err
	}
	return data, p.DecodeBlocks(data, stored, 0, p.Blocks())
}

var errOverlap = errors.New("two parts overlap")

// verifyLayout checks that the distinct parts, which are in order, lie apart with only zeros between them.
func (r *Reader) verifyLayout(parts []Part) error {
	for i := 1; i < len(parts); i++ {
		if parts[i].Offset < parts[i-1].Offset+parts[i-1].Stored {
			return fmt.Errorf("%w: %w at offset %d", ErrCorrupt, errOverlap, parts[i].Offset)
		}
	}
	parts = append(parts, Part{Offset: int64(r.header.indexOffset)})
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
		at = p.Offset + p.Stored
	}
	return nil
}
