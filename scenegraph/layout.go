package scenegraph

import (
	"slices"

	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/simd"
)

// branchSize is the largest subtree that is sure to be kept in one tile. It is
// small enough that a tile holds many, which makes its levels wide.
const branchSize = tileSize / 16

type layoutScratch struct {
	links vmem.Vec[link]
	limbs vmem.Vec[uint32] // a queue of the trunk's nodes that are in no tile, but whose parents are
	twigs vmem.Vec[uint32] // the tops of the small subtrees

	// The tile that is being made.
	batch  []uint32 // the staged positions of its nodes
	above  []uint16 // for each of those, the position of its parent among the tile's worlds
	from   []imported
	woven  blockSet
	blocks []uint16
}

// A link threads the staged nodes into a tree. Entry 0 stands for all that lies
// above them, and entry i+1 for the node at position i.
type link struct {
	size, trunk      uint32 // the nodes in its subtree, and how many of those are in the trunk
	firstChild, next uint32
}

// layOut turns the staged nodes into tiles, which it appends to order.
//
// The nodes with large subtrees form the trunk, which comes first. The small
// subtrees that hang from it are then packed whole, so their tiles depend on
// the trunk's and not on each other, and can be updated in parallel.
func (g *Graph) layOut(order []*tile) []*tile {
	s := &g.layout
	if links := g.linkStaged(); links[0].size > tileSize {
		g.sortChildren(links, 0)
		order = g.layBranches(g.layTrunk(order, links), links)
	} else if links[0].size > 0 {
		for c := links[0].firstChild; c != 0; c = links[c].next {
			s.batch = append(s.batch, c-1)
		}
		order = append(order, g.buildBranches(links))
	}
	s.links.Reset(&g.arena, keepStaged)
	s.limbs.Reset(&g.arena, keepStaged)
	s.twigs.Reset(&g.arena, keepStaged)
	g.staged.Reset(&g.arena, keepStaged)
	g.stagedLocals.Reset(&g.arena, keepStaged)
	return order
}

func (g *Graph) linkStaged() []link {
	staged := g.staged.Items
	links := g.layout.links.Zeros(&g.arena, 1+len(staged))
	for i := len(staged) - 1; i >= 0; i-- {
		if s := staged[i]; s.slot != 0 {
			self, parent := &links[i+1], &links[s.up]
			if self.size++; self.size > branchSize {
				self.trunk++
				parent.trunk += self.trunk
			}
			parent.size += self.size
			self.next, parent.firstChild = parent.firstChild, uint32(i+1)
		}
	}
	return links
}

// sortChildren queues the children of one of the trunk's entries as limbs or twigs.
func (g *Graph) sortChildren(links []link, parent uint32) {
	for c := links[parent].firstChild; c != 0; c = links[c].next {
		if links[c].trunk > 0 {
			g.layout.limbs.Append(&g.arena, c)
		} else {
			g.layout.twigs.Append(&g.arena, c)
		}
	}
}

// layTrunk makes the trunk's tiles. Each starts from only as many limbs as will fill
// it, in whole blocks, and those that it has no room to follow go to the back of the
// queue. So long limbs run side by side in tiles that do not wait for each other.
func (g *Graph) layTrunk(order []*tile, links []link) []*tile {
	s := &g.layout
	for next := 0; next < len(s.limbs.Items); {
		for size := uint32(0); next < len(s.limbs.Items) && (size < tileSize || len(s.batch)%lanes != 0); next++ {
			limb := s.limbs.Items[next]
			s.batch, size = append(s.batch, limb-1), size+links[limb].trunk
		}
		base := g.findImports()
		for i := 0; i < len(s.batch); i++ {
			queued := len(s.limbs.Items)
			g.sortChildren(links, s.batch[i]+1)
			children := s.limbs.Items[queued:]
			fitting := min(len(children), tileSize-len(s.batch))
			for _, c := range children[:fitting] {
				s.batch, s.above = append(s.batch, c-1), append(s.above, base+uint16(i))
			}
			s.limbs.Items = slices.Delete(s.limbs.Items, queued, queued+fitting)
		}
		order = append(order, g.buildTile())
	}
	return order
}

// layBranches packs the small subtrees into tiles. Their tops fill whole blocks where
// they can, for then subtrees of one shape keep to their lanes all the way down.
func (g *Graph) layBranches(order []*tile, links []link) []*tile {
	s := &g.layout
	for twigs := s.twigs.Items; len(twigs) > 0; {
		var n, size uint32
		for ; int(n) < len(twigs) && size+links[twigs[n]].size <= tileSize; n++ {
			size += links[twigs[n]].size
		}
		if n > 2*lanes {
			n -= n % lanes
		}
		for _, top := range twigs[:n] {
			s.batch = append(s.batch, top-1)
		}
		order, twigs = append(order, g.buildBranches(links)), twigs[n:]
	}
	return order
}

