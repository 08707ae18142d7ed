package asset

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
)

// Base is the first field of every record.
type Base struct {
	// Self is the back link: the asset's own handle in a pool, and zero elsewhere.
	// A lookup succeeds only if it equals the handle given.
	Self handle.Handle
}

// Storage says where an asset's bulk data is meant to live.
type Storage uint8

// The kinds of storage.
const (
	CPUBacked   Storage = iota // read from a pak and used from memory
	GPUBacked                  // read from a pak and uploaded
	RuntimeOnly                // made by the program, so it cannot be evicted and read again
)

// In a [Spec], these stand beside the names of types.
const (
	Root = "Root" // the root of the scene graph, or of a scene
	Any  = "*"    // every type
)

// A Spec describes an asset type whose record is T.
type Spec[T any] struct {
	// Name identifies the type in paks, and never changes. A pak takes at most 255 bytes.
	Name string
	// Version starts at 1, for which 0 also stands, and rises when T grows. T may grow only
	// at its end, with zero as each new field's default, so that older records stay readable.
	Version uint32
	Storage Storage // the default is CPUBacked

	// Under names the types that this one may be a child of, and Holds those that
	// may be its children. Either one allows an edge.
	Under, Holds []string

	// Check, if set, vets a record before anyone sees it. Whatever it accepts must
	// be safe to use: spans that fit, and parts of the sizes that the record implies.
	Check func(record *T, shape Shape) error
	// CheckData, if set, vets the parts of an asset that passed Check, on a worker,
	// before the asset is ready.
	CheckData func(record *T, shape Shape, parts [][]byte) error
	// Placeholder, if set, makes the stand-in for an asset that is still loading or
	// has failed. The default is a zero record.
	Placeholder func(failed bool) *Draft
}

// A TypeID numbers a type within one [Registry]. Zero stands for the root of
// the scene graph.
type TypeID uint16

// A Type is the token for a registered type. It ties lookups and drafts to the record T.
type Type[T any] struct{ info *TypeInfo }

// ID returns the type's number.
func (t Type[T]) ID() TypeID { return t.info.ID }

// Name returns the type's stable name.
func (t Type[T]) Name() string { return t.info.Name }

// New returns an unnamed draft with a zero record, and that record for filling in.
func (t Type[T]) New() (*Draft, *T) {
	record := new(T)
	return &Draft{Type: t.info.Name, Version: t.info.Version, Record: raw.Of(record)}, record
}

// Draft returns an unnamed draft of record, for an asset that has nothing else.
func (t Type[T]) Draft(record T) *Draft {
	d, r := t.New()
	*r = record
	*raw.At[Base](d.Record) = Base{}
	return d
}

// Record returns d's record, in place, or nil if d is of another type. A record
// from an older version is first extended.
func (t Type[T]) Record(d *Draft) *T {
	if d.Type != t.info.Name {
		return nil
	}
	if len(d.Record) < t.info.Size {
		d.Record, d.Version = t.info.extend(d.Record), t.info.Version
	}
	return raw.At[T](d.Record)
}

// TypeInfo is a [Spec] without its type parameter, for code that handles every
// type alike. It is read-only.
type TypeInfo struct {
	ID      TypeID // within its registry; paks use Name
	Name    string
	Version uint32
	Size    int // of the record
	Storage Storage

	under, holds []string
	check        func(record []byte, shape Shape) error
	checkData    func(record []byte, shape Shape, parts [][]byte) error
	placeholder  func(failed bool) *Draft
}

// Check runs the type's Check on a stored record of the given version.
func (t *TypeInfo) Check(version uint32, record []byte, shape Shape) error {
	switch {
	case version > t.Version:
		return fmt.Errorf("it is a version %d %s, and this program reads up to version %d: update the program", version, t.Name, t.Version)
	case len(record) > t.Size || len(record) < raw.Size[Base]() || (version == t.Version && len(record) != t.Size):
		return fmt.Errorf("a version %d %s record cannot have %d bytes", version, t.Name, len(record))
	}
	return t.check(t.extend(record), shape)
}

// CheckData runs the type's CheckData on an asset that has passed Check.
func (t *TypeInfo) CheckData(record []byte, shape Shape, parts [][]byte) error {
	return t.checkData(t.extend(record), shape, parts)
}

// Placeholder returns a new, unnamed stand-in for a loading or a failed asset.
func (t *TypeInfo) Placeholder(failed bool) *Draft {
	if t.placeholder != nil {
		return t.placeholder(failed)
	}
	return &Draft{Type: t.Name, Version: t.Version, Record: make([]byte, t.Size)}
}

// extend returns record at the type's full size, copying it only if it is shorter.
func (t *TypeInfo) extend(record []byte) []byte {
	if len(record) >= t.Size {
		return record
	}
	return slices.Concat(record, make([]byte, t.Size-len(record)))
}
