// Package tally counts the keys of a scene's nodes, of which few come up twice.
package tally

import (
	"math/bits"
	"math/rand/v2"
)

// A Tally counts how often each key comes up. It notes first sightings in an open-addressed
// table, which is faster than a map. A search reads a byte for each slot, eight at a time,
// and so stays in the cache when the keys themselves would not.
type Tally struct {
	tags    []uint64    // a byte for each of a group's keys, from the lowest: 0x80 and seven bits of its hash
	groups  [][8]uint64 // with room to spare for every key
	repeats map[uint64]uint32
	salt    uint64 // random, so that no file can choose keys that collide
}

// New returns a tally for at most so many different keys.
func New(keys int) *Tally {
	groups := keys/5 + 1
	return &Tally{make([]uint64, groups), make([][8]uint64, groups), map[uint64]uint32{}, rand.Uint64()}
}

// Reset forgets every key.
func (t *Tally) Reset() {
	clear(t.tags)
	clear(t.repeats)
}

// Add counts a key once more, and returns how often it had come up before.
func (t *Tally) Add(key uint64) uint32 {
	if !t.search(key, true) {
		return 0
	}
	t.repeats[key]++
	return t.repeats[key]
}

// Has reports whether a key has come up.
func (t *Tally) Has(key uint64) bool { return t.search(key, false) }

// search reports whether the table has a key. If not, it may insert it.
func (t *Tally) search(key uint64, insert bool) bool {
	const ones, tops = 0x01010101_01010101, 0x80808080_80808080
	hash := Mix(key, t.salt)
	tag := hash&0xff | 0x80
	for g, _ := bits.Mul64(hash, uint64(len(t.tags))); ; g = (g + 1) % uint64(len(t.tags)) {
		tags, group := t.tags[g], &t.groups[g]
		unlike := tags ^ tag*ones
		for alike := (unlike - ones) &^ unlike & tops; alike != 0; alike &= alike - 1 {
			if group[bits.TrailingZeros64(alike)/8%8] == key {
				return true
			}
		}
		if used := uint(bits.Len64(tags)); used < 64 {
			if insert {
				t.tags[g], group[used/8] = tags|tag<<used, key
			}
			return false
		}
	}
}

// Distinct reports whether no key has come up twice.
func (t *Tally) Distinct() bool { return len(t.repeats) == 0 }

// Mix combines two keys, with the finaliser of SplitMix64. Paks hold keys that it has made.
func Mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
