// Package raw views pointer-free values as bytes, and bytes as such values,
// without copying. Quarry's files are little-endian, as is every machine that
// it runs on, so these views are its whole serialisation.
package raw

import (
	"bytes"
	"unsafe"
)

// Size returns the size of a T in bytes.
func Size[T any]() int {
	var p *T // a variable of a large T would be allocated
	return int(unsafe.Sizeof(*p))
}

// Bytes returns the memory of s.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*Size[T]())
}

// Of returns the memory of *p.
func Of[T any](p *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), Size[T]())
}

// Slice views b as all the whole Ts that it holds.
func Slice[T any](b []byte) []T {
	n := len(b) / Size[T]()
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), n)
}

// At views the start of b as a T. It panics if b is too short.
func At[T any](b []byte) *T { return &Slice[T](b)[0] }

// String views b as a string, which lasts as long as b is mapped and unchanged.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// IsZero reports whether every byte of s is zero.
func IsZero[T any](s []T) bool {
	b := Bytes(s)
	return bytes.Count(b, []byte{0}) == len(b)
}

// Align rounds n up to a multiple of to, which is a power of two.
func Align[N ~int | ~int64 | ~uint32 | ~uint64 | ~uintptr](n, to N) N {
	return (n + to - 1) &^ (to - 1)
}
