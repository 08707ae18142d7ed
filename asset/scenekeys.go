package asset

import (
	"math/bits"
	"math/rand/v2"

	"github.com/quarry/quarry/internal/names"
)

// A keyTally counts how often each key comes up, several times as fast as a map.
// It is an open-addressed table, made with room for every key.
type keyTally struct {
	slots  []uint32 // positions in counts, from 1; small, so that it stays in cache
	counts []keyCount
	salt   Key // random, so that no file can choose keys that collide
}

type keyCount struct {
	key   Key
	count uint32
}

func newKeyTally(keys int) keyTally {
	return keyTally{make([]uint32, 3*keys+1), make([]keyCount, 0, keys), Key(rand.Uint64())}
}

// add counts key once more, and returns how often it had come up before.
func (t *keyTally) add(key Key) uint32 {
	i, _ := bits.Mul64(uint64(mix(key, t.salt)), uint64(len(t.slots)))
	for t.slots[i] != 0 {
		if c := &t.counts[t.slots[i]-1]; c.key == key {
			c.count++
			return c.count - 1
		}
		if i++; i == uint64(len(t.slots)) {
			i = 0
		}
	}
	t.counts = append(t.counts, keyCount{key, 1})
	t.slots[i] = uint32(len(t.counts))
	return 0
}

// A keyMaker derives the keys of rows that have none. A derived key depends on
// the parent's key, the row's name, and how many earlier siblings share that
// name, so edits elsewhere in the scene leave it alone.
type keyMaker struct {
	seen keyTally // how often each first candidate has come up
}

// next returns the derived key of the next row that makes a node. For a prefab,
// name is the name of its scene.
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
			derived[i] = maker.next(parent, names.Fold(n.Details.Prefab.Name))
		default:
			derived[i] = maker.next(parent, n.Name)
		}
		if scope[i] = n.Key; n.Key == 0 {
			scope[i] = derived[i]
		}
	}
	return derived
}
