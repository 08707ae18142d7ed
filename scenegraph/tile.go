package scenegraph

import (
	"math/bits"
	"sync/atomic"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/vmem"
)

// The transform pool's columns are cut into tiles. A tile holds up to 4,096 nodes,
// breadth-first, and the tiles stand in an order in which parents come first.
//
// A tile's layout never changes. A destroyed node leaves a hole, and a new or
// reparented one waits in the staging area. Update first lays the staged nodes out
// as new tiles at the end, then repacks tiles that have become small or full of
// holes. So an edit costs, amortised, in proportion to the nodes that it concerns.
const (
	tileBits = 12
	tileSize = 1 << tileBits
	lanes    = kernel.Lanes
)

// A place says where a node's local and world are: at an index in a tile, or in
// the staging area. Zero is nowhere.
type place uint32

const stagedPlace place = 1 << 31

func (p place) staged() bool  { return p&stagedPlace != 0 }
func (p place) tile() uint32  { return uint32(p >> tileBits) }
func (p place) index() uint32 { return uint32(p % tileSize) }

// columns is the part of a Graph that holds locals and worlds.
type columns struct {
	tiles  []*tile  // by ID, retired ones included
	inputs []input  // likewise: a copy of each one's, which is one load nearer
	order  []*tile  // parents first
	spare  []uint32 // the IDs of retired tiles
	staging
	layout  layoutScratch
	spans   []span // scratch for repack
	thinned bool   // whether a tile has lost a node since the last Update
	frame   uint64 // the number of Updates begun
	visit   uint64 // rises for each listing of a tile's sources

	// When an update outgrows the cache, each worker computes whole tiles in a buffer
	// of its own, and streams them from there to memory.
	buffers     []vmem.Vec[kernel.Worlds]
	cacheBlocks int
	computed    atomic.Int64 // the blocks of the last Update that had any work
	streaming   bool

	nextTile   atomic.Int32 // in order, for a parallel update
	firstTile  int          // where the parallel part of this update began
	shareTiles func(lo, hi int)
}

// An input is the columns that setting a local writes to.
type input struct {
	locals []kernel.Locals
	dirty  []uint8    // 1 for each node whose local has been set
	_      [2]uintptr // to a power of two, for indexing
}

type tile struct {
	input
	touched atomic.Uint64 // a bit for each 64 nodes of which any may be dirty

	worlds []kernel.Worlds // the imports' blocks, then the nodes'
	plans  []kernel.Plan
	base   uint32 // how many blocks of worlds the imports take
	// The children of the node or import at position p among the worlds are the
	// nodes from firstChild[p] up to firstChild[p+1]. For a woven block that holds
	// only of the whole: its children fill whole blocks, each in its parent's lane.
	firstChild []uint16
	woven      blockSet
	slots      []uint32 // each node's payload slot, or 0 for a hole

	imports []imported // parents in earlier tiles, whose worlds are copied here
	sources []*tile    // those tiles

	movedAt uint64 // the frame that moved describes
	builtAt uint64 // the frame in which the tile was laid out or retired
	doneAt  atomic.Uint64
	seenAt  uint64 // the last visit that listed it as a source
	version uint64 // rises whenever a node leaves
	id      uint32
	rank    int // the position in order
	live    int
	memory  []byte

	drawColumns
	boxMemory []byte // theirs; nil until a node is drawn

	// The collector stops reading at the last pointer, so these come after it.
	moved bitset
	drawn bitset // the nodes that have rigid mesh instances
}

type imported struct {
	parent handle.Handle
	place  place // zero once the parent has gone, and for the root's missing parent
	_      uint32
}

// newTile returns a tile with zeroed columns, which is not yet in the order.
func (g *Graph) newTile(nodes, imports int) *tile {
	var t *tile
	if last := len(g.spare) - 1; last >= 0 {
		t, g.spare = g.tiles[g.spare[last]], g.spare[:last]
	} else {
		t = &tile{id: uint32(len(g.tiles))}
		g.tiles, g.inputs = append(g.tiles, t), append(g.inputs, input{})
	}
	blocks, base := blocksFor(nodes), blocksFor(imports)
	carve := func(c *carver) {
		t.locals, t.worlds = cut[kernel.Locals](c, blocks), cut[kernel.Worlds](c, base+blocks)
		t.plans, t.firstChild = cut[kernel.Plan](c, blocks), cut[uint16](c, base*lanes+nodes+1)
		t.slots, t.dirty = cut[uint32](c, nodes), cut[uint8](c, raw.Align(nodes, wordBits))
		t.imports = cut[imported](c, imports)
	}
	var measure carver
	carve(&measure)
	t.memory = g.arena.Alloc(measure.used)
	carve(&carver{memory: t.memory})
	t.base, t.live, t.builtAt = uint32(base), nodes, g.frame
	g.inputs[t.id] = t.input
	return t
}

// retire frees a tile's memory and its ID.
func (g *Graph) retire(t *tile) {
	g.arena.Free(t.memory)
	g.arena.Free(t.boxMemory)
	*t = tile{id: t.id, version: t.version + 1, builtAt: g.frame, sources: t.sources[:0]}
	g.inputs[t.id], g.spare = input{}, append(g.spare, t.id)
}

func blocksFor(n int) int { return (n + lanes - 1) / lanes }

// A carver cuts a block of memory into columns. Without memory, it only measures.
type carver struct {
	memory []byte
	used   int
}

func cut[T any](c *carver, n int) []T {
	const cacheLine = 64
	start, size := c.used, n*raw.Size[T]()
	c.used = raw.Align(start+size, cacheLine)
	if c.memory == nil {
		return nil
	}
	return raw.Slice[T](c.memory[start : start+size])
}

// markTouched sets bits of t.touched. That takes a locked instruction, which waits
// for every store before it, so once a tile is busy it sets them all.
//
//go:noinline
func (g *Graph) markTouched(t *tile, set uint64) {
	const busy = 6
	if bits.OnesCount64(t.touched.Load()) >= busy {
		set = ^uint64(0) >> (wordBits - len(t.dirty)/wordBits)
	}
	t.touched.Or(set)
	g.touch()
}

// hasMoved reports whether node i moved in the given frame.
func (t *tile) hasMoved(i uint32, frame uint64) bool { return t.movedAt == frame && t.moved.has(i) }
