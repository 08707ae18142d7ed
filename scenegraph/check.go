package scenegraph

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/handle"
)

// Check looks at every node and returns an error if the graph's own structures
// disagree with each other, which would be a bug in Quarry. It is for tests.
func (g *Graph) Check() error {
	var transforms, meshes, shared, tags int
	root := g.node(g.root)
	for n := root; n != nil; n = g.following(n, root, true) {
		transforms++
		tags += len(g.details[n.self].tags)
		for _, check := range [...]func(*node) string{g.checkPlace, g.checkCatalog, func(n *node) string { return g.checkChildren(n, &meshes, &shared) }} {
			if fault := check(n); fault != "" {
				return fmt.Errorf("node %q (%v): %s", g.Path(n.self), n.self, fault)
			}
		}
	}
	placed := 0
	for _, t := range g.order {
		placed += t.live
	}
	for _, s := range g.staged.Items {
		placed += int(min(s.slot, 1))
	}
	for _, s := range g.tagged {
		tags -= len(s.items)
	}
	if transforms != g.count+1 || placed != transforms || transforms+meshes != g.store.Nodes.Len() ||
		shared != len(g.positions) || tags != 0 {
		return fmt.Errorf("the tree has %d transforms, %d mesh instances and %d other attachments, but %d transforms are counted, "+
			"%d placed, %d nodes pooled, %d attachments listed and %d tags unlisted",
			transforms, meshes, shared, g.count+1, placed, g.store.Nodes.Len(), len(g.positions), tags)
	}
	return nil
}

func (g *Graph) checkPlace(n *node) string {
	var above place
	if n.parent != 0 {
		above = g.nodes.Slot(n.parent).place
	}
	if n.place.staged() {
		s := g.staged.Items[n.place.position()]
		if s.slot&^stagedFlags != n.self.Payload() || (above.staged() && (s.up != above.position()+1 || above > n.place)) {
			return "its staged entry is wrong"
		}
		return ""
	}
	t := g.tiles[n.place.tile()]
	switch {
	case t.slots[n.place.index()] != n.self.Payload():
		return "its place holds another node"
	case t.drawn.has(n.place.index()) && *g.briefOf(n) != brief{} && *g.briefOf(n) != g.newBrief(n):
		return "its brief is out of date"
	case above == 0:
	case above.staged() || g.tiles[above.tile()].rank > t.rank || (above.tile() == t.id && above > n.place):
		return "it comes before its parent"
	case above.tile() != t.id && !slices.Contains(t.sources, g.tiles[above.tile()]):
		return "its tile does not import from its parent's"
	}
	return ""
}

func (g *Graph) isMember(m *meshInstance) bool {
	listed := g.skeletonOf(m).members[m.member]
	return listed.instance == m.self && listed.brief == g.instanceBrief(m) && m.skinned == (listed.hullSet != nil)
}

func (g *Graph) checkCatalog(n *node) string {
	header := g.header(n)
	_, has := g.details[n.self]
	switch {
	case has != (header.Flags&detailed != 0):
		return "its details are not flagged"
	case (header.Flags&unseen != 0) != (header.Flags&hidden != 0 || (n.parent != 0 && !g.Shown(g.Parent(n.self)))):
		return "it has not inherited being hidden"
	case header.Origin != 0 && g.rowNode(header.Origin, header.Item) != n:
		return "its instance has lost it"
	}
	return ""
}

func (g *Graph) checkChildren(n *node, meshes, shared *int) string {
	header, gaps := g.header(n), uint32(0)
	for i, child := range g.slab.Handles(header.Children) {
		position, listed := g.positions[use{n.self, child}]
		if child == 0 {
			gaps++
			continue
		} else if c := g.nodes.Get(child); c != nil {
			position, listed = c.sibling, c.parent == n.self.Payload()
		} else if m := g.meshInstances.Get(child); m != nil {
			position, listed = m.sibling, m.node == n.self && (m.skeleton == 0 || g.isMember(m)) && g.store.Header(m.mesh) != nil
			*meshes++
		} else {
			listed = listed && g.store.Header(child) != nil
			*shared++
		}
		if !listed || position != uint32(i) {
			return fmt.Sprintf("child %d does not know its place", i)
		}
	}
	if gaps != header.Gaps || slices.ContainsFunc(g.slab.Handles(header.Children)[:*header.Leading()], func(h handle.Handle) bool { return h != 0 }) {
		return "its gaps are miscounted"
	}
	return ""
}
