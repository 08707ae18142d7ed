// Package asset defines what assets are: the pointer-free record of each type,
// the [Registry] of types, and the [Draft] in which an asset travels from a
// loader, through cooking, to a pak or a running database.
//
// An asset has four pieces:
//
//   - a record: a fixed-size struct, the same on disk and in its pool;
//   - tables: a little variable-length data, which the record addresses by [Span];
//   - parts: bulk data such as mips and vertices, which the record names by [Part];
//   - dependencies: other assets, which the record names by [Ref].
//
// The record and the tables are readable as soon as a pak is mounted. Only the
// parts are loaded.
package asset

import (
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
)

// A Draft is an asset outside a database. Whoever is handed one may keep its
// slices, so do not change their contents afterwards.
type Draft struct {
	Name string    // a root-relative path, with "#label" for a part of a file
	ID   handle.ID // if zero, it is derived from Name

	Type    string // the type's stable name
	Version uint32 // the version of the type that Record follows

	Record []byte   // with a zero back link
	Tables []byte   // what the record's spans address
	Parts  [][]byte // Part n is at n-1
	Deps   []Dep    // Ref n is at n-1
	Props  Props    // custom properties
}

// A Dep names an asset that another one needs. The ID is what counts, and the
// name is for messages and text. The zero Dep is a gap in a dependency list.
type Dep struct {
	ID   handle.ID
	Name string
}

// A Ref is a position in an asset's dependency list, counted from 1. Zero means none.
type Ref uint32

// A Part is a position in an asset's list of bulk data, counted from 1. Zero means none.
type Part uint32

// In returns the data of p, or nil if there is no such part.
func (p Part) In(parts [][]byte) []byte {
	if p == 0 || uint64(p) > uint64(len(parts)) {
		return nil
	}
	return parts[p-1]
}

// In returns the dependency that r names, or the zero Dep if there is none.
func (r Ref) In(deps []Dep) Dep {
	if r == 0 || uint64(r) > uint64(len(deps)) {
		return Dep{}
	}
	return deps[r-1]
}

// AddPart appends bulk data to d, without copying it.
func (d *Draft) AddPart(data []byte) Part {
	d.Parts = append(d.Parts, data)
	return Part(len(d.Parts))
}

// AddItems is [Draft.AddPart] for an array of pointer-free Ts.
func AddItems[T any](d *Draft, items []T) Part { return d.AddPart(raw.Bytes(items)) }

// Items views the data of a part, in place, as all the whole pointer-free Ts that it holds.
func Items[T any](part []byte) []T { return raw.Slice[T](part) }

// AddDep returns the position of dep in d's dependency list, appending it if it
// is not there yet, which takes a search of the list. The zero Dep gives the zero Ref.
func (d *Draft) AddDep(dep Dep) Ref {
	if dep.ID.IsZero() {
		return 0
	}
	for i := range d.Deps {
		if d.Deps[i].ID == dep.ID {
			return Ref(i + 1)
		}
	}
	d.Deps = append(d.Deps, dep)
	return Ref(len(d.Deps))
}

// A depIndex is AddDep for a draft that has many dependencies.
type depIndex struct {
	draft *Draft
	refs  map[handle.ID]Ref
}

func indexDeps(d *Draft) depIndex {
	x := depIndex{d, map[handle.ID]Ref{}}
	for i, dep := range slices.Backward(d.Deps) {
		if !dep.ID.IsZero() {
			x.refs[dep.ID] = Ref(i + 1)
		}
	}
	return x
}

func (x depIndex) ref(dep Dep) Ref {
	if !dep.ID.IsZero() && x.refs[dep.ID] == 0 {
		x.draft.Deps = append(x.draft.Deps, dep)
		x.refs[dep.ID] = Ref(len(x.draft.Deps))
	}
	return x.refs[dep.ID]
}

// Dep returns the Dep by which other assets refer to d.
func (d *Draft) Dep() Dep {
	if d.ID.IsZero() {
		return Named(d.Name)
	}
	return Dep{d.ID, d.Name}
}

// As gives d the name and the ID of dep, and returns d.
func (d *Draft) As(dep Dep) *Draft {
	d.ID, d.Name = dep.ID, dep.Name
	return d
}

// Shape returns all that is known of d before its parts are loaded.
func (d *Draft) Shape() Shape {
	sizes := make([]int64, len(d.Parts))
	for i, part := range d.Parts {
		sizes[i] = int64(len(part))
	}
	return Shape{Tables: d.Tables, PartSizes: sizes, Deps: len(d.Deps)}
}

// pathSpace is the namespace in which IDs are derived from paths.
var pathSpace = handle.ID{0x71, 0x75, 0x61, 0x72, 0x72, 0x79, 0x50, 0x00, 0x80, 0x00, 0x70, 0x61, 0x74, 0x68, 0x73, 0x00}

// Named returns the Dep of the named asset, whose ID is derived from the folded
// path and then from the label. A sidecar can pin a file to another ID, so find
// assets by name where a database or a project is at hand.
func Named(name string) Dep {
	file, label := names.Split(name)
	dep := Dep{pathSpace.Derive(names.FoldPath(file)), names.Clean(file)}
	if label == "" {
		return dep
	}
	return dep.Part(label)
}

// Part returns the Dep of the part of file d that has the given label, such as "mesh/Top".
func (d Dep) Part(label string) Dep {
	label = names.NFC(label)
	return Dep{d.ID.Derive(label), names.Join(d.Name, label)}
}

// String returns the name in printable form, or the ID if there is no name.
func (d Dep) String() string {
	if d.Name == "" {
		return d.ID.String()
	}
	return names.Printable(d.Name)
}
