// Package lz4 decodes LZ4 blocks. With AVX2, assembly takes all the sequences but those
// near a block's end. The rest, and every verdict on a bad block, is left to pierrec/lz4,
// which on other machines does it all.
package lz4

import "github.com/pierrec/lz4/v4"

//go:generate go run -C ../kernel/gen ./lz4 -out ../../lz4/decode_amd64.s

// A Block is some compressed bytes, and the place for exactly what they decode to.
type Block struct{ Dst, Src []byte }

// A cursor is a block that is decoded up to the start of a sequence.
type cursor struct {
	Block
	written, read int
}

// Decode decodes blocks, two at a time, and reports whether all were sound. Whatever they
// hold, it touches nothing outside their slices, which must not overlap.
func Decode(blocks ...Block) bool {
	for ; len(blocks) >= 2; blocks = blocks[2:] {
		pair := [2]cursor{{Block: blocks[0]}, {Block: blocks[1]}}
		if accelerated {
			decodeTwoAsm(&pair)
		}
		if !pair[0].finish() || !pair[1].finish() {
			return false
		}
	}
	return len(blocks) == 0 || (&cursor{Block: blocks[0]}).finish()
}

func (c *cursor) finish() bool {
	if accelerated {
		decodeOneAsm(c)
	}
	rest := c.Dst[c.written:len(c.Dst):len(c.Dst)]
	n, err := lz4.UncompressBlockWithDict(c.Src[c.read:], rest, c.Dst[:c.written])
	return err == nil && n == len(rest)
}
