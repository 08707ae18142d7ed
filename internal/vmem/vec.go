package vmem

import "github.com/quarry/quarry/internal/raw"

// A Vec is a growable array of pointer-free Ts in an arena. Growing moves it.
type Vec[T any] struct {
	Items []T // may be resliced at its end
	block []byte
}

// Reserve makes room for n more items.
func (v *Vec[T]) Reserve(a *Arena, n int) {
	if len(v.Items)+n > cap(v.Items) {
		v.grow(a, max(len(v.Items)+n, 2*cap(v.Items), 16))
	}
}

func (v *Vec[T]) grow(a *Arena, capacity int) {
	size := capacity * raw.Size[T]()
	if size > HugePage {
		size = raw.Align(size, HugePage) // or its end would be faulted in by small pages
	}
	block := a.Alloc(size)
	v.Items = append(raw.Slice[T](block)[:0], v.Items...)
	a.Free(v.block)
	v.block = block
}

// Append adds an item.
func (v *Vec[T]) Append(a *Arena, item T) {
	v.Reserve(a, 1)
	v.Items = append(v.Items, item)
}

// Zeros replaces the contents with n zero items, and returns them.
func (v *Vec[T]) Zeros(a *Arena, n int) []T {
	if n <= cap(v.Items) {
		clear(v.Items[:n])
	}
	v.Items = v.Items[:0]
	v.Reserve(a, n)
	v.Items = v.Items[:n]
	return v.Items
}

// Reset empties v, and frees its memory if it has room for more than keep items.
func (v *Vec[T]) Reset(a *Arena, keep int) {
	if v.Items = v.Items[:0]; cap(v.Items) > keep {
		a.Free(v.block)
		*v = Vec[T]{}
	}
}
