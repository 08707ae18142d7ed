package scenegraph

import (
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/simd"
)

// staging holds the nodes that are in no tile, parents first. A staged node's
// descendants are all staged too, except while tiles are being repacked.
type staging struct {
	staged       vmem.Vec[stagedNode]
	stagedLocals vmem.Vec[simd.Transform]
}

type stagedNode struct {
	slot uint32 // the payload slot and the flags below; 0 for a hole
	up   uint32 // 1 + the parent's position here, or 0 if the parent is in a tile
}

// The flags of a staged node.
const (
	stagedStill = 1 << 31 // it is only being repacked, and has not moved
	stagedDrawn = 1 << 30 // it may have a mesh instance
	stagedFlags = stagedStill | stagedDrawn
)

// keepStaged is how many nodes' worth of staging and layout memory outlasts an Update.
const keepStaged = 2 * tileSize

func (p place) position() uint32 { return uint32(p &^ stagedPlace) }

// reserveStaging makes room for n more staged nodes.
func (g *Graph) reserveStaging(n int) {
	g.staged.Reserve(&g.arena, n)
	g.stagedLocals.Reserve(&g.arena, n)
	g.touch()
}

// stage gives a node, whose parent is set, a place in the staging area.
func (g *Graph) stage(n *node, local *simd.Transform, flags uint32) {
	g.reserveStaging(1)
	var up uint32
	if n.parent != 0 {
		if above := g.nodes.Slot(n.parent).place; above.staged() {
			up = above.position() + 1
		}
	}
	n.place = stagedPlace | place(len(g.staged.Items))
	g.staged.Items = append(g.staged.Items, stagedNode{n.self.Payload() | flags, up})
	g.stagedLocals.Items = append(g.stagedLocals.Items, *local)
}

// stageMany adds locals to the staging area, and returns the position of the first.
// The caller fills in their nodes.
func (g *Graph) stageMany(locals []simd.Transform) uint32 {
	g.reserveStaging(len(locals))
	first := len(g.staged.Items)
	g.staged.Items = g.staged.Items[:first+len(locals)]
	g.stagedLocals.Items = append(g.stagedLocals.Items, locals...)
	return uint32(first)
}

// restage moves a node to the end of the staging area.
func (g *Graph) restage(n *node, flags uint32) {
	local := g.local(n)
	g.stage(n, &local, flags|g.vacate(n))
}

// dropHolesFrom cuts the staging area back to a position, past which every node has been destroyed.
func (g *Graph) dropHolesFrom(position int) {
	g.staged.Items, g.stagedLocals.Items = g.staged.Items[:position], g.stagedLocals.Items[:position]
}

// vacate leaves a hole where a node was, and returns its stagedDrawn flag.
func (g *Graph) vacate(n *node) (drawn uint32) {
	if n.place.staged() {
		s := &g.staged.Items[n.place.position()]
		drawn, s.slot = s.slot&stagedDrawn, 0
		return drawn
	}
	t, i := g.tiles[n.place.tile()], n.place.index()
	if t.drawn.has(i) {
		t.drawn.remove(i)
		drawn = stagedDrawn
	}
	t.slots[i] = 0
	t.live--
	t.version++
	g.thinned = true
	g.touch()
	return drawn
}
