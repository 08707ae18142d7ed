package scenegraph

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// Create makes a transform, as the last child of parent.
func (g *Graph) Create(parent handle.Handle, name string, local simd.Transform) (handle.Handle, error) {
	n, err := g.create(parent, name, &local)
	if err != nil {
		return 0, fmt.Errorf("creating %q: %w", name, err)
	}
	if err := g.checkPlaced(n); err != nil {
		g.destroy(n)
		return 0, err
	}
	return n.self, nil
}

func (g *Graph) create(parent handle.Handle, name string, local *simd.Transform) (*node, error) {
	p := g.nodes.Get(parent)
	if p == nil {
		return nil, fmt.Errorf("the parent: %w", ErrStale)
	}
	if err := g.store.Nodes.Reserve(1); err != nil {
		return nil, err
	}
	n, header := g.newNode(p, local)
	header.ID = randomID()
	g.rename(n, name)
	return n, nil
}

// newNode makes a transform, for which the store has room.
func (g *Graph) newNode(parent *node, local *simd.Transform) (*node, *pool.Header) {
	header, h := g.store.Nodes.NewNode(transformType)
	n, above := g.node(h), g.header(parent)
	n.parent, n.sibling = parent.self.Payload(), g.appendChild(above, h)
	header.Flags = above.Flags & unseen
	g.stage(n, local, 0)
	g.count++
	return n, header
}

// randomID is handle.NewID without its cost: a node's ID need not be unguessable.
func randomID() (id handle.ID) {
	*raw.At[[2]uint64](id[:]) = [2]uint64{rand.Uint64(), rand.Uint64()}
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4
	return id
}

// Destroy ends a transform and everything below it, and releases their assets.
func (g *Graph) Destroy(h handle.Handle) error {
	n := g.nodes.Get(h)
	switch {
	case n == nil:
		return fmt.Errorf("destroying a node: %w", ErrStale)
	case h == g.root:
		return errors.New("the root cannot be destroyed")
	}
	g.destroy(n)
	return nil
}

func (g *Graph) destroy(top *node) {
	g.removeChild(g.nodes.Slot(top.parent), top.sibling)
	doomed := g.collect(top.self)
	for _, h := range doomed { // parents first, while their children can be told from attachments
		n, header := g.node(h), g.store.Live(h)
		for _, child := range g.slab.Handles(header.Children) {
			if child != 0 && g.nodes.Get(child) == nil {
				g.dropAttachment(n, child)
			}
		}
		if header.Flags&detailed != 0 {
			g.setDetails(n, details{})
		}
		g.leaveInstance(header)
		n.name.Free(g.slab)
		g.vacate(n)
		g.store.Nodes.Free(header)
	}
	g.count -= len(doomed)
}

// Keep says which transform of a node survives a change of parent.
type Keep bool

// The choices.
const (
	KeepLocal Keep = false // the node jumps along with its new parent
	KeepWorld Keep = true  // the node stays where it is
)

// Reparent makes a transform the last child of parent.
//
// With KeepWorld, a parent that is scaled to nothing is an error. Staying in place
// may also need shear, which no local can hold: then an unnamed transform is put
// between the two, and the result is exact.
func (g *Graph) Reparent(h, parent handle.Handle, keep Keep) error {
	n, p := g.nodes.Get(h), g.nodes.Get(parent)
	if n == nil || p == nil {
		return fmt.Errorf("reparenting a node: %w", ErrStale)
	}
	if g.contains(n, p) {
		return g.cycleError(n, p)
	}
	if keep == KeepLocal {
		return g.move(n, p, g.local(n))
	}
	inverse, ok := g.currentWorld(p).Inverse()
	if !ok {
		return fmt.Errorf("%q cannot keep its place under %q, which is scaled to nothing or is not a number", g.Path(h), g.Path(parent))
	}
	local, inner, sheared := inverse.Mul(g.currentWorld(n)).Decompose()
	if sheared {
		between, err := g.Create(parent, "", local)
		if err != nil {
			return err
		}
		p, local = g.node(between), inner
	}
	err := g.move(n, p, local)
	if err != nil && sheared {
		g.destroy(p)
	}
	return err
}

