package wire

import (
	"encoding"
	"encoding/binary"
	"math"
	"reflect"
)

// Unmarshal decodes the whole of data. The value's byte slices are parts of data.
func Unmarshal[T any](data []byte) (value T, err error) {
	r := reader{rest: data}
	if r.get(reflect.ValueOf(&value).Elem()); r.failed || len(r.rest) > 0 {
		return *new(T), ErrMalformed
	}
	return value, nil
}

// A reader gives zeros once it has failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) get(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(r.flag())
	case v.CanInt():
		zigzag := r.number()
		n := int64(zigzag>>1) ^ -int64(zigzag&1)
		if v.SetInt(n); v.Int() != n {
			r.fail()
		}
	case v.CanUint():
		n := r.number()
		if v.SetUint(n); v.Uint() != n {
			r.fail()
		}
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(r.number()))
	case kind == reflect.String:
		v.SetString(string(r.take(r.number())))
	case kind == reflect.Pointer:
		if r.flag() {
			v.Set(reflect.New(v.Type().Elem()))
			r.get(v.Elem())
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if !skipped(v, i) {
				r.get(v.Field(i))
			}
		}
	case kind == reflect.Array && holdsBytes(v):
		copy(v.Bytes(), r.take(uint64(v.Len())))
	case kind == reflect.Array:
		for i := range v.Len() {
			r.get(v.Index(i))
		}
	case holdsBytes(v):
		v.SetBytes(r.take(r.number()))
	case v.Type().Implements(marshaler):
		if v.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(r.take(r.number())) != nil {
			r.fail()
		}
	default: // The slice grows as it is read, so a false length allocates nothing.
		for i, n := 0, r.number(); uint64(i) < n && !r.failed; i++ {
			v.Grow(1)
			v.SetLen(i + 1)
			r.get(v.Index(i))
		}
	}
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) flag() bool {
	n := r.number()
	if n > 1 {
		r.fail()
	}
	return n == 1
}

func (r *reader) take(n uint64) (data []byte) {
	if n > uint64(len(r.rest)) {
		r.fail()
	} else if n > 0 {
		data, r.rest = r.rest[:n:n], r.rest[n:]
	}
	return data
}

func (r *reader) fail() { r.rest, r.failed = nil, true }
