package text

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
)

// depthFirst returns a shallow copy of s in the order of its text, in which every
// row has the key that it has or derives in s.
func depthFirst(s *asset.SceneData) (*asset.SceneData, error) {
	if err := checkStructure(s); err != nil {
		return nil, err
	}
	sizes := make([]uint32, len(s.Nodes)) // of each row's subtree, without the row
	for row := len(s.Nodes) - 1; row > 0; row-- {
		sizes[s.Nodes[row].Parent] += sizes[row] + 1
	}
	sorted := &asset.SceneData{Nodes: make([]asset.Node, len(s.Nodes)), Clips: s.Clips}
	sorted.Nodes[0] = s.Nodes[0]
	places, filled := make([]uint32, len(s.Nodes)), make([]uint32, len(s.Nodes))
	derived := s.DerivedKeys()
	for row := 1; row < len(s.Nodes); row++ {
		n := s.Nodes[row]
		n.Name = names.NFC(n.Name) // as a draft has it
		places[row] = places[n.Parent] + 1 + filled[n.Parent]
		filled[n.Parent] += sizes[row] + 1
		if n.Parent = places[n.Parent]; n.Key == 0 {
			n.Key = derived[row]
		}
		sorted.Nodes[places[row]] = n
	}
	for _, m := range s.Moves {
		sorted.Moves = append(sorted.Moves, asset.Move{Node: places[m.Node], Parent: places[m.Parent]})
	}
	return sorted, checkKeys(sorted.Nodes)
}

func checkStructure(s *asset.SceneData) error {
	if len(s.Nodes) == 0 {
		return errors.New("the scene has no root: start from asset.NewScene")
	}
	if root := &s.Nodes[0]; root.Parent != 0 || root.Kind != asset.TransformNode || root.Name != "" {
		return errors.New("the first row is not the scene's root, which is an unnamed transform")
	}
	for row := 1; row < len(s.Nodes); row++ {
		if n := &s.Nodes[row]; int64(n.Parent) >= int64(row) {
			return fmt.Errorf(`rule "no cycles": node %q comes before its parent`, n.Name)
		}
	}
	for _, m := range s.Moves {
		if m.Node == 0 || int64(max(m.Node, m.Parent)) >= int64(len(s.Nodes)) {
			return fmt.Errorf("node %d cannot move to node %d", m.Node, m.Parent)
		}
	}
	return nil
}

func checkKeys(nodes []asset.Node) error {
	if row := repeatedKey(nodes); row != 0 {
		return fmt.Errorf("node %q has the key %016x, as an earlier one does", nodes[row].Name, nodes[row].Key)
	}
	return nil
}

// repeatedKey returns the first row that makes a node with the key of an earlier one, or 0.
func repeatedKey(nodes []asset.Node) int {
	seen := make(map[asset.Key]bool, len(nodes))
	return max(0, slices.IndexFunc(nodes, func(n asset.Node) bool {
		if n.Kind == asset.OverrideNode {
			return false
		}
		repeated := seen[n.Key]
		seen[n.Key] = true
		return repeated
	}))
}
