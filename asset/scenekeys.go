package asset

import (
	"math/bits"
	"math/rand/v2"
)

// A keyTally counts how often each key comes up. Few come up twice, so it notes first
// sightings in an open-addressed table, which is faster than a map. A search reads a byte for
// each slot, eight at a time, and so stays in the cache when the keys themselves would not.
type keyTally struct {
	tags    []uint64 // a byte for each of a group's keys, from the lowest: 0x80 and seven bits of its hash
	groups  [][8]Key // with room to spare for every key
	repeats map[Key]uint32
	salt    Key // random, so that no file can choose keys that collide
}

func newKeyTally(keys int) *keyTally {
	groups := keys/5 + 1
	return &keyTally{make([]uint64, groups), make([][8]Key, groups), map[Key]uint32{}, Key(rand.Uint64())}
}

func (t *keyTally) reset() {
	clear(t.tags)
	clear(t.repeats)
}

// add counts a key once more, and returns how often it had come up before.
func (t *keyTally) add(key Key) uint32 {
	const ones, tops = 0x01010101_01010101, 0x80808080_80808080
	hash := uint64(mix(key, t.salt))
	tag := hash&0xff | 0x80
	for g, _ := bits.Mul64(hash, uint64(len(t.tags))); ; g = (g + 1) % uint64(len(t.tags)) {
		tags, group := t.tags[g], &t.groups[g]
		unlike := tags ^ tag*ones
		for alike := (unlike - ones) &^ unlike & tops; alike != 0; alike &= alike - 1 {
			if group[bits.TrailingZeros64(alike)/8%8] == key {
				t.repeats[key]++
				return t.repeats[key]
			}
		}
		if used := uint(bits.Len64(tags)); used < 64 {
			t.tags[g], group[used/8] = tags|tag<<used, key
			return 0
		}
	}
}

// A keyMaker derives the keys of rows that have none. A derived key depends on
// the parent's key, the row's name, and how many earlier siblings share that
// name, so edits elsewhere in the scene leave it alone.
type keyMaker struct {
	seen *keyTally // how often each first candidate has come up
}

// next returns the derived key of the next row that makes a node. For a prefab,
// name is the ID of its scene.
func (m *keyMaker) next(parent Key, name string) Key {
	key := mix(parent, KeyOf(name))
	if earlier := m.seen.add(key); earlier > 0 {
		key = mix(key, Key(earlier))
	}
	return key
}

// mix combines two keys, with the finaliser of SplitMix64.
func mix(a, b Key) Key {
	x := a*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return max(x^x>>31, 1)
}

// DerivedKeys returns the key that each row would get if it had none, given the
// keys that its ancestors have. For the root and for overrides that is zero.
func (s *SceneData) DerivedKeys() []Key {
	derived, _ := s.deriveKeys(newKeyTally(len(s.Nodes)))
	return derived
}

// deriveKeys also reports whether the derived keys are the rows' own, and are known to differ.
func (s *SceneData) deriveKeys(seen *keyTally) (derived []Key, final bool) {
	derived, final = make([]Key, len(s.Nodes)), true
	scope := make([]Key, len(s.Nodes)) // what each row's children derive from
	maker := keyMaker{seen}
	for i := 1; i < len(s.Nodes); i++ {
		n := &s.Nodes[i]
		final = final && n.Key == 0
		parent := scope[min(int(n.Parent), i)]
		switch {
		case n.Kind == OverrideNode:
			scope[i] = mix(parent, KeyOf(n.Name))
			continue
		case n.Kind == PrefabNode && n.Details != nil:
			id := n.Details.Prefab.ID // which, unlike the name, survives a rename
			if id.IsZero() {
				id = Named(n.Details.Prefab.Name).ID
			}
			derived[i] = maker.next(parent, id.String())
		default:
			derived[i] = maker.next(parent, n.Name)
		}
		if scope[i] = n.Key; n.Key == 0 {
			scope[i] = derived[i]
		}
	}
	return derived, final && len(seen.repeats) == 0
}
