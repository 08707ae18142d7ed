package scenegraph

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/raw"
)

// catalog is the part of a Graph that holds what few nodes have, and finds them by it.
type catalog struct {
	details   map[handle.Handle]details
	tagged    map[string]*set[handle.Handle]
	uses      map[asset.TypeID]*set[use]
	positions map[use]uint32 // of a shared asset among its node's children
}

func newCatalog() catalog {
	return catalog{map[handle.Handle]details{}, map[string]*set[handle.Handle]{}, map[asset.TypeID]*set[use]{}, map[use]uint32{}}
}

// details may share its slices with other nodes, so they are replaced, never changed.
type details struct {
	tags  []string
	props asset.Props
	key   asset.Key // of a joint that belongs to no instance
}

// A set keeps an order that depends only on the calls made, unlike a map's.
type set[T comparable] struct {
	items []T
	index map[T]int
}

func addTo[K, T comparable](sets map[K]*set[T], key K, item T) {
	s := sets[key]
	if s == nil {
		s = &set[T]{index: map[T]int{}}
		sets[key] = s
	}
	if _, has := s.index[item]; !has {
		s.index[item], s.items = len(s.items), append(s.items, item)
	}
}

func removeFrom[K, T comparable](sets map[K]*set[T], key K, item T) {
	s := sets[key]
	i, last := s.index[item], len(s.items)-1
	s.items[i], s.index[s.items[last]] = s.items[last], i
	s.items = s.items[:last]
	if delete(s.index, item); last == 0 {
		delete(sets, key)
	}
}

// Name returns a node's name. The root of an instance has none until it is given one.
func (g *Graph) Name(h handle.Handle) string {
	if n := g.nodes.Get(h); n != nil {
		return strings.Clone(g.name(n))
	}
	return ""
}

// name returns a view of a node's name, which lasts until the next edit.
func (g *Graph) name(n *node) string {
	header := g.header(n)
	if header.Flags&renamed != 0 || header.Origin == 0 {
		return raw.String(n.name.In(g.slab))
	}
	return g.instances[header.Origin].template.Name(header.Item)
}

// SetName renames a node.
func (g *Graph) SetName(h handle.Handle, name string) error {
	n := g.nodes.Get(h)
	if n == nil {
		return fmt.Errorf("naming a node %q: %w", name, ErrStale)
	}
	old := g.Name(h)
	g.rename(n, name)
	err := g.checkAround(n)
	if err != nil {
		g.rename(n, old)
	}
	return err
}

func (g *Graph) rename(n *node, name string) {
	old, name := n.name, names.NFC(name)
	n.name = pool.NewList[byte](g.slab, len(name))
	copy(n.name.In(g.slab), name)
	old.Free(g.slab)
	g.header(n).Flags |= renamed
}

// Tags returns a node's tags. Do not change the slice.
func (g *Graph) Tags(h handle.Handle) []string { return g.details[h].tags }

// Tagged yields the nodes that have a tag, without looking at any other. To edit
// the graph as you go, collect them first.
func (g *Graph) Tagged(tag string) iter.Seq[handle.Handle] {
	return func(yield func(handle.Handle) bool) {
		if s := g.tagged[tag]; s != nil {
			slices.Values(s.items)(yield)
		}
	}
}

// SetTags replaces a node's tags.
func (g *Graph) SetTags(h handle.Handle, tags ...string) error {
	d := g.details[h]
	d.tags = withTags(nil, tags)
	return g.editDetails(h, d)
}

// withTags returns a new list of the old tags and those of more that are not among them.
func withTags(old, more []string) []string {
	return overlay(old, more, func(tag string) string { return tag })
}

// withProps is withTags for properties. Each of more replaces an old one of its name.
func withProps(old, more asset.Props) asset.Props {
	return overlay(old, more, func(p asset.Prop) string { return p.Name })
}

// overlay returns a new list with the last item of each name, where the first of that name was.
func overlay[T any](old, more []T, name func(T) string) (items []T) {
	at := map[string]int{} // a file may give a node any number of them
	for _, list := range [...][]T{old, more} {
		for _, item := range list {
			if i, known := at[name(item)]; known {
				items[i] = item
			} else {
				at[name(item)], items = len(items), append(items, item)
			}
		}
	}
	return items
}

// Props returns a node's custom properties. Do not change them.
func (g *Graph) Props(h handle.Handle) asset.Props { return g.details[h].props }

// SetProp sets a custom property of a node to a bool, an int or int64, a float64,
// a string or a []float64. An int is kept as an int64, and nil removes the property.
func (g *Graph) SetProp(h handle.Handle, name string, value any) error {
	switch v := value.(type) {
	case int:
		value = int64(v)
	case []float64:
		value = slices.Clone(v)
	}
	if value != nil {
		if _, err := (asset.Props{{Name: name, Value: value}}).MarshalBinary(); err != nil {
			return err
		}
	}
	d := g.details[h]
	d.props = d.props.With(name, value)
	return g.editDetails(h, d)
}

func (g *Graph) editDetails(h handle.Handle, d details) error {
	n := g.nodes.Get(h)
	if n == nil {
		return fmt.Errorf("setting a node's tags or properties: %w", ErrStale)
	}
	old := g.details[h]
	g.setDetails(n, d)
	err := g.checkAround(n)
	if err != nil {
		g.setDetails(n, old)
	}
	return err
}

func (g *Graph) setDetails(n *node, d details) {
	kept := map[string]bool{}
	for _, tag := range d.tags {
		addTo(g.tagged, tag, n.self)
		kept[tag] = true
	}
	for _, tag := range g.details[n.self].tags {
		if !kept[tag] {
			removeFrom(g.tagged, tag, n.self)
		}
	}
	if header := g.header(n); len(d.tags) == 0 && len(d.props) == 0 && d.key == 0 {
		header.Flags &^= detailed
		delete(g.details, n.self)
	} else {
		header.Flags |= detailed
		g.details[n.self] = d
	}
}
