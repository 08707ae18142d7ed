package anim

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// output is the part of a Player that takes a pose to the instance's nodes.
type output struct {
	driven []propertyID // by the loaded clips, in order
	posed  []propertyID // what has been written and not yet given back, in order

	binding *scenegraph.Binding // has a node, or zero, for each of the first cells
	cells   int
	shared  []sharedNode
	morphed []morphedNode
}

// A sharedNode has a local that is only partly driven. The game owns the remainder.
type sharedNode struct {
	node   handle.Handle
	cell   int
	driven [asset.WeightsTarget]bool
}

type morphedNode struct {
	node    handle.Handle
	weights property
}

func (o *output) write(g *scenegraph.Graph, crowd *scenegraph.Crowd, numbers pose) {
	locals := numbers.locals()[:o.cells]
	for _, s := range o.shared {
		local, current := &locals[s.cell], g.Local(s.node)
		if !s.driven[asset.PositionTarget] {
			local.Position = current.Position
		}
		if !s.driven[asset.RotationTarget] {
			local.Rotation = current.Rotation
		}
		if !s.driven[asset.ScaleTarget] {
			local.Scale = current.Scale
		}
	}
	crowd.Set(o.binding, locals)
	for _, m := range o.morphed {
		setWeights(g, m.node, m.weights.in(numbers))
	}
}

func setWeights(g *scenegraph.Graph, node handle.Handle, weights []float32) {
	for child := range g.Children(node) {
		g.SetWeights(child, weights)
	}
}

// refit readies the output for the next pose, after a change of the tracks or their clips.
func (p *Player) refit() {
	p.giveBack()
	union := p.rig.union[:0]
	for i := range p.tracks {
		union = merged(union, p.tracks[i].clip.drives)
	}
	if p.rig.union = union; !slices.Equal(union, p.driven) {
		p.driven = append(p.driven[:0], union...)
		p.bind()
	}
	p.posed = merged(p.posed, p.driven)
}

// merged adds one ordered set to another.
func merged(set, more []propertyID) []propertyID {
	if slices.Equal(set, more) {
		return set
	}
	set = slices.Grow(set, max(len(more)-len(set), 0))
	for i := 0; len(more) > 0; i++ {
		if i == len(set) || more[0] < set[i] {
			set = slices.Insert(set, i, more[0])
		}
		if set[i] == more[0] {
			more = more[1:]
		}
	}
	return set
}

// few is the room that a player's short lists start with, so that a change of clips seldom allocates.
const few = 4

func (p *Player) bind() {
	r := p.rig
	nodes := sized(r.nodes, len(r.rest)/cellSize)
	clear(nodes)
	p.shared, p.morphed = slices.Grow(p.shared[:0], few), p.morphed[:0]
	for _, id := range p.driven {
		property := r.properties[id]
		node, cell := r.graph.Keyed(p.root, property.node), property.at/cellSize
		switch {
		case node == 0:
			continue
		case property.target == asset.WeightsTarget:
			p.morphed = append(p.morphed, morphedNode{node, property})
			continue
		case nodes[cell] == 0:
			nodes[cell], p.shared = node, append(p.shared, sharedNode{node: node, cell: cell})
		}
		last := len(p.shared) - 1
		if p.shared[last].driven[property.target] = true; !slices.Contains(p.shared[last].driven[:], false) {
			p.shared = p.shared[:last]
		}
	}
	if r.nodes, p.cells = nodes, len(nodes); p.binding == nil {
		p.binding = r.graph.Bind(nodes)
	} else {
		p.binding.Rebind(nodes)
	}
}

// giveBack returns to rest what has been posed and is no longer driven. It waits
// for clips that are loading, since they may drive it.
func (p *Player) giveBack() {
	if !p.Loaded() || (len(p.tracks) > 0 && slices.Equal(p.posed, p.tracks[len(p.tracks)-1].clip.drives)) {
		return
	}
	p.posed = slices.DeleteFunc(p.posed, func(id propertyID) bool {
		for i := range p.tracks {
			if _, driven := slices.BinarySearch(p.tracks[i].clip.drives, id); driven {
				return false
			}
		}
		p.toRest(&p.rig.properties[id])
		return true
	})
}

func (p *Player) toRest(property *property) {
	g, rest := p.rig.graph, property.in(p.rig.rest)
	node := g.Keyed(p.root, property.node)
	if property.target == asset.WeightsTarget {
		setWeights(g, node, rest)
		return
	}
	local := [1]simd.Transform{g.Local(node)}
	copy(raw.Slice[float32](raw.Bytes(local[:]))[property.at%cellSize:], rest)
	g.SetLocal(node, local[0])
}