// contains reports whether n is at or below top. It goes up from n for only as many steps as top's
// subtree has nodes, so it is quick if that is small or n is not deep.
func (g *Graph) contains(top, n *node) bool {
	for below := top; below != nil && n != top && n.parent != 0; n = g.nodes.Slot(n.parent) {
		below = g.following(below, top, true)
		g.looked++
	}
	return n == top
}

func (g *Graph) cycleError(n, parent *node) error {
	return &RuleError{Rule: noCycles, Path: g.Path(n.self), Err: fmt.Errorf("it cannot go under %q, which it contains", g.Path(parent.self))}
}

// swapLocal gives a node a local for the rules to see, without marking it as moved.
func (g *Graph) swapLocal(n *node, local simd.Transform) (old simd.Transform) {
	if old = g.local(n); n.place.staged() {
		g.stagedLocals.Items[n.place.position()] = local
	} else {
		i := n.place.index()
		g.tiles[n.place.tile()].locals[i/lanes].Set(i, &local)
	}
	g.touch()
	return old
}

// move links n under parent, asks the rules, and either finishes or goes back.
func (g *Graph) move(n, parent *node, local simd.Transform) error {
	old, position, oldLocal := g.nodes.Slot(n.parent), n.sibling, g.swapLocal(n, local)
	g.slab.Handles(g.header(old).Children)[position] = 0
	n.parent, n.sibling = parent.self.Payload(), g.appendChild(g.header(parent), n.self)
	if err := g.checkSubtree(n); err != nil {
		g.header(parent).Children.Len--
		g.slab.Handles(g.header(old).Children)[position] = n.self
		n.parent, n.sibling = old.self.Payload(), position
		g.swapLocal(n, oldLocal)
		return err
	}
	g.removeChild(old, position)
	for _, h := range g.collect(n.self) {
		moved := g.node(h)
		g.restage(moved, 0)
		g.inherit(moved)
	}
	return nil
}

// SetHidden hides a node and everything below it from culling, or undoes that.
// Hidden nodes are still updated.
func (g *Graph) SetHidden(h handle.Handle, hide bool) error {
	n := g.nodes.Get(h)
	if n == nil {
		return fmt.Errorf("hiding a node: %w", ErrStale)
	}
	g.setHidden(n, hide)
	return nil
}

func (g *Graph) setHidden(n *node, hide bool) {
	header := g.header(n)
	if header.Flags &^= hidden; hide {
		header.Flags |= hidden
	}
	g.spreadUnseen(n)
}

// spreadUnseen brings n up to date, and as much below it as that changes.
func (g *Graph) spreadUnseen(n *node) {
	for at := n; at != nil; {
		at = g.following(at, n, g.inherit(at))
	}
}

// inherit works out whether n is unseen, and reports whether that has changed.
func (g *Graph) inherit(n *node) bool {
	header := g.header(n)
	was := header.Flags
	header.Flags &^= unseen
	if was&hidden != 0 || (n.parent != 0 && g.header(g.nodes.Slot(n.parent)).Flags&unseen != 0) {
		header.Flags |= unseen
	}
	if header.Flags != was {
		g.rebriefAll(n)
	}
	return header.Flags != was
}

// Hidden reports whether a node has itself been hidden.
func (g *Graph) Hidden(h handle.Handle) bool { return g.Has(h) && g.store.Live(h).Flags&hidden != 0 }

// Shown reports whether neither a node nor any of its ancestors is hidden.
func (g *Graph) Shown(h handle.Handle) bool { return g.Has(h) && g.store.Live(h).Flags&unseen == 0 }
