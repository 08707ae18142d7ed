package scenegraph

import "slices"

// smallTile is the size up to which neighbouring tiles always merge.
const smallTile = tileSize / 16

// A span is neighbouring tiles that are to become one.
type span struct{ first, end, live int }

// settle gives every staged node a tile, repacks the tiles that need it, and
// tells each tile where its imports are now.
func (g *Graph) settle() {
	if len(g.staged.Items) == 0 && !g.thinned {
		return
	}
	g.order = g.layOut(g.order)
	g.repack()
	g.thinned = false
	for rank, t := range g.order {
		t.rank = rank
	}
	rebuilt := func(t *tile) bool { return t.builtAt == g.frame }
	for _, t := range g.order {
		if rebuilt(t) || slices.ContainsFunc(t.sources, rebuilt) {
			g.locateImports(t)
		}
	}
}

// repack merges neighbours of like size, as a binary counter carries, so a node
// takes part in only a few merges. It also rebuilds a tile that is half holes.
func (g *Graph) repack() {
	spans := g.spans[:0]
	for i, t := range g.order {
		s := span{i, i + 1, t.live}
		for last := len(spans) - 1; last >= 0 && mergeable(spans[last].live, s.live); last-- {
			s.first, s.live = spans[last].first, s.live+spans[last].live
			spans = spans[:last]
		}
		spans = append(spans, s)
	}
	g.spans = spans

	// A span becomes at most one tile, so the new order can overwrite the old.
	order := g.order[:0]
	for _, s := range spans {
		tiles := g.order[s.first:s.end]
		if t := tiles[0]; len(tiles) == 1 && 2*t.live > len(t.slots) {
			order = append(order, t)
			continue
		}
		for _, t := range tiles {
			g.unpack(t)
		}
		order = g.layOut(order)
	}
	g.order = order
}

func mergeable(a, b int) bool {
	return a+b <= smallTile || (a+b <= tileSize && max(a, b) <= 2*min(a, b))
}

// unpack stages a tile's nodes and retires it.
func (g *Graph) unpack(t *tile) {
	for i, slot := range t.slots {
		switch {
		case slot == 0:
		case t.dirty[i] == 0:
			g.restage(g.nodes.Slot(slot), stagedStill)
		default:
			g.restage(g.nodes.Slot(slot), 0)
		}
	}
	g.retire(t)
}

// locateImports finds a tile's imports, and lists the tiles that they are in.
// A parent that is gone, or has moved to a later tile, has only holes here.
func (g *Graph) locateImports(t *tile) {
	g.visit++
	t.sources = t.sources[:0]
	for i := range t.imports {
		from := &t.imports[i]
		parent := g.nodes.Get(from.parent)
		if parent == nil || g.tiles[parent.place.tile()].rank >= t.rank {
			*from = imported{}
			continue
		}
		from.place = parent.place
		if source := g.tiles[from.place.tile()]; source.seenAt != g.visit {
			source.seenAt = g.visit
			t.sources = append(t.sources, source)
		}
	}
}
