package pak

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
)

// An Entry is one asset of a pak. The slices that it returns are read-only views of the index.
type Entry struct {
	reader *Reader
	stored *entry
}

func (r *Reader) text(t asset.Text) string { return raw.String(t.In(r.index)) }

// Pak returns the pak that holds the asset, or nil for the zero Entry.
func (e Entry) Pak() *Reader { return e.reader }

// Dep returns the asset's ID and name.
func (e Entry) Dep() asset.Dep { return asset.Dep{ID: e.stored.id, Name: e.reader.text(e.stored.name)} }

// Type returns the stable name of the asset's type.
func (e Entry) Type() string { return e.reader.text(e.reader.types[e.stored.typ].name) }

// Version returns the version of the type that the record follows.
func (e Entry) Version() uint32 { return e.reader.types[e.stored.typ].version }

// Hash identifies the asset's content; see [Encoded.Hash].
func (e Entry) Hash() Hash { return e.stored.hash }

// Record returns the record as it is stored.
func (e Entry) Record() []byte { return slices.Clip(e.stored.record.In(e.reader.index)) }

// Tables returns the asset's tables.
func (e Entry) Tables() []byte { return slices.Clip(e.stored.tables.In(e.reader.index)) }

// Parts describes the asset's bulk data.
func (e Entry) Parts() []Part { return e.stored.parts.In(e.reader.index) }

// Deps returns a new list of the asset's dependencies.
func (e Entry) Deps() []asset.Dep {
	var deps []asset.Dep
	for _, dep := range e.stored.deps.In(e.reader.index) {
		deps = append(deps, asset.Dep{ID: dep.id, Name: e.reader.text(dep.name)})
	}
	return deps
}

// Props decodes the asset's custom properties.
func (e Entry) Props() (asset.Props, error) {
	var props asset.Props
	if err := props.UnmarshalBinary(e.stored.props.In(e.reader.index)); err != nil {
		return nil, e.wrap(corrupt("%v", err))
	}
	return props, nil
}

// Sizes returns the bytes of the asset's parts, as they are stored and once decoded.
func (e Entry) Sizes() (stored, decoded int64) {
	for _, p := range e.Parts() {
		const most = 1 << 62 // so that no sum wraps around to pass a limit
		stored, decoded = min(stored+p.Stored, most), min(decoded+p.Size, most)
	}
	return stored, decoded
}

// Shape returns what the asset's record can be checked against.
func (e Entry) Shape() asset.Shape {
	shape := asset.Shape{Tables: e.Tables(), Deps: int(e.stored.deps.Count)}
	for _, p := range e.Parts() {
		shape.PartSizes = append(shape.PartSizes, p.Size)
	}
	return shape
}

// wrap puts the names of the pak and of the asset before an error, unless that is nil.
func (e Entry) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %v: %w", names.Printable(e.reader.name), e.Dep(), err)
}

// checkSize returns an error if the asset's decoded size is over the reader's limit.
func (e Entry) checkSize() error {
	_, size := e.Sizes()
	if err := e.reader.limits.CheckBytes(size); err != nil {
		return e.wrap(fmt.Errorf("its size: %w", err))
	}
	return nil
}

// Head returns a copy of the asset without its parts.
func (e Entry) Head() (*asset.Draft, error) {
	props, err := e.Props()
	d := &asset.Draft{
		Type: e.Type(), Version: e.Version(), Props: props, Deps: e.Deps(),
		Record: slices.Clone(e.Record()), Tables: slices.Clone(e.Tables()),
	}
	return d.As(e.Dep()), err
}

// Encoded reads a copy of the asset and checks its parts, without decoding them.
func (e Entry) Encoded() (*Encoded, error) {
	if err := e.checkSize(); err != nil {
		return nil, err
	}
	head, err := e.Head()
	if err != nil {
		return nil, err
	}
	encoded := &Encoded{Head: *head, Parts: slices.Clone(e.Parts())}
	for _, p := range encoded.Parts {
		stored := make([]byte, p.Stored)
		if err = e.reader.Read(stored, p); err == nil {
			err = p.Check(stored)
		}
		if err != nil {
			return nil, e.wrap(err)
		}
		encoded.Stored = append(encoded.Stored, stored)
	}
	return encoded, nil
}

// Draft reads and decodes a copy of the asset.
func (e Entry) Draft() (*asset.Draft, error) {
	encoded, err := e.Encoded()
	if err != nil {
		return nil, err
	}
	d, err := encoded.Decode()
	return d, e.wrap(err)
}
