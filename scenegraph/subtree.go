package scenegraph

import (
	"slices"

	"github.com/quarry/quarry/asset"
)

// A kit is a scene from which subtrees are cut, each at a cost that depends only on its own size.
type kit struct {
	*asset.SceneData
	firstChild, next []uint32
	sizes            []uint32         // of each row's subtree
	moves            map[uint32][]int // the positions of each row's
	keyed            map[asset.Key]uint32
	names            *nameIndex[uint32] // nil until a selector is no label
}

func newKit(s *asset.SceneData) *kit {
	k := &kit{
		SceneData: s, firstChild: make([]uint32, len(s.Nodes)), next: make([]uint32, len(s.Nodes)),
		sizes: make([]uint32, len(s.Nodes)), moves: map[uint32][]int{}, keyed: make(map[asset.Key]uint32, len(s.Nodes)),
	}
	for row := uint32(len(s.Nodes) - 1); row > 0; row-- {
		n := &s.Nodes[row]
		k.sizes[row]++
		k.sizes[n.Parent] += k.sizes[row]
		if k.next[row], k.firstChild[n.Parent] = k.firstChild[n.Parent], row; n.Kind == asset.TransformNode {
			k.keyed[n.Key] = row
		}
	}
	for i, m := range s.Moves {
		k.moves[m.Node] = append(k.moves[m.Node], i)
	}
	return k
}

// subtree returns the scene that has only one node under its root, with all that lies below that node.
func (k *kit) subtree(selector string) (asset.SceneColumns, error) {
	top, err := k.find(selector)
	if err != nil {
		return asset.SceneColumns{}, err
	}
	inside, moves := []uint32{top}, []int(nil)
	for i := 0; i < len(inside); i++ {
		for child := k.firstChild[inside[i]]; child != 0; child = k.next[child] {
			inside = append(inside, child)
		}
		moves = append(moves, k.moves[inside[i]]...)
	}
	slices.Sort(inside)
	slices.Sort(moves)
	renumbered := func(row uint32) uint32 {
		if i, found := slices.BinarySearch(inside, row); found {
			return uint32(i + 1)
		}
		return 0
	}
	part := asset.NewScene()
	part.Clips, part.Nodes = k.Clips, slices.Grow(part.Nodes, len(inside))
	for _, row := range inside {
		n := k.Nodes[row]
		n.Parent = renumbered(n.Parent)
		part.Add(n)
	}
	for _, i := range moves {
		if m := (asset.Move{Node: renumbered(k.Moves[i].Node), Parent: renumbered(k.Moves[i].Parent)}); m.Parent != 0 {
			part.Moves = append(part.Moves, m)
		}
	}
	d, err := part.Draft()
	if err != nil {
		return asset.SceneColumns{}, err
	}
	return asset.SceneType.Record(d).Columns(d.Parts, d.Deps), nil
}

// find returns the transform with the given label, path or unique name.
func (k *kit) find(selector string) (uint32, error) {
	if row, found := k.keyed[asset.KeyOf("node/"+selector)]; found {
		return row, nil
	}
	if k.names == nil {
		k.indexNames()
	}
	byPath, byName := k.names.atPath(selector), k.names.named[selector]
	for _, found := range [...][]uint32{byPath, byName} {
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return 0, &LookupError{Kind: "node", Name: selector, Matches: max(len(byPath), len(byName))}
}

// indexNames gives no path to what lies below a prefab, whose own nodes would be among its steps.
func (k *kit) indexNames() {
	const none = -1
	k.names = newNameIndex[uint32]()
	paths := make([]int, len(k.Nodes))
	for row := uint32(1); int(row) < len(k.Nodes); row++ {
		n := &k.Nodes[row]
		switch paths[row] = none; {
		case n.Kind != asset.TransformNode:
		case paths[n.Parent] == none:
			k.names.named[n.Name] = append(k.names.named[n.Name], row)
		default:
			paths[row] = k.names.add(row, n.Name, paths[n.Parent])
		}
	}
}
