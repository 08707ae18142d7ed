// Package oggtest makes Ogg files for tests.
package oggtest

import (
	"encoding/binary"
	"slices"

	"github.com/quarry/quarry/loaders/internal/ogg"
)

// Stream returns the pages of a stream: one with its header of under 255 bytes,
// one with more set-up, and two of data that end at the given position.
func Stream(serial uint32, header string, granule int64) [][]byte {
	const first, last = 2, 4
	le := binary.LittleEndian
	var pages [][]byte
	for sequence, p := range []struct {
		flags   byte
		granule int64
		body    string
	}{{first, 0, header}, {0, 0, "set-up"}, {0, granule / 2, "data"}, {last, granule, "more"}} {
		page := le.AppendUint64(append([]byte("OggS\x00"), p.flags), uint64(p.granule))
		page = le.AppendUint32(le.AppendUint32(page, serial), uint32(sequence))
		page = slices.Concat(page, []byte{4: 1, 5: byte(len(p.body))}, []byte(p.body))
		le.PutUint32(page[22:], ogg.Checksum(page))
		pages = append(pages, page)
	}
	return pages
}

// File returns a file of one [Stream].
func File(header string, granule int64) []byte { return slices.Concat(Stream(1, header, granule)...) }

// Repaired returns a copy of a file in which each of the whole pages at the start has the right checksum.
func Repaired(file []byte) []byte {
	const headerSize = 27
	file = slices.Clone(file)
	for rest := file; ogg.Is(rest) && len(rest) >= headerSize; {
		size := headerSize + int(rest[headerSize-1])
		for _, segment := range rest[headerSize:min(size, len(rest))] {
			size += int(segment)
		}
		if size > len(rest) {
			break
		}
		binary.LittleEndian.PutUint32(rest[22:], ogg.Checksum(rest[:size]))
		rest = rest[size:]
	}
	return file
}
