package asset

import "github.com/quarry/quarry/internal/tally"

// A keyMaker derives the keys of rows that have none. A derived key depends on
// the parent's key, the row's name, and how many earlier siblings share that
// name, so edits elsewhere in the scene leave it alone.
type keyMaker struct {
	seen *tally.Tally // how often each first candidate has come up
}

// next returns the derived key of the next row that makes a node. For a prefab,
// name is the ID of its scene.
func (m *keyMaker) next(parent Key, name string) Key {
	key := mix(parent, KeyOf(name))
	if earlier := m.seen.Add(uint64(key)); earlier > 0 {
		key = mix(key, Key(earlier))
	}
	return key
}

// mix combines two keys.
func mix(a, b Key) Key { return max(Key(tally.Mix(uint64(a), uint64(b))), 1) }

// DerivedKeys returns the key that each row would get if it had none, given the
// keys that its ancestors have. For the root and for overrides that is zero.
func (s *SceneData) DerivedKeys() []Key {
	derived, _ := s.deriveKeys(tally.New(len(s.Nodes)))
	return derived
}

// deriveKeys also reports whether the derived keys are the rows' own, and are known to differ.
func (s *SceneData) deriveKeys(seen *tally.Tally) (derived []Key, final bool) {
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
	return derived, final && seen.Distinct()
}
