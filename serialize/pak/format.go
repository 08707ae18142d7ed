// Package pak reads and writes paks: files of assets in the runtime's own layout.
//
// A pak is little-endian and deterministic. All padding is zero, and no clock
// time is stored. Every struct in this file is stored as it is declared.
//
//	+--------------------------+ 0
//	| header                   |
//	+--------------------------+ 128
//	| part, part, part ...     |  in the order added, each stored once; aligned to
//	|                          |  64 bytes, or to 4,096 if raw and 64 KiB or more
//	+--------------------------+ header.indexOffset
//	| index:                   |  every span below is relative to its start
//	|   for each asset: names, |
//	|     record, tables,      |
//	|     properties,          |
//	|     []dependency, []Part |
//	|   []storedType           |  header.types
//	|   []entry, by ID         |  header.entries
//	|   []uint32, by name      |  header.byName: positions among the entries
//	|   []ID, sorted           |  header.removed: what a patch takes from its base
//	+--------------------------+ header.size
//
// The index comes last so that a writer need not hold the parts in memory. An LZ4
// part is cut into blocks of 256 KiB, which decode independently:
//
//	| end of block 0 | end of block 1 | ... | block 0 | block 1 | ...
//
// Each end is a uint64 that counts from the part's start. A block that did not
// shrink is stored raw, which shows in its length.
package pak

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"unsafe"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// FormatVersion is the version of the layout that this package writes.
const FormatVersion = 1

// Magic begins every pak. Its last bytes show up a transfer in text mode.
const Magic = "\x89QPAK\r\n\x1a"

// ErrCorrupt is wrapped by every error that blames the bytes of a pak.
var ErrCorrupt = errors.New("damaged pak")

const (
	headerSize     = 128
	versionEnd     = 12  // all that is the same in every version of the format
	longestType    = 255 // the bytes of a type's name, which is hashed with each asset
	partAlign      = 64
	pageAlign      = 4096
	pageAlignAbove = 64 << 10
	blockSize      = 256 << 10
)

type header struct {
	magic       [8]byte
	version     uint32
	main        uint32 // the position of the main asset among the entries, from 1; 0 for none
	size        uint64 // of the whole file
	indexOffset uint64
	types       asset.Span[storedType]
	entries     asset.Span[entry]
	byName      asset.Span[uint32]
	removed     asset.Span[handle.ID]
	hash        Hash // of the entries' IDs, names and hashes, and of the removals
	base        Hash // the hash of the pak that this one patches, or zero
	baseName    asset.Text
	_           [16]byte
	indexCRC    uint32
	crc         uint32 // of all that precedes it
}

var _ = [1]struct{}{}[unsafe.Sizeof(header{})-headerSize]

type storedType struct {
	name       asset.Text
	version    uint32
	recordSize uint32
}

type entry struct {
	id     handle.ID
	hash   Hash // see Encoded.Hash
	name   asset.Text
	folded asset.Text // the name as it is compared
	record asset.Span[byte]
	tables asset.Span[byte]
	props  asset.Span[byte]
	deps   asset.Span[dependency]
	parts  asset.Span[Part]
	typ    uint32 // a position among the types
	_      uint32
}

type dependency struct {
	id   handle.ID
	name asset.Text
}

// Codec is how a part is stored.
type Codec uint32

// The codecs.
const (
	Raw Codec = iota // as it is used, so that it can be used in place
	LZ4
)

// A Part describes one piece of bulk data.
type Part struct {
	Offset int64  // in the file
	Stored int64  // bytes in the file
	Size   int64  // bytes once decoded
	Hash   Hash   // of the decoded bytes
	CRC    uint32 // CRC-32 (IEEE) of the stored bytes
	Codec  Codec
}

// A Hash identifies content: the first half of its SHA-256.
type Hash [16]byte

// String returns 32 hexadecimal digits.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

func hashBytes(data []byte) Hash {
	sum := sha256.Sum256(data)
	return Hash(sum[:len(Hash{})])
}

// hashFields hashes each field after its length as a uint64.
func hashFields(fields ...[]byte) Hash {
	h := sha256.New()
	for _, field := range fields {
		h.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(field))))
		h.Write(field)
	}
	return Hash(h.Sum(nil))
}
