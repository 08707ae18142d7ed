package scenegraph

import (
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/simd"
)

// branchSize is the largest subtree that is sure to be kept in one tile. It is
// small enough that a tile holds many, which makes its levels wide.
const branchSize = tileSize / 16

type layoutScratch struct {
	links vmem.Vec[link]
	trunk vmem.Vec[uint32]
	batch []uint32 // the staged positions of one tile's nodes
	above []uint16 // for each of those, the position of its parent among the tile's worlds
	from  []imported
}

// A link threads the staged nodes into a tree. Entry 0 stands for all that lies
// above them, and entry i+1 for the node at position i.
type link struct{ size, firstChild, next uint32 }

// layOut turns the staged nodes into tiles, which it appends to order.
//
// The nodes with large subtrees form the trunk, which comes first. The small
// subtrees that hang from it are then packed whole, so their tiles depend on
// the trunk's and not on each other, and can be updated in parallel.
func (g *Graph) layOut(order []*tile) []*tile {
	s := &g.layout
	links := g.linkStaged()
	largest := uint32(branchSize)
	if links[0].size <= tileSize {
		largest = tileSize // everything fits in one tile, which needs no trunk
	}

	s.trunk.Append(&g.arena, 0)
	for i := 0; i < len(s.trunk.Items); i++ {
		for c := links[s.trunk.Items[i]].firstChild; c != 0; c = links[c].next {
			if links[c].size > largest {
				s.trunk.Append(&g.arena, c)
			}
		}
	}
	for rest := s.trunk.Items[1:]; len(rest) > 0; rest = rest[min(len(rest), tileSize):] {
		for _, entry := range rest[:min(len(rest), tileSize)] {
			s.batch = append(s.batch, entry-1)
		}
		order = append(order, g.buildTile())
	}

	var size uint32
	for _, parent := range s.trunk.Items {
		for c := links[parent].firstChild; c != 0; c = links[c].next {
			if links[c].size > largest {
				continue
			}
			if size += links[c].size; size > tileSize {
				order, size = append(order, g.buildBranches(links)), links[c].size
			}
			s.batch = append(s.batch, c-1)
		}
	}
	if size > 0 {
		order = append(order, g.buildBranches(links))
	}

	s.links.Reset(&g.arena, keepStaged)
	s.trunk.Reset(&g.arena, keepStaged)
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
			self.size++
			parent.size += self.size
			self.next, parent.firstChild = parent.firstChild, uint32(i+1)
		}
	}
	return links
}

// buildBranches makes a tile of the batch and all its descendants, breadth-first.
func (g *Graph) buildBranches(links []link) *tile {
	batch := g.layout.batch
	for i := 0; i < len(batch); i++ {
		for c := links[batch[i]+1].firstChild; c != 0; c = links[c].next {
			batch = append(batch, c-1)
		}
	}
	g.layout.batch = batch
	return g.buildTile()
}

// buildTile makes a tile of the batch, which is in the order of its nodes' parents,
// those in other tiles first.
func (g *Graph) buildTile() *tile {
	s := &g.layout
	g.findParents()
	t := g.newTile(len(s.batch), len(s.from))
	copy(t.imports, s.from)
	if s.from[0].parent == 0 {
		identity := simd.Identity().Affine()
		t.worlds[0].Set(0, &identity)
	}
	var touched uint64
	for i, position := range s.batch {
		slot := g.staged.Items[position].slot
		t.slots[i] = slot &^ stagedFlags
		g.nodes.Slot(t.slots[i]).place = place(t.id<<tileBits) | place(i)
		if slot&stagedStill == 0 {
			t.dirty[i] = 1
			touched |= 1 << (uint(i) / wordBits % wordBits)
		}
		if slot&stagedDrawn != 0 {
			t.drawn.add(uint32(i))
		}
	}
	t.touched.Store(touched)

	for _, parent := range s.above {
		t.firstChild[parent+1]++
	}
	var sum uint16
	for p, children := range t.firstChild {
		sum += children
		t.firstChild[p] = sum
	}

	// The last block is filled up with copies of the last node.
	for last := len(s.batch) - 1; len(s.batch)%lanes != 0; {
		s.batch, s.above = append(s.batch, s.batch[last]), append(s.above, s.above[last])
	}
	kernel.Gather(t.locals, g.stagedLocals.Items, s.batch)
	for b := range t.plans {
		t.plans[b].Set(int(t.base)+b, (*[lanes]uint16)(s.above[b*lanes:]))
	}
	s.batch = s.batch[:0]
	return t
}

// findParents lists the batch's imports in from, and every node's parent in above.
func (g *Graph) findParents() {
	s, staged := &g.layout, g.staged.Items
	s.from, s.above = s.from[:0], s.above[:0]
	// A parent in the batch is still staged, and no other is.
	for _, position := range s.batch {
		var from imported
		if slot := g.nodes.Slot(staged[position].slot &^ stagedFlags).parent; slot != 0 {
			parent := g.nodes.Slot(slot)
			if parent.place.staged() {
				break
			}
			from.parent = parent.self
		}
		if len(s.from) == 0 || s.from[len(s.from)-1] != from {
			s.from = append(s.from, from)
		}
		s.above = append(s.above, uint16(len(s.from)-1))
	}
	above, base, at := s.above, blocksFor(len(s.from))*lanes, 0
	for _, position := range s.batch[len(above):] {
		for parent := staged[position].up - 1; s.batch[at] != parent; {
			at++
		}
		above = append(above, uint16(base+at))
	}
	s.above = above
}
