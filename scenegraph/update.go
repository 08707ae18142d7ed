package scenegraph

import (
	"iter"
	"math/bits"
	"runtime"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/simd"
)

// serialBlocks is how much an update does alone before it calls in the workers.
const serialBlocks = 64

// Kernel returns the instructions that updates run on: "avx2", "neon" or "go".
func Kernel() string { return kernel.Name() }

// Update recomputes the world matrix and bounds of each node whose local, or an
// ancestor's, has been set. The results have the same bits for any number of
// workers, and whatever else has changed. A database's Update calls this one.
func (g *Graph) Update() {
	g.frame++
	if !g.changed.Load() {
		return
	}
	g.settle()
	g.streaming = g.computed.Load() > int64(g.cacheBlocks) // one frame is much like the last
	done, next := 0, 0
	for ; next < len(g.order) && (done < serialBlocks || g.jobs.Workers() == 1 || !g.overlapsNext(next)); next++ {
		done += g.updateTile(g.order[next], 0)
	}
	g.computed.Store(int64(done))
	if rest := len(g.order) - next; rest > 0 {
		g.firstTile = next
		g.nextTile.Store(int32(next))
		g.share(min(rest, g.jobs.Workers()), 1, g.shareTiles)
	}
	g.updateBounds()
	g.changed.Store(false)
}

// overlapsNext reports whether the tile after the one at rank could be updated beside
// it. Where each must wait for the last, as in a deep tree, sharing them only costs.
func (g *Graph) overlapsNext(rank int) bool {
	return rank+1 < len(g.order) && !slices.Contains(g.order[rank+1].sources, g.order[rank])
}

// share runs a parallel loop of the graph's own, in which a panic is a bug.
func (g *Graph) share(n, grain int, body func(lo, hi int)) {
	if err := g.jobs.For(n, grain, body); err != nil {
		panic(err)
	}
}

// claimTiles updates tiles until none is left. They are claimed in order, so a
// source that is not done yet is being worked on.
func (g *Graph) claimTiles(worker, _ int) {
	for done := 0; ; {
		rank := int(g.nextTile.Add(1)) - 1
		if rank >= len(g.order) {
			g.computed.Add(int64(done))
			return
		}
		t := g.order[rank]
		for _, source := range t.sources {
			for spins := 0; source.rank >= g.firstTile && source.doneAt.Load() != g.frame; spins++ {
				if spins > 1<<14 {
					runtime.Gosched()
				}
			}
		}
		done += g.updateTile(t, worker)
		t.doneAt.Store(g.frame)
	}
}

// updateTile brings one tile up to date, and returns how many blocks that took.
func (g *Graph) updateTile(t *tile, worker int) (blocks int) {
	rebuilt, carried := t.builtAt == g.frame, false
	for _, source := range t.sources {
		carried = carried || source.movedAt == g.frame
	}
	if !rebuilt && !carried && t.touched.Load() == 0 {
		return 0
	}
	t.moved.clear()
	if rebuilt || carried {
		g.copyImports(t, rebuilt)
	}
	t.takeDirty()
	if t.moved.used != 0 {
		t.movedAt = g.frame
	}
	whole := t.spread()
	if rebuilt {
		g.measureTile(t)
	}
	switch {
	case whole && g.streaming:
		return g.stream(t, &g.buffers[worker])
	case whole || rebuilt:
		return t.compute(0, uint32(len(t.slots)))
	}
	return t.computeMoved()
}

// stream computes a whole tile in a buffer that stays in the cache.
func (g *Graph) stream(t *tile, buffer *vmem.Vec[kernel.Worlds]) (blocks int) {
	buffer.Reserve(&g.arena, len(t.worlds))
	worlds := buffer.Items[:len(t.worlds)]
	copy(worlds, t.worlds[:t.base])
	kernel.Stream(t.worlds[t.base:], worlds, int(t.base), t.locals, t.plans)
	t.boundBy(worlds[t.base:], 0, len(t.plans))
	return len(t.plans)
}

// copyImports copies in the worlds of the parents that have moved, or of all of them.
func (g *Graph) copyImports(t *tile, all bool) {
	for i := range t.imports {
		from := t.imports[i].place
		if from == 0 {
			continue
		}
		source := g.tiles[from.tile()]
		if source.hasMoved(from.index(), g.frame) {
			t.moved.addRange(uint32(t.firstChild[i]), uint32(t.firstChild[i+1]))
		} else if !all {
			continue
		}
		var world simd.Affine
		source.world(from.index(), &world)
		t.worlds[i/lanes].Set(uint32(i), &world)
	}
}

