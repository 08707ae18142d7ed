package pak

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// Encoded is an asset whose parts are hashed and compressed, ready for a [Writer].
type Encoded struct {
	Head   asset.Draft // without its Parts
	Parts  []Part      // their offsets are the writer's to choose
	Stored [][]byte    // the stored bytes of each part
}

// Encode does the costly half of writing an asset, on any goroutine.
func Encode(d *asset.Draft, codec Codec) *Encoded {
	e := &Encoded{Head: *d, Parts: make([]Part, len(d.Parts)), Stored: make([][]byte, len(d.Parts))}
	if e.Head.Parts = nil; d.Name != "" { // an unnamed draft stays so, for the writer to refuse
		e.Head.As(d.Dep())
	}
	for i, data := range d.Parts {
		e.Parts[i], e.Stored[i] = encodePart(data, codec)
	}
	return e
}

// Decode is the inverse of [Encode].
func (e *Encoded) Decode() (*asset.Draft, error) {
	d := e.Head
	for i, p := range e.Parts {
		data, err := p.Decode(e.Stored[i])
		if err != nil {
			return nil, err
		}
		d.Parts = append(d.Parts, data)
	}
	return &d, nil
}

// Hash identifies the asset's content: its type and version, record, tables,
// properties, dependency IDs and part hashes. Its name, ID and codecs play no part.
func (e *Encoded) Hash() (Hash, error) {
	d := &e.Head
	props, err := d.Props.MarshalBinary()
	if err != nil {
		return Hash{}, err
	}
	if len(d.Record) < raw.Size[asset.Base]() {
		return Hash{}, fmt.Errorf("a record cannot have %d bytes", len(d.Record))
	}
	var deps, parts []byte
	for _, dep := range d.Deps {
		deps = append(deps, dep.ID[:]...)
	}
	for _, p := range e.Parts {
		parts = append(parts, p.Hash[:]...)
	}
	version := binary.LittleEndian.AppendUint32(nil, d.Version)
	return hashFields([]byte(d.Type), version, unlinked(d.Record), d.Tables, props, deps, parts), nil
}

// unlinked returns a copy of record with a zero back link.
func unlinked(record []byte) []byte {
	record = slices.Clone(record)
	clear(record[:raw.Size[asset.Base]()])
	return record
}
