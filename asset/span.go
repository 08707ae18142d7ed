package asset

import (
	"fmt"

	"github.com/quarry/quarry/internal/raw"
)

// A Span addresses an array of pointer-free Ts in an asset's tables, or in a part.
type Span[T any] struct {
	Offset uint32 // in bytes, a multiple of 8
	Count  uint32 // in Ts
}

// Text is a Span that holds UTF-8.
type Text = Span[byte]

const spanAlign = 8

// Append copies items to the end of *data, which must stay under 4 GiB, and returns their Span.
func Append[T any](data *[]byte, items []T) Span[T] {
	if len(items) == 0 {
		return Span[T]{}
	}
	var padding [spanAlign]byte
	offset := raw.Align(len(*data), spanAlign)
	*data = append(append(*data, padding[:offset-len(*data)]...), raw.Bytes(items)...)
	return Span[T]{uint32(offset), uint32(len(items))}
}

// AppendText copies s to the end of *data, and returns its Span.
func AppendText(data *[]byte, s string) Text { return Append(data, []byte(s)) }

// In returns the array, in place, or nil if it does not lie within data.
func (s Span[T]) In(data []byte) []T {
	if !s.Fits(data) {
		return nil
	}
	return raw.Slice[T](data[s.Offset:][:int(s.Count)*raw.Size[T]()])
}

// Text returns a copy of the array's bytes as a string.
func (s Span[T]) Text(data []byte) string { return string(raw.Bytes(s.In(data))) }

// Fits reports whether the array is aligned and lies within data.
func (s Span[T]) Fits(data []byte) bool {
	return s.Offset%spanAlign == 0 && uint64(s.Offset)+uint64(s.Count)*uint64(raw.Size[T]()) <= uint64(len(data))
}

// A Shape is what a record can be checked against before its parts are loaded.
type Shape struct {
	Tables    []byte
	PartSizes []int64 // decoded
	Deps      int     // how many there are, gaps included
}

// CheckPart returns an error unless p exists and has the given size. What says
// what the part holds. A size of -1 accepts any, and a size of 0 also the zero Part.
func (s Shape) CheckPart(what string, p Part, size int64) error {
	switch {
	case p == 0 && size == 0:
		return nil
	case p == 0 || uint64(p) > uint64(len(s.PartSizes)):
		return fmt.Errorf("%s: no part %d among %d", what, p, len(s.PartSizes))
	case size != -1 && s.PartSizes[p-1] != size:
		return fmt.Errorf("%s: part %d has %d bytes where %d are needed", what, p, s.PartSizes[p-1], size)
	}
	return nil
}

// CheckRef returns an error unless r is zero or lies in the dependency list.
func (s Shape) CheckRef(what string, r Ref) error {
	if uint64(r) > uint64(s.Deps) {
		return fmt.Errorf("%s: no dependency %d among %d", what, r, s.Deps)
	}
	return nil
}

// A room is what is left of some data for the spans that have yet to be checked. Spans that
// shared their items could make checking and unpacking take the square of the data's size.
type room struct {
	data []byte
	left int64
}

func roomIn(data []byte) *room { return &room{data, int64(len(data))} }

// takes is Fits for a span whose items are its own, and counts them against the room.
func (s Span[T]) takes(r *room) bool {
	r.left -= int64(s.Count) * int64(raw.Size[T]())
	return r.left >= 0 && s.Fits(r.data)
}

// checkSpans returns an error unless every span's Fits or takes was true.
func checkSpans(what string, fits ...bool) error {
	for _, ok := range fits {
		if !ok {
			return fmt.Errorf("%s: a table lies outside the asset, or over another", what)
		}
	}
	return nil
}
