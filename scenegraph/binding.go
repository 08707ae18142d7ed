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

	// The live nodes, in order of place.
	from    []uint32 // each one's position in nodes
	indices []uint16 // and in its tile
	runs    []boundRun
	sorted  []uint64 // scratch for resolve

	// slow counts the nodes that were set by handle because their run was out of
	// date. Resolving again waits until that has cost as much as it would.
	slow int
}

// A boundRun is bound nodes that share a tile.
type boundRun struct {
	tile       *tile // nil for staged nodes
	version    uint64
	first, end int    // in from and indices
	touched    uint64 // their bits of tile.touched
	whole      bool   // whether they fill consecutive blocks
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
	for r := range b.runs {
		run := &b.runs[r]
		t, from, indices := run.tile, b.from[run.first:run.end], b.indices[run.first:run.end]
		switch {
		case t == nil || t.version != run.version:
			for _, position := range from {
				b.graph.setLocal(b.nodes[position], &locals[position])
			}
			b.slow += len(from)
			continue
		case run.whole:
			first := int(indices[0])
			kernel.Gather(t.locals[first/lanes:][:len(from)/lanes], locals, from)
			dirty := raw.Slice[uint64](t.dirty[first:][:len(from)])
			for i := range dirty {
				dirty[i] = 0x0101010101010101
			}
		default:
			for k, i := range indices {
				t.locals[i/lanes].Set(uint32(i), &locals[from[k]])
				t.dirty[i] = 1
			}
		}
		if t.touched.Load()&run.touched != run.touched {
			b.graph.markTouched(t, run.touched)
		}
	}
}

func (b *Binding) resolve() {
	g := b.graph
	b.sorted, b.from, b.indices, b.runs, b.slow = b.sorted[:0], b.from[:0], b.indices[:0], b.runs[:0], 0
	for position, h := range b.nodes {
		if n := g.nodes.Get(h); n != nil {
			b.sorted = append(b.sorted, uint64(n.place)<<32|uint64(position))
		}
	}
	slices.Sort(b.sorted)
	for at := 0; at < len(b.sorted); {
		run := boundRun{first: at, end: at + 1, whole: b.fillsBlock(at)}
		if run.whole {
			run.end = at + lanes
		}
		if p := b.place(at); !p.staged() {
			run.tile = g.tiles[p.tile()]
			run.version = run.tile.version
		}
		for ; at < run.end; at++ {
			i := b.place(at).index()
			b.from, b.indices = append(b.from, uint32(b.sorted[at])), append(b.indices, uint16(i))
			run.touched |= 1 << (i / wordBits)
		}
		b.add(run)
	}
}

func (b *Binding) place(at int) place { return place(b.sorted[at] >> 32) }

// fillsBlock reports whether the eight nodes from at on are the lanes of one block.
func (b *Binding) fillsBlock(at int) bool {
	if at+lanes > len(b.sorted) || b.place(at)%lanes != 0 {
		return false
	}
	for lane := range lanes {
		if b.place(at+lane) != b.place(at)+place(lane) {
			return false
		}
	}
	return true
}

// add appends a run, or lengthens the last one with it.
func (b *Binding) add(run boundRun) {
	if len(b.runs) > 0 {
		last := &b.runs[len(b.runs)-1]
		if last.tile == run.tile && last.whole == run.whole && (!run.whole || b.place(run.first) == b.place(run.first-1)+1) {
			last.end, last.touched = run.end, last.touched|run.touched
			return
		}
	}
	b.runs = append(b.runs, run)
}
