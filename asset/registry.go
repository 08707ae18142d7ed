package asset

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/quarry/quarry/internal/raw"
)

// A Registry is a set of asset types. Register all of them before handing it to
// a database or a build; from then on it is safe for concurrent use.
type Registry struct {
	types []*TypeInfo // the type with ID n is at n-1
}

// NewRegistry returns a registry that holds the built-in types, under the tokens
// that this package exports.
func NewRegistry() *Registry { return &Registry{types: slices.Clone(builtin.types)} }

// Register adds a type to r and returns its token. T must be a struct that
// begins with [Base] and has only fixed-width fields and no implicit padding,
// because its bytes are stored as they are.
func Register[T any](r *Registry, spec Spec[T]) (Type[T], error) {
	check, checkData := spec.Check, spec.CheckData
	info := &TypeInfo{
		Name: spec.Name, Version: max(spec.Version, 1), Size: raw.Size[T](), Storage: spec.Storage,
		under: spec.Under, holds: spec.Holds, placeholder: spec.Placeholder,
		check: func(record []byte, shape Shape) error {
			if check == nil {
				return nil
			}
			return check(raw.At[T](record), shape)
		},
		checkData: func(record []byte, shape Shape, parts [][]byte) error {
			if checkData == nil {
				return nil
			}
			return checkData(raw.At[T](record), shape, parts)
		},
	}
	if err := r.add(info, reflect.TypeFor[T]()); err != nil {
		return Type[T]{}, err
	}
	return Type[T]{info}, nil
}

// add is the part of Register that need not be compiled again for each type.
func (r *Registry) add(info *TypeInfo, record reflect.Type) error {
	switch {
	case info.Name == "" || info.Name == Root || info.Name == Any || r.Named(info.Name) != nil:
		return fmt.Errorf("asset type %q: the name is not available", info.Name)
	case len(r.types) == math.MaxUint16:
		return fmt.Errorf("asset type %q: the registry is full", info.Name)
	}
	if err := checkRecordType(record); err != nil {
		return fmt.Errorf("asset type %q: %w", info.Name, err)
	}
	r.types = append(r.types, info)
	info.ID = TypeID(len(r.types))
	return nil
}

// MustRegister is [Register] for a package-level variable. It panics on an error.
func MustRegister[T any](r *Registry, spec Spec[T]) Type[T] {
	t, err := Register(r, spec)
	if err != nil {
		panic(err)
	}
	return t
}

// Types returns every type, in order of ID.
func (r *Registry) Types() []*TypeInfo { return slices.Clone(r.types) }

// Info returns the type with the given ID, or nil.
func (r *Registry) Info(id TypeID) *TypeInfo {
	if id == 0 || int(id) > len(r.types) {
		return nil
	}
	return r.types[id-1]
}

// Named returns the type with the given name, or nil.
func (r *Registry) Named(name string) *TypeInfo {
	for _, t := range r.types {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Allows reports whether the types' specs let child sit under parent.
// A parent of zero is the root.
func (r *Registry) Allows(parent, child TypeID) bool {
	c := r.Info(child)
	if parent == 0 {
		return slices.Contains(c.under, Root)
	}
	p := r.Info(parent)
	return slices.Contains(c.under, p.Name) || slices.Contains(c.under, Any) ||
		slices.Contains(p.holds, c.Name) || slices.Contains(p.holds, Any)
}

// Check runs all of a type's checks on d. A draft of an unregistered type passes,
// so that tools can carry it through.
func (r *Registry) Check(d *Draft) error {
	t := r.Named(d.Type)
	if t == nil {
		return nil
	}
	shape := d.Shape()
	if err := t.Check(d.Version, d.Record, shape); err != nil {
		return err
	}
	return t.CheckData(d.Record, shape, d.Parts)
}

func checkRecordType(t reflect.Type) error {
	if t.Kind() != reflect.Struct || t.NumField() == 0 || t.Field(0).Type != reflect.TypeFor[Base]() {
		return errors.New("its record must be a struct that begins with asset.Base")
	}
	return checkPlain(t, t.Name())
}

// checkPlain returns an error unless every byte of t belongs to a fixed-width number.
func checkPlain(t reflect.Type, path string) error {
	switch t.Kind() {
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Float32, reflect.Float64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return nil
	case reflect.Array:
		return checkPlain(t.Elem(), path)
	case reflect.Struct:
		var end uintptr
		for i := range t.NumField() {
			field := t.Field(i)
			if field.Offset != end {
				return fmt.Errorf("%s has %d bytes of implicit padding before %s: add a blank field", path, field.Offset-end, field.Name)
			}
			if err := checkPlain(field.Type, path+"."+field.Name); err != nil {
				return err
			}
			end += field.Type.Size()
		}
		if end != t.Size() {
			return fmt.Errorf("%s ends in %d bytes of implicit padding: add a blank field", path, t.Size()-end)
		}
		return nil
	}
	return fmt.Errorf("%s is a %s, and a record may hold only fixed-width numbers", path, t.Kind())
}
