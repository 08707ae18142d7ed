package scenegraph

import (
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// overrides is the part of a spawner that changes the nodes of prefabs. Every
// override finds its target in the prefab as it was spawned: it does not see the
// outer scene's own nodes, and renames, moves and removals come last.
type overrides struct {
	targets map[uint32]handle.Handle // by row
	lost    map[uint32]bool          // rows whose target or prefab has vanished
	pending []uint32                 // rows that rename or remove
	finders map[*node]finder         // by the scope that each searches
}

// override finds an override's target and changes it. If the target has
// vanished and may, it returns nil, and the row's children go to its parent's node.
func (s *spawner) override(row uint32) (*node, error) {
	t, parent := s.template, s.template.Parents[row]
	if s.slots[row] = 0; s.targets == nil {
		s.targets, s.finders = map[uint32]handle.Handle{}, map[*node]finder{}
	}
	scope := s.nodeOf(parent)
	if s.targets[row] = scope.self; s.lost[parent] {
		s.lose(row)
		return nil, nil
	}
	n, err := s.target(scope, t.Keys[row], t.Name(row))
	if err != nil {
		s.lose(row)
		return nil, s.tolerate(err)
	}
	s.targets[row] = n.self

	flags, local, wanted := t.Flags[row], s.local(n), &t.Locals[row]
	if flags&asset.SetsPosition != 0 {
		local.Position = wanted.Position
	}
	if flags&asset.SetsRotation != 0 {
		local.Rotation = wanted.Rotation
	}
	if flags&asset.SetsScale != 0 {
		local.Scale = wanted.Scale
	}
	s.SetLocal(n.self, local)
	if flags&asset.DropsAssets != 0 {
		s.looked += int64(s.header(n).Children.Len)
		for _, child := range s.attachments(n) {
			s.detach(n, child)
		}
	}
	if flags&asset.DropsDetails != 0 {
		s.dropDetails(n)
	}
	if flags&(asset.SetsName|asset.Removed) != 0 {
		s.pending = append(s.pending, row)
	}
	return n, s.checkLooks()
}

func (s *spawner) lose(row uint32) {
	if s.lost == nil {
		s.lost = map[uint32]bool{}
	}
	s.lost[row] = true
}

func (s *spawner) target(scope *node, key asset.Key, selector string) (*node, error) {
	origin := s.header(scope).Origin
	switch {
	case key != 0:
		if n := s.keyed(origin, key); n != nil {
			return n, nil
		}
		return nil, &LookupError{Kind: "node", Name: strings.Clone(selector), Hint: "it is gone from " + s.instances[origin].template.dep.String()}
	case selector == "":
		return scope, nil
	}
	f := s.finders[scope]
	f.Graph, f.top, f.skip, f.visited = s.Graph, scope, s.instance, 0
	n, err := f.find(selector)
	s.finders[scope], s.looked = f, s.looked+f.visited+int64(len(selector)/trimming)
	return n, err
}

// rearrange applies the scene's renames, then its moves, then its removals.
func (s *spawner) rearrange() error {
	t := s.template
	if len(s.pending) > 0 {
		newNames := map[uint32]string{}
		for _, d := range t.details {
			newNames[d.row] = d.NewName
		}
		for _, row := range s.pending {
			if t.Flags[row]&asset.SetsName != 0 {
				s.rename(s.nodeOf(row), newNames[row])
			}
		}
	}
	for _, m := range t.Moves {
		if s.lost[m.Node] && t.Kinds[m.Node] == asset.OverrideNode {
			continue
		}
		if err := s.tolerate(s.move(s.nodeOf(m.Node), s.nodeOf(m.Parent))); err != nil {
			return err
		}
	}
	for _, row := range s.pending {
		if n := s.nodes.Get(s.targets[row]); n != nil && t.Flags[row]&asset.Removed != 0 {
			s.destroy(n)
		}
	}
	return nil
}

// move only relinks n, and leaves its subtree to the end of the spawn.
func (s *spawner) move(n, parent *node) error {
	if s.contains(n, parent) {
		return s.cycleError(n, parent)
	}
	s.removeChild(s.nodes.Slot(n.parent), n.sibling)
	n.parent, n.sibling, s.moved = parent.self.Payload(), s.appendChild(s.header(parent), n.self), true
	return nil
}