// buildBranches makes a tile of the batch and all its descendants, breadth-first.
func (g *Graph) buildBranches(links []link) *tile {
	s := &g.layout
	base := g.findImports()
	for i := 0; i < len(s.batch); i++ {
		if i%lanes == 0 && len(s.batch)%lanes == 0 && s.weave(links, i, base) {
			i += lanes - 1
			continue
		}
		for c := links[s.batch[i]+1].firstChild; c != 0; c = links[c].next {
			s.batch, s.above = append(s.batch, c-1), append(s.above, base+uint16(i))
		}
	}
	return g.buildTile()
}

// weave appends the children of the block that starts at i, if its nodes have equally
// many: first each one's first child, then each one's second. Every child is then in
// its parent's lane, where the kernel fetches it fastest.
func (s *layoutScratch) weave(links []link, i int, base uint16) bool {
	var children [lanes]uint32
	var parents [lanes]uint16
	least, most := ^uint32(0), uint32(0) // of children
	for lane, position := range (*[lanes]uint32)(s.batch[i:]) {
		c := links[position+1].firstChild
		children[lane], parents[lane], least, most = c, base+uint16(i+lane), min(least, c), max(most, c)
	}
	start := len(s.batch)
	for least != 0 {
		s.batch, s.above = append(s.batch, children[:]...), append(s.above, parents[:]...)
		least, most = ^uint32(0), 0
		added := (*[lanes]uint32)(s.batch[len(s.batch)-lanes:])
		for lane := range children {
			c := links[children[lane]].next
			added[lane], children[lane], least, most = children[lane]-1, c, min(least, c), max(most, c)
		}
	}
	if most != 0 {
		s.batch, s.above = s.batch[:start], s.above[:start]
		return false
	}
	if len(s.batch)-start > lanes { // one child each is the plain order too
		s.woven.add(uint32(i / lanes))
	}
	return true
}

// buildTile makes a tile of the batch.
func (g *Graph) buildTile() *tile {
	s := &g.layout
	t := g.newTile(len(s.batch), len(s.from))
	copy(t.imports, s.from)
	t.woven, s.woven = s.woven, blockSet{}
	if s.from[0].parent == 0 {
		identity := simd.Identity().Affine()
		t.worlds[0].Set(0, &identity)
	}
	g.seat(t, s.batch)
	firstChild, sum := t.firstChild, uint16(0)
	for _, parent := range s.above {
		firstChild[parent+1]++
	}
	for p, children := range firstChild {
		sum += children
		firstChild[p] = sum
	}

	// The last block is filled up with copies of the last node.
	for last := len(s.batch) - 1; len(s.batch)%lanes != 0; {
		s.batch, s.above = append(s.batch, s.batch[last]), append(s.above, s.above[last])
	}
	s.blocks = s.blocks[:0]
	for b := range t.plans {
		t.plans[b].Set(int(t.base)+b, (*[lanes]uint16)(s.above[b*lanes:]))
		s.blocks = append(s.blocks, uint16(b))
	}
	kernel.Gather(t.locals, s.blocks, g.stagedLocals.Items, s.batch)
	s.batch = s.batch[:0]
	return t
}

// seat moves the staged nodes at the given positions into a new tile.
func (g *Graph) seat(t *tile, batch []uint32) {
	staged, slots, dirty := g.staged.Items, t.slots[:len(batch)], t.dirty[:len(batch)]
	for i, position := range batch {
		slot := staged[position].slot
		slots[i], dirty[i] = slot&^stagedFlags, uint8(^slot/stagedStill)
		if slot&stagedDrawn != 0 {
			t.drawn.add(uint32(i))
		}
	}
	t.touched.Store(^uint64(0) >> (wordBits - len(t.dirty)/wordBits))
	// In a loop of its own, the address of each store is known early.
	nodes, first := g.nodes, place(t.id<<tileBits)
	for i, slot := range slots {
		nodes.Slot(slot).place = first + place(i)
	}
}

// findImports starts a tile from the nodes in the batch, whose parents are in other
// tiles. It returns the position that the first of them will have among the worlds.
func (g *Graph) findImports() (base uint16) {
	s := &g.layout
	s.from, s.above = s.from[:0], s.above[:0]
	for _, position := range s.batch {
		var from imported
		if slot := g.nodes.Slot(g.staged.Items[position].slot &^ stagedFlags).parent; slot != 0 {
			from.parent = g.nodes.Slot(slot).self
		}
		if len(s.from) == 0 || s.from[len(s.from)-1] != from {
			s.from = append(s.from, from)
		}
		s.above = append(s.above, uint16(len(s.from)-1))
	}
	return uint16(blocksFor(len(s.from)) * lanes)
}
