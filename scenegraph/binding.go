package scenegraph

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A Binding sets the locals of a fixed list of nodes, without looking each one
// up. It stays right through any edit of the graph, and skips nodes that have
// been destroyed. One goroutine at a time may use it.
type Binding struct {
	graph *Graph
	nodes []handle.Handle
	abreast

	runs []boundRun
	// The live nodes, run by run.
	from []uint32 // each one's position in nodes
	to   []uint16 // each loose one's index in its tile, or each whole block's

	sorted, starts []uint64 // scratch for resolve

	// slow counts the nodes that were set by handle because their run was out of
	// date. Resolving again waits until that has cost as much as it would.
	slow int
}

// A boundRun is the bound nodes of one tile: the loose ones, then those that fill blocks.
type boundRun struct {
	tile          *tile // nil for staged nodes
	version       uint64
	loose, blocks int
	touched       uint64 // their bits of tile.touched
}

// resolveCost is roughly how many SetLocals it costs to resolve one node.
const resolveCost = 4

// Bind returns a binding of the nodes, in which none should appear twice.
func (g *Graph) Bind(nodes []handle.Handle) *Binding {
	b := &Binding{graph: g, nodes: slices.Clone(nodes)}
	b.resolve()
	return b
}

// Rebind replaces the list of nodes, and keeps the binding's memory.
func (b *Binding) Rebind(nodes []handle.Handle) {
	if !slices.Equal(b.nodes, nodes) {
		b.nodes = append(b.nodes[:0], nodes...)
		b.resolve()
	}
}

// Set gives each bound node the local at its position in the list. It panics
// unless there is one for each.
func (b *Binding) Set(locals []simd.Transform) {
	if len(locals) != len(b.nodes) {
		panic(fmt.Sprintf("scenegraph: %d locals for a binding of %d nodes", len(locals), len(b.nodes)))
	}
	if b.slow > resolveCost*len(b.nodes) {
		b.resolve()
	}
	from, to := b.from, b.to
	for r := range b.runs {
		run := &b.runs[r]
		nodes, targets := run.loose+run.blocks*lanes, run.loose+run.blocks
		if t := run.tile; t != nil && t.version == run.version {
			run.set(locals, from[:nodes], to[:targets])
			if t.touched.Load()&run.touched != run.touched {
				b.graph.markTouched(t, run.touched)
			}
		} else {
			for _, position := range from[:nodes] {
				b.graph.setLocal(b.nodes[position], &locals[position])
			}
			b.slow += nodes
		}
		from, to = from[nodes:], to[targets:]
	}
}

func (run *boundRun) set(locals []simd.Transform, from []uint32, to []uint16) {
	in := run.tile.input
	for k, i := range to[:run.loose] {
		in.dirty[i] = 1
		in.locals[i/lanes].Set(uint32(i), &locals[from[k]])
	}
	kernel.Gather(in.locals, to[run.loose:], locals, from[run.loose:])
	dirty := raw.Slice[uint64](in.dirty)
	for _, block := range to[run.loose:] {
		dirty[block] = 0x0101010101010101
	}
}

func (b *Binding) resolve() {
	b.abreast = abreast{resolves: b.resolves + 1}
	b.sorted, b.from, b.to, b.runs, b.slow = b.sorted[:0], b.from[:0], b.to[:0], b.runs[:0], 0
	for position, h := range b.nodes {
		if n := b.graph.nodes.Get(h); n != nil {
			b.sorted = append(b.sorted, uint64(n.place)<<32|uint64(position))
		}
	}
	slices.Sort(b.sorted)
	for rest := b.sorted; len(rest) > 0; {
		n, _ := slices.BinarySearch(rest, rest[0]|(tileSize<<32-1))
		b.addRun(rest[:n])
		rest = rest[n:]
	}
}

// addRun takes the entries of sorted that share a tile. Each has a node's place in
// its high half, and its position in the low.
func (b *Binding) addRun(entries []uint64) {
	var run boundRun
	if p := place(entries[0] >> 32); !p.staged() {
		run.tile = b.graph.tiles[p.tile()]
		run.version = run.tile.version
	}
	b.starts = b.starts[:0]
	for at := 0; at < len(entries); at++ {
		i := place(entries[at] >> 32).index()
		run.touched |= 1 << (i / wordBits)
		if fillsBlock(entries[at:]) {
			b.starts = append(b.starts, entries[at]<<32|uint64(at))
			at += lanes - 1
		} else {
			b.from, b.to = append(b.from, uint32(entries[at])), append(b.to, uint16(i))
			run.loose++
		}
	}
	slices.Sort(b.starts) // so that the caller's locals are read from front to back
	for _, start := range b.starts {
		block := entries[uint32(start):][:lanes]
		for _, entry := range block {
			b.from = append(b.from, uint32(entry))
		}
		b.to = append(b.to, uint16(place(block[0]>>32).index()/lanes))
	}
	run.blocks = len(b.starts)
	b.runs = append(b.runs, run)
}

// fillsBlock reports whether the first eight entries are the lanes of one block.
func fillsBlock(entries []uint64) bool {
	if len(entries) < lanes {
		return false
	}
	for lane, entry := range entries[:lanes] {
		if entry>>32 != entries[0]>>32&^(lanes-1)+uint64(lane) {
			return false
		}
	}
	return true
}
