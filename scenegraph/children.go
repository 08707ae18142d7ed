package scenegraph

import (
	"iter"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
)

// Type returns the type of a node or an asset, or zero if h is stale.
func (g *Graph) Type(h handle.Handle) asset.TypeID {
	if header := g.store.Header(h); header != nil {
		return header.Type
	}
	return 0
}

// Parent returns the transform above a transform or a mesh instance. The root
// has none, and nor has a shared asset.
func (g *Graph) Parent(h handle.Handle) handle.Handle {
	if n := g.nodes.Get(h); n != nil && n.parent != 0 {
		return g.nodes.Slot(n.parent).self
	}
	if m := g.meshInstances.Get(h); m != nil {
		return m.node
	}
	return 0
}

// Ancestors yields a node's parent, then that one's, up to the root.
func (g *Graph) Ancestors(h handle.Handle) iter.Seq[handle.Handle] {
	return func(yield func(handle.Handle) bool) {
		for p := g.Parent(h); p != 0 && yield(p); {
			p = g.Parent(p)
		}
	}
}

// Children yields, in order, what is directly under h: a transform's transforms
// and attachments; a mesh instance's mesh, skin and material overrides; an
// asset's dependencies. To edit the graph as you go, collect them first.
func (g *Graph) Children(h handle.Handle) iter.Seq[handle.Handle] {
	return func(yield func(handle.Handle) bool) {
		if header := g.store.Header(h); header != nil {
			for _, child := range g.childrenOf(header) {
				if child != 0 && !yield(child) {
					return
				}
			}
		}
	}
}

// childrenOf returns a header's children, with any gaps after the first.
func (g *Graph) childrenOf(header *pool.Header) []handle.Handle {
	if header.Type == transformType || header.Type == meshInstanceType {
		return g.slab.Handles(header.Children)[*header.Leading():]
	}
	return g.store.Assets.Slab.Handles(header.Children)
}

// Walk yields a transform and every transform below it, depth-first, each before
// its children. To edit the graph as you go, collect them first.
func (g *Graph) Walk(h handle.Handle) iter.Seq[handle.Handle] {
	return func(yield func(handle.Handle) bool) {
		top := g.nodes.Get(h)
		for n := top; n != nil && yield(n.self); {
			n = g.following(n, top, true)
		}
	}
}

// following returns the transform after n in a depth-first walk of top, or nil.
// Unless descend is set, it skips n's children.
func (g *Graph) following(n, top *node, descend bool) *node {
	if descend {
		if child := g.transformFrom(n, 0); child != nil {
			return child
		}
	}
	for ; n != top; n = g.nodes.Slot(n.parent) {
		if sibling := g.transformFrom(g.nodes.Slot(n.parent), n.sibling+1); sibling != nil {
			return sibling
		}
	}
	return nil
}

// transformFrom returns the first transform among parent's children from a position on.
func (g *Graph) transformFrom(parent *node, position uint32) *node {
	header := g.header(parent)
	for _, child := range g.slab.Handles(header.Children)[max(position, *header.Leading()):] {
		if n := g.nodes.Get(child); n != nil {
			return n
		}
	}
	return nil
}

// nextSibling returns the transform after n among its parent's children, or nil.
func (g *Graph) nextSibling(n *node) *node {
	return g.transformFrom(g.nodes.Slot(n.parent), n.sibling+1)
}

func (g *Graph) transforms(parent *node) (children []*node) {
	for n := g.transformFrom(parent, 0); n != nil; n = g.nextSibling(n) {
		children = append(children, n)
	}
	return children
}

// collect returns the transforms of a subtree, breadth-first, in scratch memory.
func (g *Graph) collect(h handle.Handle) []handle.Handle {
	all := g.scratch[:0]
	all = append(all, h)
	for i := 0; i < len(all); i++ {
		for _, child := range g.slab.Handles(g.store.Live(all[i]).Children) {
			if g.nodes.Get(child) != nil {
				all = append(all, child)
			}
		}
	}
	if cap(all) <= keepStaged {
		g.scratch = all
	}
	return all
}

// appendChild makes child the last of parent's children, and returns its position.
func (g *Graph) appendChild(parent *pool.Header, child handle.Handle) uint32 {
	g.slab.Append(&parent.Children, child)
	return parent.Children.Len - 1
}

// removeChild leaves a gap among a node's children, so that no sibling has to
// move. Once half of them are gaps, it closes them all.
func (g *Graph) removeChild(parent *node, position uint32) {
	header := g.header(parent)
	children := g.slab.Handles(header.Children)
	children[position] = 0
	if header.Gaps++; 2*header.Gaps < header.Children.Len {
		for leading := header.Leading(); children[*leading] == 0; { // so that a queue of children is not quadratic
			*leading++
		}
		return
	}
	kept := uint32(0)
	for _, child := range children {
		if child != 0 {
			children[kept] = child
			g.setSibling(parent, child, kept)
			kept++
		}
	}
	header.Children.Len, header.Gaps, *header.Leading() = kept, 0, 0
	if kept == 0 || 4*kept < header.Children.Cap {
		g.slab.Resize(&header.Children, int(2*kept))
	}
}

func (g *Graph) setSibling(parent *node, child handle.Handle, position uint32) {
	if n := g.nodes.Get(child); n != nil {
		n.sibling = position
	} else if m := g.meshInstances.Get(child); m != nil {
		m.sibling = position
	} else {
		g.positions[use{parent.self, child}] = position
	}
}
