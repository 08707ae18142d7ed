package inflate

import (
	"bytes"
	"math/bits"
	"slices"
)

// A meaning is what a symbol stands for, with the width of its code. Zero is no symbol.
//
//	| base: 16 | 0 | literal | match | end | extra bits: 4 | 0 | width: 4 |
type meaning uint32

const (
	endOfBlock meaning = 1 << (12 + iota)
	match
	literal
)

func (m meaning) width() uint { return uint(m & 15) }
func (m meaning) extra() uint { return uint(m >> 8 & 15) }
func (m meaning) base() int   { return int(m >> 16) }

const fixedLengths = 288

var fixedWidths = slices.Concat(bytes.Repeat([]byte{8}, 144), bytes.Repeat([]byte{9}, 112),
	bytes.Repeat([]byte{7}, 24), bytes.Repeat([]byte{8}, 8), bytes.Repeat([]byte{5}, 32))

var lengthMeanings, distanceMeanings = func() (lengths [288]meaning, distances [32]meaning) {
	for i := range 256 {
		lengths[i] = meaning(i)<<16 | literal
	}
	ranges := func(dst []meaning, base, perWidth int) {
		for i := range dst {
			extra := max(i/perWidth-1, 0)
			dst[i], base = meaning(base<<16|extra<<8)|match, base+1<<extra
		}
	}
	lengths[256], lengths[285] = endOfBlock, 258<<16|match
	ranges(lengths[257:285], 3, 4)
	ranges(distances[:30], 1, 2)
	return lengths, distances
}()

const (
	widest    = 15
	tableBits = 10
)

// A code is a canonical Huffman code.
type code struct {
	table  [1 << tableBits]meaning // by the next bits; zero for a wider code
	counts [widest + 1]int         // by width
	sorted [288]meaning            // in order of code
}

// build returns false unless the codes are just as many as their widths allow, or none, or one of one bit.
func (c *code) build(widths []uint8, meanings []meaning) bool {
	*c = code{}
	for _, width := range widths {
		c.counts[width]++
	}
	c.counts[0] = 0
	var next, place [widest + 1]int
	for width := 1; width <= widest; width++ {
		next[width], place[width] = (next[width-1]+c.counts[width-1])<<1, place[width-1]+c.counts[width-1]
		if next[width]+c.counts[width] > 1<<width {
			return false
		}
	}
	if total := place[widest] + c.counts[widest]; next[widest]+c.counts[widest] != 1<<widest && total > min(c.counts[1], 1) {
		return false
	}
	for symbol, width := range widths {
		if width == 0 {
			continue
		}
		m := meanings[symbol] | meaning(width)
		for i := int(bits.Reverse16(uint16(next[width])) >> (16 - width)); width <= tableBits && i < len(c.table); i += 1 << width {
			c.table[i] = m
		}
		c.sorted[place[width]] = m
		next[width], place[width] = next[width]+1, place[width]+1
	}
	return true
}

// find returns the symbol that some bits start with, the lowest first.
func (c *code) find(next uint64) (m meaning) {
	if m = c.table[next%(1<<tableBits)]; m == 0 {
		m = c.search(next)
	}
	return m
}

func (c *code) search(next uint64) meaning {
	rank, place := 0, 0 // among the codes of one width, and of the first of those
	for _, count := range c.counts[1:] {
		if rank, next = rank<<1|int(next&1), next>>1; rank < count {
			return c.sorted[place+rank]
		}
		rank, place = rank-count, place+count
	}
	return 0
}
