package scenegraph

import (
	"reflect"
	"slices"

	"github.com/quarry/quarry/handle"
)

// A merge is the changes that reloading makes to one instance and those within it.
type merge struct {
	*reloader
	kept    []pairing       // a fresh node, and the live one that takes its place
	added   []handle.Handle // fresh nodes that stay
	spare   []handle.Handle // fresh nodes that do not
	gone    []handle.Handle // live nodes
	moves   []pairing       // a node and its new parent, parents first
	edits   []traitEdit
	orders  map[handle.Handle][]handle.Handle // of children, as likenesses
	ordered map[handle.Handle][]handle.Handle // the same, as they were
}

// plan compares two fresh instances, whose nodes have been paired.
func (r *reloader) plan(old, fresh *node) *merge {
	m := &merge{reloader: r, orders: map[handle.Handle][]handle.Handle{}, ordered: map[handle.Handle][]handle.Handle{}}
	for _, h := range r.collect(old.self) {
		if live := paired(r.lives, h); live != 0 && paired(r.twins, h) == 0 {
			m.gone = append(m.gone, live)
		}
	}
	var before, after []handle.Handle
	for _, h := range r.collect(fresh.self) {
		was, live, parent := paired(r.twins, h), paired(r.lives, h), paired(r.lives, r.Parent(h))
		if was == 0 && parent != 0 {
			live, m.added = h, append(m.added, h)
			pair(&r.lives, h, h)
		} else {
			m.spare = append(m.spare, h)
		}
		if live == 0 { // the game has destroyed it, or its parent
			continue
		}
		if parent != 0 && parent != r.Parent(live) && (was == 0 || paired(r.twins, r.Parent(was)) != r.Parent(h)) {
			m.moves = append(m.moves, pairing{live, parent})
		}
		if was != 0 {
			m.kept = append(m.kept, pairing{h, live})
			if edit, differs := r.compare(r.node(was), r.node(h)); differs {
				edit.node, edit.name = live, r.Name(live)
				m.edits = append(m.edits, edit)
			}
		}
		before, after = r.likenesses(before[:0], was), r.likenesses(after[:0], h)
		if !slices.EqualFunc(before, after, func(o, n handle.Handle) bool { return o == n || paired(r.twins, o) == n }) {
			m.orders[live] = slices.Clone(after)
		}
	}
	for _, order := range m.orders {
		for i, child := range order {
			if r.Has(child) {
				order[i] = paired(r.lives, child)
			}
		}
	}
	return m
}

// likeness returns what a child has in common with its counterparts: for a mesh instance
// its mesh, and for any other child itself.
func (g *Graph) likeness(child handle.Handle) handle.Handle {
	if m := g.meshInstances.Get(child); m != nil {
		return m.mesh
	}
	return child
}

func (g *Graph) likenesses(dst []handle.Handle, parent handle.Handle) []handle.Handle {
	for child := range g.Children(parent) {
		dst = append(dst, g.likeness(child))
	}
	return dst
}

// apply makes the changes, and leaves in the reloader how to undo them.
func (m *merge) apply(root *node, rules bool) (err error) {
	m.undo = append(m.undo, func() {
		for h, order := range m.ordered {
			if n := m.nodes.Get(h); n != nil {
				m.reorder(n, order)
			}
		}
		m.rebindAll(root)
	})
	m.takeOver()
	m.undo = append(m.undo, func() { m.destroyAll(m.added) })
	for _, move := range m.moves {
		m.reparent(move.of, move.is)
	}
	m.destroyAll(m.spare)
	doomed := len(m.doomed)
	m.doomed, m.undo = append(m.doomed, m.gone...), append(m.undo, func() { m.doomed = m.doomed[:doomed] })
	for _, h := range m.gone {
		if rules && !m.within(m.node(h), m.nodes.Get(m.limbo)) {
			m.toLimbo(m, h)
		}
	}
	for _, edit := range m.edits {
		m.remember(edit.node)
		m.undo = append(m.undo, m.edit(edit))
	}
	for h, order := range m.orders {
		m.remember(h)
		m.reorder(m.node(h), order)
	}
	m.rebindAll(root)
	return m.replay()
}

