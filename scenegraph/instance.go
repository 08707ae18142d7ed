package scenegraph

import (
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/simd"
)

// instanceTable is the part of a Graph that knows where spawned nodes came from.
// The Origin in such a node's header is its instance, and the Item is its row.
type instanceTable struct {
	instances      []instance // entry 0 is unused
	spareInstances []uint32
	opening        opening
	templates      map[templateKey]*template
	spawned        map[handle.ID]uint64 // how many IDs each scene has given its instances
	instanceIDs    map[handle.ID]int    // those in use

	amended map[handle.Handle]map[asset.Key]simd.Transform // by scene
}

func newInstanceTable() instanceTable {
	return instanceTable{
		instances: make([]instance, 1), templates: map[templateKey]*template{},
		spawned: map[handle.ID]uint64{}, instanceIDs: map[handle.ID]int{},
	}
}

// An instance lasts as long as any of its nodes, or any instance nested in it.
type instance struct {
	template *template
	nodes    pool.List[uint32] // for each row, the payload slot of the node that it made, or 0
	users    int

	// The root of a nested instance is also the node of a row of the outer one.
	outer, row uint32
	id         handle.ID // zero if it is derived from those
}

func (g *Graph) newInstance(t *template, outer, row uint32) uint32 {
	t.users++
	if outer != 0 {
		g.instances[outer].users++
	}
	made := instance{template: t, nodes: pool.NewList[uint32](g.slab, len(t.Parents)), outer: outer, row: row}
	if last := len(g.spareInstances) - 1; last >= 0 {
		i := g.spareInstances[last]
		g.instances[i], g.spareInstances = made, g.spareInstances[:last]
		return i
	}
	g.instances = append(g.instances, made)
	return uint32(len(g.instances) - 1)
}

// leaveInstance takes a node out of its instance, if it has one.
func (g *Graph) leaveInstance(header *pool.Header) {
	if header.Origin == 0 {
		return
	}
	in := &g.instances[header.Origin]
	if in.nodes.In(g.slab)[header.Item] = 0; header.Item == 0 && in.outer != 0 {
		g.instances[in.outer].nodes.In(g.slab)[in.row] = 0
	}
	g.releaseInstance(header.Origin)
	header.Origin, header.Item = 0, 0
}

func (g *Graph) releaseInstance(i uint32) {
	for i != 0 {
		in := &g.instances[i]
		if in.users--; in.users > 0 {
			return
		}
		g.identify(i, handle.ID{})
		in.nodes.Free(g.slab)
		g.closeTemplate(in.template)
		g.spareInstances = append(g.spareInstances, i)
		i, *in = in.outer, instance{}
	}
}

// identify gives an instance an ID of its own, or takes it away.
func (g *Graph) identify(i uint32, id handle.ID) {
	in := &g.instances[i]
	if !in.id.IsZero() {
		if g.instanceIDs[in.id]--; g.instanceIDs[in.id] == 0 {
			delete(g.instanceIDs, in.id)
		}
	}
	if in.id = id; !id.IsZero() {
		g.instanceIDs[id]++
	}
}

// nextInstanceID numbers the instances of each scene, skipping what a saved game has brought back.
func (g *Graph) nextInstanceID(scene handle.ID) handle.ID {
	for {
		g.spawned[scene]++
		if id := scene.Derive("instance/" + strconv.FormatUint(g.spawned[scene], 10)); g.instanceIDs[id] == 0 {
			return id
		}
	}
}

// maker returns the instance and the row that made a node. For the root of a
// nested instance, that is the prefab row of the outer one.
func (g *Graph) maker(n *node) (instance, row uint32) {
	header := g.header(n)
	if in := &g.instances[header.Origin]; header.Item == 0 {
		return in.outer, in.row
	}
	return header.Origin, header.Item
}

func (g *Graph) madeBy(n *node, instance uint32) bool {
	if instance == 0 {
		return false
	}
	maker, _ := g.maker(n)
	return maker == instance
}

// rowNode returns the live node that a row of an instance made, or nil.
func (g *Graph) rowNode(instance, row uint32) *node {
	if nodes := g.instances[instance].nodes.In(g.slab); nodes != nil && nodes[row] != 0 {
		return g.nodes.Slot(nodes[row])
	}
	return nil
}

func (g *Graph) keyed(instance uint32, key asset.Key) *node {
	if instance != 0 {
		if row, found := g.instances[instance].template.row(key); found {
			return g.rowNode(instance, row)
		}
	}
	return nil
}

// Key returns the key that a node has in the scene that made it, or zero for a
// node made at run time and for the root of what Spawn returned.
func (g *Graph) Key(h handle.Handle) asset.Key {
	n := g.nodes.Get(h)
	if n == nil {
		return 0
	}
	if instance, row := g.maker(n); instance != 0 {
		return g.instances[instance].template.Keys[row]
	}
	return g.details[h].key
}

// Keyed returns the node with the given key in the instance that h belongs to, or zero.
func (g *Graph) Keyed(h handle.Handle, key asset.Key) handle.Handle {
	if g.Has(h) {
		if n := g.keyed(g.store.Live(h).Origin, key); n != nil {
			return n.self
		}
	}
	return 0
}

// Instance returns the root of the instance that a node belongs to, which may be
// h itself, and the scene that it is an instance of. For a node made at run time,
// or once that root is destroyed, the root is zero.
func (g *Graph) Instance(h handle.Handle) (root, scene handle.Handle) {
	if !g.Has(h) || g.store.Live(h).Origin == 0 {
		return 0, 0
	}
	i := g.store.Live(h).Origin
	if n := g.rowNode(i, 0); n != nil {
		root = n.self
	}
	return root, g.instances[i].template.key.scene
}

// Source returns the scene of the instance that a node belongs to, as it was spawned:
// neither a reload nor an unmount affects it. Instances of the same rows give the same
// pointer. It is read-only, and lasts until done is called, once and as an edit.
// For a node made at run time both results are nil.
func (g wired) Source(h handle.Handle) (columns *asset.SceneColumns, done func()) {
	if !g.Has(h) || g.store.Live(h).Origin == 0 {
		return nil, nil
	}
	t := g.instances[g.store.Live(h).Origin].template
	t.users++
	return &t.SceneColumns, func() { g.closeTemplate(t) }
}

// Clips returns what the instance that a node belongs to can play by name.
func (g *Graph) Clips(h handle.Handle) []asset.Clip {
	if !g.Has(h) || g.store.Live(h).Origin == 0 {
		return nil
	}
	return g.instances[g.store.Live(h).Origin].template.Clips()
}

// ID returns a node's lasting ID. A spawned node derives it from its instance's and
// its key, so it survives rebuilding the scene; the first instance of a scene has the
// same ID in every run, and so on. Saved games keep the IDs of all nodes.
func (g *Graph) ID(h handle.Handle) handle.ID {
	if !g.Has(h) {
		return handle.ID{}
	}
	header := g.store.Live(h)
	if header.Origin == 0 || !header.ID.IsZero() {
		return header.ID
	}
	return g.rowID(header.Origin, header.Item)
}

func (g *Graph) rowID(instance, row uint32) handle.ID {
	in := &g.instances[instance]
	id := in.id
	if id.IsZero() {
		id = g.rowID(in.outer, in.row)
	}
	if row == 0 {
		return id
	}
	return id.Derive(string(raw.Of(&in.template.Keys[row])))
}

// SetAnimator connects the graph to its animator. The database calls it.
func (g wired) SetAnimator(a wiring.Animator) { g.animator = a }
