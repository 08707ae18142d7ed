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

	searches map[*node]int
	names    map[*node]map[string][]*node // for prefabs that are searched often
}

// manySearches is the number of searches of one prefab that pays for an index of its names.
const manySearches = 8

// override finds an override's target and changes it. If the target has
// vanished and may, it returns nil, and the row's children go to its parent's node.
func (s *spawner) override(row uint32) (*node, error) {
	t, parent := s.template, s.template.Parents[row]
	if s.slots[row] = 0; s.targets == nil {
		s.targets, s.searches, s.names = map[uint32]handle.Handle{}, map[*node]int{}, map[*node]map[string][]*node{}
	}
	scope := s.nodeOf(parent)
	if s.targets[row] = scope.self; s.lost[parent] {
		s.lose(row)
		return nil, nil
	}
	n, err := s.target(scope, t.Keys[row], t.Name(row))
	if err != nil {
		s.lose(row)
		return nil, s.missing(err)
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
		for _, child := range s.attachments(n) {
			s.detach(n, child)
		}
	}
	if flags&asset.DropsDetails != 0 {
		if s.setDetails(n, details{}); s.header(n).Item == 0 {
			s.play(n.self, asset.Playing{})
		}
	}
	if flags&(asset.SetsName|asset.Removed) != 0 {
		s.pending = append(s.pending, row)
	}
	return n, nil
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
	if s.searches[scope]++; s.searches[scope] == manySearches {
		s.names[scope] = s.nameIndex(scope, s.instance)
	}
	if named := s.names[scope][selector]; len(named) == 1 && !strings.Contains(selector, "/") {
		return named[0], nil
	}
	return s.find(scope, strings.Clone(selector), s.instance)
}

func (g *Graph) nameIndex(top *node, skip uint32) map[string][]*node {
	index := map[string][]*node{}
	g.eachNamed(top, skip, func(n *node, name string) { index[name] = append(index[name], n) })
	return index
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
		if err := s.Reparent(s.nodeOf(m.Node).self, s.nodeOf(m.Parent).self, KeepLocal); err != nil {
			if err = s.missing(err); err != nil {
				return err
			}
		}
	}
	for _, row := range s.pending {
		if n := s.nodes.Get(s.targets[row]); n != nil && t.Flags[row]&asset.Removed != 0 {
			s.destroy(n)
		}
	}
	return nil
}
