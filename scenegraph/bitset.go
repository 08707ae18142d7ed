package scenegraph

import "math/bits"

const wordBits = 64

// A bitset has a bit for each node of a tile.
type bitset struct {
	used  uint64 // a bit for each word that may not be zero
	words [tileSize / wordBits]uint64
}

func (b *bitset) has(i uint32) bool { return b.words[i%tileSize/wordBits]>>(i%wordBits)&1 != 0 }

func (b *bitset) or(word uint32, set uint64) {
	b.words[word%wordBits] |= set
	b.used |= 1 << (word % wordBits)
}

func (b *bitset) remove(i uint32) { b.words[i%tileSize/wordBits] &^= 1 << (i % wordBits) }

func (b *bitset) add(i uint32) { b.or(i/wordBits, 1<<(i%wordBits)) }

// addRange sets the bits from lo up to hi.
func (b *bitset) addRange(lo, hi uint32) {
	if lo >= hi {
		return
	}
	const all = ^uint64(0)
	first, last := lo/wordBits%wordBits, (hi-1)/wordBits%wordBits
	b.used |= all << first & (all >> (wordBits - 1 - last))
	set := all << (lo % wordBits)
	for w := first; w < last; w++ {
		b.words[w], set = b.words[w]|set, all
	}
	b.words[last] |= set & (all >> (-hi % wordBits))
}

func (b *bitset) clear() {
	for ; b.used != 0; b.used &= b.used - 1 {
		b.words[bits.TrailingZeros64(b.used)%wordBits] = 0
	}
}

// run returns the first run of set bits at or after from. If there is none, lo is tileSize.
func (b *bitset) run(from uint32) (lo, hi uint32) {
	for w := from / wordBits; w < wordBits; w += 1 + uint32(bits.TrailingZeros64(b.used>>w>>1)) {
		set := b.words[w]
		if w == from/wordBits {
			set &= ^uint64(0) << (from % wordBits)
		}
		if set == 0 {
			continue
		}
		lo = w*wordBits + uint32(bits.TrailingZeros64(set))
		set |= set - 1 // fill the bits below the run
		for set == ^uint64(0) && w+1 < wordBits {
			w++
			set = b.words[w]
		}
		return lo, w*wordBits + uint32(bits.TrailingZeros64(^set))
	}
	return tileSize, tileSize
}

// A blockSet has a bit for each block of a tile.
type blockSet [tileSize / lanes / wordBits]uint64

func (b *blockSet) add(block uint32) { b[block/wordBits] |= 1 << (block % wordBits) }

func (b *blockSet) has(block uint32) bool { return b[block/wordBits]>>(block%wordBits)&1 != 0 }
