package scenegraph

import (
	"fmt"
	"iter"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/tally"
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
	top      *node
	expanded uint32 // the instance that is written out, not referred to

	numbers numbering // of the subtree's nodes
	notes   []note    // by number; the first is for any other node, and stays zero
	twins   []twin    // likewise; nil if no instance is referred to

	pristine        map[*template]*pristine
	pristineNumbers numbering // each within its own instance
}

// A note is what a capturer knows of one node.
type note struct {
	row    uint32
	made   bool // whether that row makes it
	placed bool // and does so under its parent
	driven targetSet
}

func (c *capturer) note(n *node) *note { return &c.notes[c.numbers.of(n)] }

func (c *capturer) inside(n *node) bool { return c.numbers.of(n) != 0 }

// subtree is an iterator over the nodes that are captured, depth-first. Under the graph's root
// the pristine instances follow them.
func (c *capturer) subtree(yield func(*node) bool) {
	for n := c.top; c.inside(n) && yield(n); {
		n = c.following(n, c.top, true)
	}
}

type targetSet uint8

func (s targetSet) has(t asset.Target) bool { return s>>t&1 != 0 }

func (g *Graph) capture(h handle.Handle, exact bool) (*asset.SceneData, error) {
	top := g.nodes.Get(h)
	if top == nil {
		return nil, fmt.Errorf("capturing a scene: %w", ErrStale)
	}
	c := &capturer{
		Graph: g, exact: exact, scene: asset.NewScene(), top: top,
		numbers: numbering{}, pristine: map[*template]*pristine{}, pristineNumbers: numbering{},
	}
	c.notes = make([]note, 1+g.enumerate(c.numbers, top))
	for n := range c.subtree {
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
	c.makeRoom(references)
	for n := range c.subtree {
		c.addRow(n, n == top && (h == g.root || c.expanded != 0))
	}
	for _, r := range references {
		c.addOverrides(r)
	}
	for n := range c.subtree {
		c.addMoves(n)
	}
	c.separateKeys()
	return c.scene, nil
}

// makeRoom sizes the scene for a row for each node that no prefab makes, and for some overrides.
func (c *capturer) makeRoom(references []*reference) {
	rows := len(c.notes)
	for _, t := range c.twins {
		if t.of != nil && t.pristine != t.of.pristine.root {
			rows--
		}
	}
	if len(references) > 0 {
		rows += rows / 4
	}
	c.scene.Nodes = append(make([]asset.Node, 0, rows), c.scene.Nodes...)
}

func (g *Graph) isInstanceRoot(n *node) bool {
	header := g.header(n)
	return header.Origin != 0 && header.Item == 0
}

func (c *capturer) noteDriven(n *node) {
	if c.animator != nil && c.isInstanceRoot(n) {
		for h, target := range c.animator.Driven(n.self) {
			if driven := c.nodes.Get(h); c.inside(driven) {
				c.note(driven).driven |= 1 << target
			}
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
	twin, spawned := c.twin(n)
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
	row.Key = c.Key(n.self)
	note := c.note(n)
	if n != c.top {
		row.Parent, note.placed = c.rowOf(c.nodes.Slot(n.parent))
	}
	note.row, note.made = c.scene.Add(row), true
}

// unposed returns a node's local, but with what its scene says for the properties
// that the described instance's own clips overwrite.
func (c *capturer) unposed(n *node) simd.Transform {
	local, driven := c.local(n), c.note(n).driven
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
	if c.scene.Nodes[0], c.note(n).made = row, true; extra.Assets != nil {
		c.scene.Add(extra)
	}
}

// rowOf returns the row that stands for a node, adding an override if a prefab
// makes it. That has to wait until the prefab has its row.
func (c *capturer) rowOf(n *node) (uint32, bool) {
	if note := c.note(n); note.made {
		return note.row, true
	}
	twin, _ := c.twin(n)
	if !c.note(twin.of.live).made {
		return 0, false
	}
	return c.overrideRow(twin.of, twin.pristine), true
}

// addMoves puts a node's children in their order, where spawning would not.
// Parents are dealt with first, so no move can make a cycle.
func (c *capturer) addMoves(n *node) {
	child := c.transformFrom(n, 0)
	for expected := range c.spawnedUnder(n) {
		if child != expected {
			break
		}
		child = c.nextSibling(child)
	}
	for ; c.inside(child); child = c.nextSibling(child) {
		row, _ := c.rowOf(child)
		parent, _ := c.rowOf(n)
		c.scene.Moves = append(c.scene.Moves, asset.Move{Node: row, Parent: parent})
	}
}

// spawnedUnder yields those of a node's children that would be under it without moves, in the order that they would have.
func (c *capturer) spawnedUnder(n *node) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if twin, spawned := c.twin(n); spawned {
			for p := c.transformFrom(twin.pristine, 0); p != nil; p = c.nextSibling(p) {
				if live := c.liveOf(twin.of, p); live != nil && live.parent == n.self.Payload() && !yield(live) {
					return
				}
			}
		}
		for child := c.transformFrom(n, 0); child != nil; child = c.nextSibling(child) {
			if c.note(child).placed && !yield(child) {
				return
			}
		}
	}
}

// separateKeys leaves each key to the first row that has it, and gives a key of its own to each
// row that would derive one which another has kept. That changes what its children derive, so it repeats.
func (c *capturer) separateKeys() {
	taken, derives := tally.New(len(c.scene.Nodes)), false
	for row := 1; row < len(c.scene.Nodes); row++ {
		if n := &c.scene.Nodes[row]; n.Kind != asset.OverrideNode && (n.Key == 0 || taken.Add(uint64(n.Key)) > 0) {
			n.Key, derives = 0, true
		}
	}
	for clashed := derives; clashed; {
		clashed = false
		for row, key := range c.scene.DerivedKeys() {
			if n := &c.scene.Nodes[row]; key != 0 && n.Key == 0 && taken.Has(uint64(key)) {
				for taken.Add(uint64(key)) > 0 {
					key = asset.KeyOf(fmt.Sprint(key))
				}
				n.Key, clashed = key, true
			}
		}
	}
}
