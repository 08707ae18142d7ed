// Package wire encodes plain data for caches, pipes and keys. Equal values give equal
// bytes on every machine, which encoding/gob does not promise, and a small value
// costs no preamble.
//
// Numbers and lengths are varints, and fields follow each other without names. So both
// sides must have the same types: whatever stores a value puts a version in its key.
package wire

import (
	"crypto/sha256"
	"encoding"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
)

// ErrMalformed is the error for bytes that are not a value of the wanted type.
var ErrMalformed = errors.New("the message is damaged, or from another version of Quarry")

// Marshal encodes values made of booleans, numbers, strings, arrays, slices, pointers and
// structs, leaving out unexported fields tagged `wire:"-"`. A slice with a MarshalBinary method, which
// must not fail, is encoded by that. Any other type is the caller's bug.
func Marshal(values ...any) (data []byte) {
	for _, v := range values {
		data = put(data, reflect.ValueOf(v))
	}
	return data
}

// Hash returns the SHA-256 of the values' encoding.
func Hash(values ...any) [sha256.Size]byte { return sha256.Sum256(Marshal(values...)) }

var marshaler = reflect.TypeFor[encoding.BinaryMarshaler]()

func put(b []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return putBool(b, v.Bool())
	case v.CanInt():
		return binary.AppendVarint(b, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(b, v.Uint())
	case v.CanFloat():
		return binary.AppendUvarint(b, math.Float64bits(v.Float()))
	case kind == reflect.String:
		return putBytes(b, v.String())
	case kind == reflect.Pointer:
		if b = putBool(b, !v.IsNil()); v.IsNil() {
			return b
		}
		return put(b, v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if !skipped(v, i) {
				b = put(b, v.Field(i))
			}
		}
		return b
	case kind == reflect.Array && holdsBytes(v):
		b = append(b, make([]byte, v.Len())...)
		reflect.Copy(reflect.ValueOf(b[len(b)-v.Len():]), v)
		return b
	case kind == reflect.Slice && holdsBytes(v):
		return putBytes(b, v.Bytes())
	case kind == reflect.Slice && v.Type().Implements(marshaler):
		data, err := v.Interface().(encoding.BinaryMarshaler).MarshalBinary()
		if err != nil {
			panic(err)
		}
		return putBytes(b, data)
	case kind == reflect.Slice:
		b = binary.AppendUvarint(b, uint64(v.Len()))
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			b = put(b, v.Index(i))
		}
		return b
	}
	panic("wire: cannot encode " + v.Type().String())
}

func putBool(b []byte, value bool) []byte {
	if value {
		return append(b, 1)
	}
	return append(b, 0)
}

func putBytes[T string | []byte](b []byte, data T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

func holdsBytes(v reflect.Value) bool { return v.Type().Elem() == reflect.TypeFor[byte]() }

// skipped looks at a field's tag only if the field is unexported, since that is slow.
func skipped(v reflect.Value, field int) bool {
	return !v.Field(field).CanInterface() && v.Type().Field(field).Tag.Get("wire") == "-"
}
