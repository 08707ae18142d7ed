package asset

import (
	"math/bits"
	"math/rand/v2"
)

// A keyTally counts how often each key comes up. Few come up twice, so it notes
// first sightings in an open-addressed table, which is faster than a map.
type keyTally struct {
	slots   []Key // with room to spare for every key; zero is free
	repeats map[Key]uint32
	salt    Key // random, so that no file can choose keys that collide
}

func newKeyTally(keys int) keyTally {
	slots := make([]Key, 2*keys+1)
	clear(slots) // brings it into the cache in order, instead of by a miss for each key
	return keyTally{slots, map[Key]uint32{}, Key(rand.Uint64())}
}

// add counts a non-zero key once more, and returns how often it had come up before.
func (t *keyTally) add(key Key) uint32 {
	i, _ := bits.Mul64(uint64(mix(key, t.salt)), uint64(len(t.slots)))
	for t.slots[i] != 0 {
		if t.slots[i] == key {
			t.repeats[key]++
			return t.repeats[key]
		}
		if i++; i == uint64(len(t.slots)) {
			i = 0
		}
	}
	t.slots[i] = key
	return 0
}

// A keyMaker derives the keys of rows that have none. A derived key depends on
// the parent's key, the row's name, and how many earlier siblings share that
// name, so edits elsewhere in the scene leave it alone.
type keyMaker struct {
	seen keyTally // how often each first candidate has come up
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
	derived := make([]Key, len(s.Nodes))
	scope := make([]Key, len(s.Nodes)) // what each row's children derive from
	maker := keyMaker{seen: newKeyTally(len(s.Nodes))}
	for i := 1; i < len(s.Nodes); i++ {
		n := &s.Nodes[i]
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
	return derived
}
