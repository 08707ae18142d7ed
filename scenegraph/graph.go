// Package scenegraph is the hierarchy of transforms, with the assets that are
// attached to them: its edits, its rules, its update and its culling.
//
// One goroutine at a time owns Update, spawning and every edit. Methods that only
// read may overlap each other, but not those calls. SetLocal, Binding.Set and
// SetWeights may overlap each other for different nodes, and may overlap World for
// a node that has not been made or reparented since the last Update.
//
// Methods that take a node and return no error give a zero result for a handle
// that is stale, or is not a transform's.
package scenegraph

import (
	"errors"
	"sync/atomic"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/simd"
)

// ErrStale is the cause of an edit's failure when it is given a handle that is
// zero, no longer valid, or of the wrong type.
var ErrStale = errors.New("the handle is stale, or of the wrong type")

// A Graph is a tree of transforms under one root. Each database has one, which ends with it.
type Graph struct {
	store  *pool.Store
	slab   *pool.Slab
	assets wiring.Assets
	jobs   *jobs.Scheduler
	limits asset.Limits
	arena  vmem.Arena

	nodes         pool.View[node]
	meshInstances pool.View[meshInstance]
	meshes        pool.View[asset.Mesh]
	skins         pool.View[asset.Skin]
	root          handle.Handle
	count         int

	columns
	catalog
	instanceTable
	groupTable
	boundsTable

	rules    []Rule
	allowed  [][]bool // the default rules, by parent type and child type
	animator wiring.Animator
	scratch  []handle.Handle // for collect
	looked   int64           // how much searching edits have done since a spawn began
	trial    *trial

	changed atomic.Bool // whether the next Update has anything to do
}

// node is the graph's view of an asset.Transform.
type node struct {
	self    handle.Handle
	place   place
	parent  uint32          // its payload slot; 0 for the root
	sibling uint32          // the position among the parent's children
	name    pool.List[byte] // of a node that was made or renamed at run time
}

// The flags in a node's header.
const (
	hidden   = 1 << iota // by its own choice
	unseen               // by its own or an ancestor's
	detailed             // it has an entry in catalog.details
	renamed              // node.name overrules its scene's
	oneLook              // a mesh instance whose materials were last set all at once
)

var (
	transformType    = asset.TransformType.ID()
	meshInstanceType = asset.MeshInstanceType.ID()
	meshType         = asset.MeshType.ID()
)

func init() {
	wiring.NewGraph = func(h wiring.Host) any { return newGraph(h) }
	wiring.GraphOf = func(g any) wiring.Graph { return wired{g.(*Graph)} }
}

// wired has the methods that only Quarry's own packages call.
type wired struct{ *Graph }

func newGraph(c wiring.Host) *Graph {
	g := &Graph{
		store: c.Store, slab: &c.Store.Nodes.Slab, assets: c.Assets, jobs: c.Jobs, limits: c.Limits,
		nodes:         pool.ViewOf[node](c.Store, transformType),
		meshInstances: pool.ViewOf[meshInstance](c.Store, meshInstanceType),
		meshes:        pool.ViewOf[asset.Mesh](c.Store, meshType),
		skins:         pool.ViewOf[asset.Skin](c.Store, asset.SkinType.ID()),
		allowed:       defaultRules(c.Store.Registry()),
		catalog:       newCatalog(),
		instanceTable: newInstanceTable(),
	}
	g.tiles, g.inputs = []*tile{nil}, []input{{}}
	g.buffers, g.cacheBlocks = make([]vmem.Vec[kernel.Worlds], c.Jobs.Workers()), kernel.CacheBlocks()
	g.groupIDs, g.skeletonIDs, g.hullSets = map[groupKey]uint32{}, map[skeletonKey]uint32{}, map[hullKey]*hullSet{}
	g.shareTiles, g.shareSkins = g.claimTiles, g.boundSkins

	_, g.root = g.store.Nodes.NewNode(transformType)
	identity := simd.Identity()
	g.stage(g.node(g.root), &identity, 0)
	return g
}

// Close frees the graph's memory, without releasing its assets. Its database calls it.
func (g wired) Close() {
	g.arena.Close()
	*g.Graph = Graph{}
}

// Root returns the transform that all others descend from. It cannot be
// destroyed, but it can be moved, which shifts the whole world.
func (g *Graph) Root() handle.Handle { return g.root }

// Len returns the number of transforms, not counting the root.
func (g *Graph) Len() int { return g.count }

// Has reports whether h is a live transform.
func (g *Graph) Has(h handle.Handle) bool { return g.nodes.Get(h) != nil }

// Bytes returns the memory of the graph's columns and of the pools, assets' records included.
func (g *Graph) Bytes() int { return g.arena.Used() + g.store.Bytes() }

// node returns the payload of a transform that is known to be live.
func (g *Graph) node(h handle.Handle) *node { return g.nodes.Slot(h.Payload()) }

func (g *Graph) header(n *node) *pool.Header { return g.store.Live(n.self) }

func flagged(header *pool.Header, flag uint8) bool { return header.Flags&flag != 0 }

// touch gives the next Update something to do.
func (g *Graph) touch() {
	if !g.changed.Load() {
		g.changed.Store(true)
	}
}
