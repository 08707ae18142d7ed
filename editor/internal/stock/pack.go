package stock

import (
	"bytes"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/pak"
)

// Pack returns the bytes of a pak that has the assets.
func Pack(assets []*pak.Encoded) ([]byte, error) {
	size := 4096
	for _, a := range assets {
		for _, stored := range a.Stored {
			size += len(stored) + min(len(stored), 4096)
		}
	}
	file := make(buffer, 0, size)
	w := pak.NewWriter(&file)
	for _, a := range assets {
		if err := w.Add(a); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return file, err
}

type buffer []byte

func (b *buffer) WriteAt(data []byte, offset int64) (int, error) {
	if short := int(offset) + len(data) - len(*b); short > 0 {
		*b = append(*b, make([]byte, short)...)
	}
	return copy((*b)[offset:], data), nil
}

// Open takes over the bytes of a pak. A large one goes to a temporary file, so that a whole
// project need not fit in memory. The reader needs no closing: its room is freed with it.
func Open(name string, data []byte, limits asset.Limits) (*pak.Reader, error) {
	const large = 32 << 10
	size, o := int64(len(data)), pak.Options{Limits: limits}
	if size >= large {
		return pak.NewReader(temporary.keep(data), size, name, o)
	}
	return pak.NewReader(bytes.NewReader(slices.Clone(data)), size, name, o)
}
