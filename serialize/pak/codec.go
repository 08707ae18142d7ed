package pak

import (
	"encoding/binary"
	"fmt"

	compressor "github.com/pierrec/lz4/v4"

	"github.com/quarry/quarry/internal/crc"
	"github.com/quarry/quarry/internal/lz4"
)

const blockEndSize = 8

// encodePart returns data as it is to be stored. LZ4 is used only where it saves
// a sixteenth, since raw data needs no decoding and no memory of its own.
func encodePart(data []byte, codec Codec) (Part, []byte) {
	p, stored := Part{Size: int64(len(data)), Hash: hashBytes(data)}, data
	if codec == LZ4 {
		if packed := compress(data); len(packed) < len(data)-len(data)/16 {
			p.Codec, stored = LZ4, packed
		}
	}
	p.Stored, p.CRC = int64(len(stored)), crc.Checksum(stored)
	return p, stored
}

func compress(data []byte) []byte {
	blocks := Part{Size: int64(len(data))}.Blocks()
	packed := make([]byte, blocks*blockEndSize, blocks*blockEndSize+len(data)/2)
	scratch := make([]byte, compressor.CompressBlockBound(min(len(data), blockSize)))
	for i := range blocks {
		block := data[i*blockSize : min((i+1)*blockSize, len(data))]
		if n, err := compressor.CompressBlock(block, scratch, nil); err == nil && n > 0 && n < len(block) {
			block = scratch[:n]
		}
		packed = append(packed, block...)
		binary.LittleEndian.PutUint64(packed[i*blockEndSize:], uint64(len(packed)))
	}
	return packed
}

// Blocks returns how many pieces of an LZ4 part can be decoded in parallel.
func (p Part) Blocks() int { return int((p.Size + blockSize - 1) / blockSize) }

// Check returns an error unless stored matches the part's checksum.
func (p Part) Check(stored []byte) error {
	if int64(len(stored)) != p.Stored || crc.Checksum(stored) != p.CRC {
		return fmt.Errorf("%w: the %d bytes at offset %d fail their checksum", ErrCorrupt, p.Stored, p.Offset)
	}
	return nil
}

// DecodeBlocks decodes blocks lo up to hi of an LZ4 part into their places in dst, which has
// the part's Size. Two at a time are faster than one. Damaged bytes are safe to decode, but
// only Check is sure to notice them.
func (p Part) DecodeBlocks(dst, stored []byte, lo, hi int) error {
	for ; lo < hi; lo += 2 {
		pair := make([]lz4.Block, 0, 2)
		for i := lo; i < min(lo+2, hi); i++ {
			from, to := p.block(stored, i), dst[i*blockSize:min((i+1)*blockSize, len(dst))]
			if len(from) == len(to) {
				copy(to, from)
			} else {
				pair = append(pair, lz4.Block{Dst: to, Src: from})
			}
		}
		if !lz4.Decode(pair...) {
			return fmt.Errorf("%w: the part at offset %d is not valid LZ4, at or after block %d", ErrCorrupt, p.Offset, lo)
		}
	}
	return nil
}

// block returns the stored bytes of a block, or none if its bounds make no sense.
func (p Part) block(stored []byte, i int) []byte {
	le := binary.LittleEndian
	start, end := uint64(p.Blocks()*blockEndSize), le.Uint64(stored[i*blockEndSize:])
	if i > 0 {
		start = le.Uint64(stored[(i-1)*blockEndSize:])
	}
	if start > end || end > uint64(len(stored)) {
		return nil
	}
	return stored[start:end]
}

// Decode checks a part's stored bytes and returns its data, which for a raw part is stored itself.
func (p Part) Decode(stored []byte) ([]byte, error) {
	if err := p.Check(stored); err != nil || p.Codec == Raw {
		return stored, err
	}
	data := make([]byte, p.Size)
	if err := p.DecodeBlocks(data, stored, 0, p.Blocks()); err != nil {
		return nil, err
	}
	return data, nil
}

// sound reports whether the part's sizes are possible for its codec.
func (p Part) sound() bool {
	const maxRatio = 256 // one byte of LZ4 lengthens a match by at most 255
	switch p.Codec {
	case Raw:
		return p.Size == p.Stored
	case LZ4:
		return p.Stored < p.Size && p.Size/maxRatio <= p.Stored && int64(p.Blocks())*blockEndSize <= p.Stored
	}
	return false
}