func (g *Graph) destroyAll(nodes []handle.Handle) {
	for _, h := range nodes {
		if n := g.nodes.Get(h); n != nil {
			g.destroy(n)
		}
	}
}

// takeOver gives the live nodes the rows of their fresh counterparts.
func (m *merge) takeOver() {
	sites := make([]site, len(m.kept))
	for i, k := range m.kept {
		fresh := m.store.Live(k.of)
		to := site{fresh.Origin, fresh.Item}
		m.instances[to.instance].users++
		m.leaveInstance(fresh)
		sites[i] = m.join(m.node(k.is), to)
		m.releaseInstance(to.instance)
	}
	m.undo = append(m.undo, func() {
		for i, k := range m.kept {
			m.join(m.node(k.is), sites[i])
		}
	})
}

// join makes n the node of a row, and returns the one that it was of.
func (g *Graph) join(n *node, at site) (was site) {
	header, in := g.header(n), &g.instances[at.instance]
	was = site{header.Origin, header.Item}
	in.users++
	g.leaveInstance(header)
	header.Origin, header.Item = at.instance, at.row
	if in.nodes.In(g.slab)[at.row] = n.self.Payload(); at.row == 0 && in.outer != 0 {
		g.instances[in.outer].nodes.In(g.slab)[in.row] = n.self.Payload()
	}
	return was
}

// remember notes the order of a node's children before they first change.
func (m *merge) remember(parent handle.Handle) {
	if _, known := m.ordered[parent]; !known && parent != m.limbo {
		m.ordered[parent] = m.likenesses(nil, parent)
	}
}

func (m *merge) reparent(h, parent handle.Handle) {
	old := m.Parent(h)
	m.remember(old)
	m.remember(parent)
	// It fails only where the game has turned the hierarchy about, and then that stands.
	if m.Reparent(h, parent, KeepLocal) == nil {
		m.undo = append(m.undo, func() { _ = m.Reparent(h, old, KeepLocal) }) // a fresh node's old parent is gone
	}
}

// reorder puts first, and in the given order, the children that have these likenesses.
func (g *Graph) reorder(n *node, order []handle.Handle) {
	header := g.header(n)
	children, ranks := g.slab.Handles(header.Children), map[handle.Handle][]int{}
	for rank, likeness := range order {
		ranks[likeness] = append(ranks[likeness], rank)
	}
	sorted := make([]handle.Handle, len(order), len(order)+len(children))
	for _, child := range children {
		if likeness := g.likeness(child); child != 0 && len(ranks[likeness]) > 0 {
			sorted[ranks[likeness][0]], ranks[likeness] = child, ranks[likeness][1:]
		} else {
			sorted = append(sorted, child)
		}
	}
	sorted = slices.DeleteFunc(sorted, func(h handle.Handle) bool { return h == 0 })
	header.Children.Len, header.Gaps, *header.Leading() = uint32(copy(children, sorted)), 0, 0
	for position, child := range sorted {
		g.setSibling(n, child, uint32(position))
	}
}

// rebindAll has skins and players find their nodes again.
func (g *Graph) rebindAll(top *node) {
	for h := range g.Walk(top.self) {
		header := g.store.Live(h)
		if header.Origin == 0 {
			continue
		}
		for _, child := range g.childrenOf(header) {
			if m := g.meshInstances.Get(child); m != nil && m.skin != 0 {
				g.findJoints(m)
			}
		}
		if header.Item == 0 && g.animator != nil {
			g.animator.Reloaded(h)
		}
	}
}

// replay starts what the new version plays and the old did not.
func (m *merge) replay() error {
	if m.animator == nil {
		return nil
	}
	for _, edit := range m.edits {
		if !reflect.DeepEqual(edit.from.playing, edit.to.playing) {
			was := m.animator.Playing(edit.node)
			m.undo = append(m.undo, func() { _ = m.animator.Resume(edit.node, was) }) // it plays what it can
			if err := m.animator.Resume(edit.node, edit.to.playing); err != nil {
				return err
			}
		}
	}
	for _, h := range m.added {
		if playing, ok := m.plays[h]; ok && m.Has(h) {
			if err := m.animator.Resume(h, playing); err != nil {
				return err
			}
		}
	}
	return nil
}
