package scenegraph

import (
	"errors"
	"fmt"
	"iter"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// A use is a shared asset under a node.
type use struct{ node, asset handle.Handle }

// Attach puts an asset under a transform, acquires it, and returns the new child.
// For a mesh that is a mesh instance of its own; any other asset is shared, and
// is itself the child. To put a scene under a transform, use Spawn.
func (g *Graph) Attach(to, h handle.Handle) (handle.Handle, error) {
	n, header := g.nodes.Get(to), g.store.Header(h)
	if n == nil || header == nil || header.Type == transformType || header.Type == meshInstanceType {
		return 0, fmt.Errorf("attaching an asset: %w", ErrStale)
	}
	if err := g.store.Nodes.Reserve(1); err != nil {
		return 0, err
	}
	child, err := g.attach(n, h, to == g.root)
	if err != nil {
		return 0, err
	}
	if err := g.checkAttached(to, child, to, nil); err != nil {
		g.detach(n, child)
		return 0, err
	}
	return child, nil
}

// attach applies the default rules, those of the root if asRoot, and attaches h.
func (g *Graph) attach(n *node, h handle.Handle, asRoot bool) (handle.Handle, error) {
	above, t := transformType, g.store.Live(h).Type
	if asRoot {
		above = 0
	}
	if err := (wired{g}).CheckTypes(above, t, func() string { return g.Path(n.self) }); err != nil {
		return 0, err
	}
	if t == meshType {
		return g.newMeshInstance(n, h).self, nil
	}
	u := use{n.self, h}
	if _, attached := g.positions[u]; attached {
		return 0, fmt.Errorf("%v is attached to %q already", g.assets.Identify(h), g.Path(n.self))
	}
	g.assets.Acquire(h)
	g.positions[u] = g.appendChild(g.header(n), h)
	addTo(g.uses, t, u)
	return h, nil
}

// Detach takes a child that Attach returned from its transform, and releases it.
func (g *Graph) Detach(from, child handle.Handle) error {
	n := g.nodes.Get(from)
	if n == nil {
		return fmt.Errorf("detaching an asset: %w", ErrStale)
	}
	_, shared := g.positions[use{from, child}]
	if m := g.meshInstances.Get(child); !shared && (m == nil || m.node != from) {
		return errors.New("detaching an asset: it is not attached to that node")
	}
	g.detach(n, child)
	return nil
}

func (g *Graph) detach(n *node, child handle.Handle) {
	position := g.positions[use{n.self, child}]
	if m := g.meshInstances.Get(child); m != nil {
		position = m.sibling
		g.needBounds(n)
	}
	g.removeChild(n, position)
	g.dropAttachment(n, child)
}

// dropAttachment ends an attachment, but leaves its node's children to the caller.
func (g *Graph) dropAttachment(n *node, child handle.Handle) {
	if m := g.meshInstances.Get(child); m != nil {
		g.freeMeshInstance(m)
		return
	}
	u := use{n.self, child}
	delete(g.positions, u)
	removeFrom(g.uses, g.store.Live(child).Type, u)
	g.assets.Release(child)
}

// attachments returns the children of n that are not transforms.
func (g *Graph) attachments(n *node) (children []handle.Handle) {
	for child := range g.Children(n.self) {
		if !g.Has(child) {
			children = append(children, child)
		}
	}
	return children
}

// All yields every use of an asset type as a pair, without looking at any other node:
//
//   - for a transform, that transform twice, the root included;
//   - for a mesh or a mesh instance, the transform that has it, and the mesh instance;
//   - for any other type, the transform that has it attached, and the asset.
//
// What only another asset uses, such as a mesh's material, is not among them. The order depends only
// on the edits made so far. To edit the graph as you go, collect them first.
func (g *Graph) All(t asset.TypeID) iter.Seq2[handle.Handle, handle.Handle] {
	return func(yield func(node, child handle.Handle) bool) {
		switch uses := g.uses[t]; {
		case t == transformType:
			g.store.All(t)(func(h handle.Handle) bool { return yield(h, h) })
		case t == meshType || t == meshInstanceType:
			g.store.All(meshInstanceType)(func(h handle.Handle) bool { return yield(g.Parent(h), h) })
		case uses != nil:
			for _, u := range uses.items {
				if !yield(u.node, u.asset) {
					return
				}
			}
		}
	}
}
