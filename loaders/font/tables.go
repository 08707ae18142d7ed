package font

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
)

// A font starts with a directory, and a collection with the offsets of its fonts' directories:
//
//	version:4 tables:2 searchRange:2 entrySelector:2 rangeShift:2 (tag:4 checksum:4 offset:4 length:4)...
//	"ttcf" version:4 fonts:4 offset:4...
const (
	headerSize = 12
	entrySize  = 16
)

var be = binary.BigEndian

func isDirectory(data []byte) bool {
	return len(data) >= headerSize && slices.Contains([]string{"\x00\x01\x00\x00", "OTTO", "true"}, string(data[:4]))
}

func isCollection(data []byte) bool {
	return len(data) >= headerSize && (string(data[:8]) == "ttcf\x00\x01\x00\x00" || string(data[:8]) == "ttcf\x00\x02\x00\x00")
}

// isFont wants more than the version, which many other files start with by chance.
func isFont(head []byte) bool {
	if !isDirectory(head) || len(head) < headerSize+entrySize {
		return isCollection(head)
	}
	count, searchRange, firstTag := be.Uint16(head[4:]), be.Uint16(head[6:]), head[headerSize:][:4]
	return count > 0 && int(searchRange) == entrySize<<(bits.Len16(count)-1) &&
		!bytes.ContainsFunc(firstTag, func(r rune) bool { return r < ' ' || r > '~' })
}

// A directory lists the tables of one font, all of which lie within the file.
type directory struct{ file, entries []byte }

// find returns a table, or nil.
func (d directory) find(tag string) []byte {
	for entry := range slices.Chunk(d.entries, entrySize) {
		if string(entry[:4]) == tag {
			return d.file[be.Uint32(entry[8:]):][:be.Uint32(entry[12:])]
		}
	}
	return nil
}

// readTables returns the tables of the first font, once it has checked that those of all fonts are there.
func readTables(data []byte) (first directory, err error) {
	if !isCollection(data) {
		return readDirectory(data, 0)
	}
	const mostFonts = 1024 // they may share one long directory, which is checked for each
	count := int(be.Uint32(data[8:]))
	switch {
	case count < 1 || count > (len(data)-headerSize)/4:
		return first, fmt.Errorf("offset 8: a collection of %d bytes cannot hold %d fonts", len(data), count)
	case count > mostFonts:
		return first, fmt.Errorf("offset 8: a collection of %d fonts exceeds the limit of %d", count, mostFonts)
	}
	for i := count - 1; i >= 0 && err == nil; i-- {
		first, err = readDirectory(data, int64(be.Uint32(data[headerSize+4*i:])))
	}
	return first, err
}

func readDirectory(data []byte, at int64) (directory, error) {
	head := data[min(at, int64(len(data))):]
	if !isDirectory(head) {
		return directory{}, fmt.Errorf("offset %d: not a TrueType or OpenType font: it starts with %q", at, head[:min(len(head), 4)])
	}
	entries, size := head[headerSize:], int(be.Uint16(head[4:]))*entrySize
	if size > len(entries) {
		return directory{}, fmt.Errorf("offset %d: the file is cut short in its list of tables", len(data))
	}
	for entry := range slices.Chunk(entries[:size], entrySize) {
		if int64(be.Uint32(entry[8:]))+int64(be.Uint32(entry[12:])) > int64(len(data)) {
			return directory{}, fmt.Errorf("offset %d: the file is cut short in its %q table", len(data), entry[:4])
		}
	}
	return directory{data, entries[:size]}, nil
}