func (t *tile) world(i uint32, m *simd.Affine) { t.worlds[t.base+i/lanes].Get(i, m) }

// takeDirty turns the dirty bytes into moved bits.
func (t *tile) takeDirty() {
	const gatherBytes = 0x0102040810204080 // multiplying by this collects bit 0 of each byte in the top one
	touched := t.touched.Load()
	if touched == 0 {
		return
	}
	t.touched.Store(0)
	for dirty := raw.Slice[[8]uint64](t.dirty); touched != 0; touched &= touched - 1 {
		word := bits.TrailingZeros64(touched)
		var set uint64
		for i, eight := range &dirty[word] {
			set |= eight * gatherBytes >> 56 << (8 * i)
		}
		if set != 0 {
			dirty[word] = [8]uint64{}
			t.moved.or(uint32(word), set)
		}
	}
}

// spread marks the descendants of the moved nodes as moved, and reports whether all
// nodes are. In breadth-first order the children of a run of nodes are a run too.
func (t *tile) spread() (whole bool) {
	firstChild, end := t.firstChild[t.base*lanes:], uint32(len(t.slots))
	for lo, hi := t.moved.run(0); lo < tileSize; lo, hi = t.moved.run(hi) {
		from, to := lo, hi
		if from%lanes != 0 && t.woven.has(from/lanes) {
			from = min(hi, raw.Align(lo, lanes))
			t.spreadWoven(lo, from)
		}
		if from == to {
			continue
		}
		if uint32(firstChild[from]) <= hi {
			// The run reaches its own children, and so they reach theirs, to the end.
			t.moved.addRange(hi, end)
			return lo == 0
		}
		if to%lanes != 0 && t.woven.has(to/lanes) {
			to -= to % lanes
			t.spreadWoven(to, hi)
		}
		t.moved.addRange(uint32(firstChild[from]), uint32(firstChild[to]))
	}
	return false
}

// spreadWoven marks the children of some of the nodes of a woven block.
func (t *tile) spreadWoven(lo, hi uint32) {
	children := t.firstChild[t.base*lanes+lo-lo%lanes:]
	for block := uint32(children[0]); block < uint32(children[lanes]); block += lanes {
		t.moved.addRange(block+lo%lanes, block+lo%lanes+hi-lo)
	}
}

// computeMoved runs the kernel on each run of blocks that holds moved nodes.
func (t *tile) computeMoved() (blocks int) {
	for lo, hi := t.moved.run(0); lo < tileSize; {
		end := raw.Align(hi, lanes)
		nextLo, nextHi := t.moved.run(end)
		if nextLo < tileSize && nextLo-end < lanes {
			hi = nextHi
			continue
		}
		blocks += t.compute(lo, hi)
		lo, hi = nextLo, nextHi
	}
	return blocks
}

// compute runs the kernel on the blocks that hold the nodes from lo up to hi.
func (t *tile) compute(lo, hi uint32) (blocks int) {
	first, end := int(lo/lanes), blocksFor(int(hi))
	kernel.Update(t.worlds, int(t.base)+first, t.locals[first:end], t.plans[first:end])
	t.bound(first, end)
	return end - first
}

// Moved yields the nodes whose worlds the last Update recomputed because they or
// an ancestor were set, made or reparented. Parents come first.
func (g *Graph) Moved() iter.Seq[handle.Handle] {
	return func(yield func(handle.Handle) bool) {
		for _, t := range g.order {
			if t.movedAt != g.frame {
				continue
			}
			for lo, hi := t.moved.run(0); lo < tileSize; lo, hi = t.moved.run(hi) {
				for _, slot := range t.slots[lo:hi] {
					if slot != 0 && !yield(g.nodes.Slot(slot).self) {
						return
					}
				}
			}
		}
	}
}

// HasMoved reports whether Moved would yield h.
func (g *Graph) HasMoved(h handle.Handle) bool {
	n := g.nodes.Get(h)
	return n != nil && !n.place.staged() && g.tiles[n.place.tile()].hasMoved(n.place.index(), g.frame)
}
