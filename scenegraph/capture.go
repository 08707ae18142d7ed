package scenegraph

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/simd"
)

// Snapshot returns a transform and all below it as a scene for [Graph.Restore]. An
// instance is kept as a reference to its scene, with what differs from that, by
// key, and its animation state; so a snapshot follows later changes to the scene.
// Like Describe it counts as an edit, since it spawns scenes to compare with.
func (g *Graph) Snapshot(h handle.Handle) (*asset.SceneData, error) { return g.capture(h, true) }

// Describe returns a transform and all below it as a scene that a person might
// have written: without IDs, and with overrides that name their targets. The root
// of an instance, or of the graph, becomes the scene's root, without its local; so
// describing what Spawn returned gives that scene, as edited since.
func (g *Graph) Describe(h handle.Handle) (*asset.SceneData, error) { return g.capture(h, false) }

// A capturer turns a subtree into a scene. It finds what has changed in an
// instance by spawning a pristine one and comparing the two.
type capturer struct {
	*Graph
	exact    bool // a snapshot, not a description
	scene    *asset.SceneData
	subtree  []*node // depth-first
	inside   map[*node]bool
	expanded uint32 // the instance that is written out, not referred to

	rows     map[*node]uint32  // of the nodes that have a row which makes them
	made     map[*node][]*node // the children that rows make under each node
	twins    map[*node]twin
	pristine map[*template]*pristine
	driven   map[handle.Handle]targetSet
	keys     map[asset.Key]bool
}

type targetSet uint8

func (s targetSet) has(t asset.Target) bool { return s>>t&1 != 0 }

func (g *Graph) capture(h handle.Handle, exact bool) (*asset.SceneData, error) {
	top := g.nodes.Get(h)
	if top == nil {
		return nil, fmt.Errorf("capturing a scene: %w", ErrStale)
	}
	c := &capturer{
		Graph: g, exact: exact, scene: asset.NewScene(), inside: map[*node]bool{}, rows: map[*node]uint32{},
		made: map[*node][]*node{}, twins: map[*node]twin{}, pristine: map[*template]*pristine{},
		driven: map[handle.Handle]targetSet{}, keys: map[asset.Key]bool{},
	}
	for n := top; n != nil; n = g.following(n, top, true) {
		c.subtree, c.inside[n] = append(c.subtree, n), true
		c.noteDriven(n)
	}
	if !exact && g.isInstanceRoot(top) {
		c.expanded = g.header(top).Origin
		c.scene.Clips = g.Clips(h)
	}
	defer func() {
		for _, p := range c.pristine {
			g.destroy(p.root)
		}
	}()
	references, err := c.findReferences()
	if err != nil {
		return nil, err
	}
	for _, n := range c.subtree {
		c.addRow(n, n == top && (h == g.root || c.expanded != 0))
	}
	for _, r := range references {
		c.addOverrides(r)
	}
	for _, n := range c.subtree {
		c.addMoves(n)
	}
	c.separateKeys()
	return c.scene, nil
}

func (g *Graph) isInstanceRoot(n *node) bool {
	header := g.header(n)
	return header.Origin != 0 && header.Item == 0
}

func (c *capturer) noteDriven(n *node) {
	if c.animator != nil && c.isInstanceRoot(n) {
		for h, target := range c.animator.Driven(n.self) {
			c.driven[h] |= 1 << target
		}
	}
}

func (c *capturer) playing(n *node) asset.Playing {
	if c.animator == nil || !c.isInstanceRoot(n) {
		return asset.Playing{}
	}
	return c.animator.Playing(n.self)
}

// addRow adds the row that makes a node, unless a prefab makes it.
func (c *capturer) addRow(n *node, asRoot bool) {
	twin, spawned := c.twins[n]
	if spawned && twin.of.live != n {
		return
	}
	row := asset.Node{Local: c.unposed(n)}
	if c.header(n).Flags&hidden != 0 {
		row.Flags = asset.Hidden
	}
	if c.exact {
		row.Detail().ID = c.ID(n.self)
	}
	if spawned {
		t := c.instances[c.header(n).Origin].template
		row.Kind, row.Name, row.Detail().Prefab = asset.PrefabNode, t.key.subtree, t.dep
	} else {
		row.Name, row.Assets = c.Name(n.self), c.describeAssets(n)
		if d := c.details[n.self]; len(d.tags) > 0 || len(d.props) > 0 {
			row.Detail().Tags, row.Detail().Props = d.tags, d.props
		}
	}
	if asRoot {
		c.setRoot(n, row)
		return
	}
	if key := c.Key(n.self); !c.keys[key] {
		row.Key, c.keys[key] = key, true
	}
	if parent := c.capturedParent(n); parent != nil {
		if above, ok := c.rowOf(parent); ok {
			row.Parent, c.made[parent] = above, append(c.made[parent], n)
		}
	}
	c.rows[n] = c.scene.Add(row)
}

