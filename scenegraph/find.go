package scenegraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// A LookupError reports a name that fits nothing, or more than one thing.
type LookupError struct {
	Kind    string // "node", "slot", "clip" and so on
	Name    string // that was sought
	Matches int    // how many it fits
	Hint    string // what would fit, if that is known
}

// Error says what was sought, and ends in the hint.
func (e *LookupError) Error() string {
	message := fmt.Sprintf("there is no %s %q", e.Kind, e.Name)
	if e.Matches > 1 {
		message = fmt.Sprintf("%q fits %d %ss", e.Name, e.Matches, e.Kind)
	}
	if e.Hint != "" {
		message += ": " + e.Hint
	}
	return message
}

// Path returns the names from the root down to a node, joined by slashes. Nodes
// without a name, such as the root of an instance, are left out. Under the root,
// Find takes this path.
func (g *Graph) Path(h handle.Handle) string { return g.pathFrom(g.root, h) }

func (g *Graph) pathFrom(top, h handle.Handle) string {
	var steps []string
	for ; h != top && h != 0; h = g.Parent(h) {
		if name := g.Name(h); name != "" {
			steps = append(steps, name)
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// Find returns the one transform below top that has the given path, or failing
// that the given name. A path costs a look at the siblings along it, and a name
// a look at the whole subtree. Unless exactly one fits, the error is a *LookupError.
func (g *Graph) Find(top handle.Handle, nameOrPath string) (handle.Handle, error) {
	n := g.nodes.Get(top)
	if n == nil {
		return 0, fmt.Errorf("finding %q: %w", nameOrPath, ErrStale)
	}
	found, err := (&finder{Graph: g, top: n}).find(nameOrPath)
	if err != nil {
		return 0, err
	}
	return found.self, nil
}

// A finder searches below one node, which must not change meanwhile. It is blind to the nodes that
// the instance skip has made.
type finder struct {
	*Graph
	top  *node
	skip uint32

	searches int
	index    *nameIndex[*node]
	visited  int64
}

// manySearches is the number of searches that pays for an index.
const manySearches = 8

func (f *finder) find(selector string) (*node, error) {
	g, top := f.Graph, f.top
	selector = names.NFC(selector)
	found := f.matches(selector)
	if len(found) == 1 {
		return found[0], nil
	}
	// An importer numbers equal names in its labels, which makes "Top.2" a way to choose.
	if n := g.keyed(g.header(top).Origin, asset.KeyOf("node/"+selector)); n != nil && len(found) == 0 && g.name(n) != selector && g.within(n, top) {
		return n, nil
	}
	err := &LookupError{Kind: "node", Name: strings.Clone(selector), Matches: len(found)}
	if len(found) > 1 {
		err.Hint = "give each its own name"
		if first, second := g.pathFrom(top.self, found[0].self), g.pathFrom(top.self, found[1].self); first != second {
			err.Hint = fmt.Sprintf("use a path, such as %q or %q", first, second)
		}
	}
	return nil, err
}

func (g *Graph) within(n, top *node) bool {
	for n != top && n.parent != 0 {
		n = g.nodes.Slot(n.parent)
	}
	return n == top
}

// matches returns the transforms that have a path, or if there are none those that have that name.
func (f *finder) matches(selector string) []*node {
	if f.searches++; f.searches == manySearches {
		f.index = f.indexNames()
	}
	if f.index != nil {
		if found := f.index.atPath(selector); len(found) > 0 {
			return found
		}
		return f.index.named[selector]
	}
	if found := f.byPath(selector); len(found) > 0 {
		return found
	}
	return f.byName(selector)
}

func (f *finder) indexNames() *nameIndex[*node] {
	type parent struct {
		*node
		path int
	}
	index := newNameIndex[*node]()
	for pending := []parent{{f.top, 0}}; len(pending) > 0; pending = pending[1:] {
		p := pending[0]
		for n := f.transformFrom(p.node, 0); n != nil; n = f.transformFrom(p.node, n.sibling+1) {
			if f.visited += manySearches; !f.madeBy(n, f.skip) {
				pending = append(pending, parent{n, index.add(n, f.name(n), p.path)})
			}
		}
	}
	return index
}

func (f *finder) byName(name string) (found []*node) {
	for n := f.following(f.top, f.top, true); n != nil; f.visited++ {
		seen := !f.madeBy(n, f.skip)
		if seen && name != "" && f.name(n) == name {
			found = append(found, n)
		}
		n = f.following(n, f.top, seen)
	}
	return found
}

// byPath returns the transforms at a path below top. Names may hold slashes
// themselves, so it matches each against the start of what is left.
func (f *finder) byPath(path string) (found []*node) {
	type search struct {
		under *node
		rest  string
	}
	for pending := []search{{f.top, path}}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		for n := f.transformFrom(s.under, 0); n != nil; n = f.transformFrom(s.under, n.sibling+1) {
			f.visited++
			name := f.name(n)
			switch rest, fits := strings.CutPrefix(s.rest, name); {
			case !fits || f.madeBy(n, f.skip):
			case name == "":
				pending = append(pending, search{n, rest})
			case rest == "":
				found = append(found, n)
			case rest[0] == '/':
				pending = append(pending, search{n, rest[1:]})
			}
		}
	}
	return found
}

// FindID returns the transform at or below top that has the given ID, or zero.
// It derives the ID of each node that it passes, so to find many, Walk once instead.
func (g *Graph) FindID(top handle.Handle, id handle.ID) handle.Handle {
	for h := range g.Walk(top) {
		if g.ID(h) == id {
			return h
		}
	}
	return 0
}
