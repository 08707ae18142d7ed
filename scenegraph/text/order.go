package text

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/tally"
)

// An outline is a scene in the order of its text, which is depth-first. Rows keep their numbers.
type outline struct {
	*asset.SceneData
	order   []uint32    // the rows
	places  []uint32    // of each row, in that order
	keys    []asset.Key // that each row has or derives in the scene
	derived []asset.Key // that each would derive in the text
}

func outlineOf(s *asset.SceneData) (*outline, error) {
	if err := checkStructure(s); err != nil {
		return nil, err
	}
	o := &outline{SceneData: s, derived: s.DerivedKeys(), keys: make([]asset.Key, len(s.Nodes))}
	for row := range s.Nodes {
		o.keys[row] = cmp.Or(s.Nodes[row].Key, o.derived[row])
	}
	if o.arrange(); o.reordersNodes() {
		o.deriveAgain()
	}
	return o, o.checkKeys()
}

// node returns a copy of a row, with its key, and with its name as a draft has it.
func (o *outline) node(row uint32) asset.Node {
	n := o.Nodes[row]
	n.Name, n.Key = names.NFC(n.Name), o.keys[row]
	return n
}

func (o *outline) arrange() {
	sizes := make([]uint32, len(o.Nodes)) // of each row's subtree, without the row
	for row := len(o.Nodes) - 1; row > 0; row-- {
		sizes[o.Nodes[row].Parent] += sizes[row] + 1
	}
	o.order, o.places = make([]uint32, len(o.Nodes)), make([]uint32, len(o.Nodes))
	filled := make([]uint32, len(o.Nodes))
	for row := 1; row < len(o.Nodes); row++ {
		parent := o.Nodes[row].Parent
		o.places[row] = o.places[parent] + 1 + filled[parent]
		filled[parent] += sizes[row] + 1
		o.order[o.places[row]] = uint32(row)
	}
}

// reordersNodes reports whether the rows that make nodes come in another order in the text.
// Only then can they derive other keys there.
func (o *outline) reordersNodes() bool {
	var last uint32
	for _, row := range o.order {
		if o.Nodes[row].Kind != asset.OverrideNode {
			if row < last {
				return true
			}
			last = row
		}
	}
	return false
}

func (o *outline) deriveAgain() {
	sorted := asset.SceneData{Nodes: make([]asset.Node, len(o.Nodes))}
	for place, row := range o.order {
		sorted.Nodes[place] = o.node(row)
		sorted.Nodes[place].Parent = o.places[o.Nodes[row].Parent]
	}
	for place, key := range sorted.DerivedKeys() {
		o.derived[o.order[place]] = key
	}
}

func (o *outline) checkKeys() error {
	seen := tally.New(len(o.order))
	for _, row := range o.order {
		if o.Nodes[row].Kind != asset.OverrideNode && seen.Add(uint64(o.keys[row])) > 0 {
			return fmt.Errorf("node %q has the key %016x, as an earlier one does", o.node(row).Name, o.keys[row])
		}
	}
	return nil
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

// repeatedKey returns the first row that makes a node with the key of an earlier one, or 0.
func repeatedKey(nodes []asset.Node) int {
	seen := tally.New(len(nodes))
	return max(0, slices.IndexFunc(nodes, func(n asset.Node) bool { return n.Kind != asset.OverrideNode && seen.Add(uint64(n.Key)) > 0 }))
}