// unposed returns a node's local, but with what its scene says for the properties
// that the described instance's own clips overwrite.
func (c *capturer) unposed(n *node) simd.Transform {
	local, driven := c.local(n), c.driven[n.self]
	if instance, row := c.maker(n); instance != 0 && instance == c.expanded {
		rest := &c.instances[instance].template.Locals[row]
		if driven.has(asset.PositionTarget) {
			local.Position = rest.Position
		}
		if driven.has(asset.RotationTarget) {
			local.Rotation = rest.Rotation
		}
		if driven.has(asset.ScaleTarget) {
			local.Scale = rest.Scale
		}
	}
	return local
}

// capturedParent returns n's parent, if that is being captured too.
func (c *capturer) capturedParent(n *node) *node {
	if parent := c.nodes.Slot(n.parent); c.inside[parent] {
		return parent
	}
	return nil
}

func (c *capturer) setRoot(n *node, row asset.Node) {
	if row.Name = ""; !c.exact {
		row.Local = simd.Identity()
	} else {
		row.Detail().ID = randomID() // any ID tells Restore that this row is the graph's root
	}
	if p := c.playing(n); !p.IsZero() {
		row.Detail().Playing = p
	}
	// The root of an instance can have what the root of a scene cannot.
	extra := asset.Node{Local: simd.Identity()}
	children, all := c.attachments(n), row.Assets
	row.Assets = nil
	for i, a := range all {
		if c.allowed[0][c.Type(children[i])] {
			row.Assets = append(row.Assets, a)
		} else {
			extra.Assets = append(extra.Assets, a)
		}
	}
	if c.scene.Nodes[0], c.rows[n] = row, 0; extra.Assets != nil {
		c.scene.Add(extra)
	}
}

// rowOf returns the row that stands for a node, adding an override if a prefab
// makes it. That has to wait until the prefab has its row.
func (c *capturer) rowOf(n *node) (uint32, bool) {
	if row, ok := c.rows[n]; ok {
		return row, true
	}
	twin := c.twins[n]
	if _, ok := c.rows[twin.of.live]; !ok {
		return 0, false
	}
	return c.overrideRow(twin.of, twin.pristine), true
}

// addMoves puts a node's children in their order, where spawning would not.
// Parents are dealt with first, so no move can make a cycle.
func (c *capturer) addMoves(n *node) {
	var expected []*node
	if twin, spawned := c.twins[n]; spawned {
		for _, child := range c.transforms(twin.pristine) {
			if live := twin.of.liveOf[child]; live != nil && live.parent == n.self.Payload() {
				expected = append(expected, live)
			}
		}
	}
	expected = append(expected, c.made[n]...)
	children := slices.DeleteFunc(c.transforms(n), func(child *node) bool { return !c.inside[child] })
	for len(children) > 0 && len(expected) > 0 && children[0] == expected[0] {
		children, expected = children[1:], expected[1:]
	}
	for _, child := range children {
		row, _ := c.rowOf(child)
		parent, _ := c.rowOf(n)
		c.scene.Moves = append(c.scene.Moves, asset.Move{Node: row, Parent: parent})
	}
}

func (g *Graph) transforms(parent *node) (children []*node) {
	for n := g.transformFrom(parent, 0); n != nil; n = g.transformFrom(parent, n.sibling+1) {
		children = append(children, n)
	}
	return children
}

// separateKeys gives a key of its own to each row that would derive one which
// another row has kept. That changes what its children derive, so it repeats.
func (c *capturer) separateKeys() {
	for clashed := true; clashed; {
		clashed = false
		for row, key := range c.scene.DerivedKeys() {
			if n := &c.scene.Nodes[row]; key != 0 && n.Key == 0 && c.keys[key] {
				for c.keys[key] {
					key = asset.KeyOf(fmt.Sprint(key))
				}
				n.Key, c.keys[key], clashed = key, true, true
			}
		}
	}
}
