package scenegraph

import (
	"iter"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A dossier is what a survey knows of a template.
type dossier struct {
	*template
	verdict
	looks       int64 // at least as many as its rows take
	indivisible bool  // whether judging it in parts has been tried

	// What its own rows do to its prefabs.
	overridden map[uint32]bool // the rows that have overrides under them
	overruling map[uint32]bool // those that play something in place of their prefab's own
	undoes     bool            // whether it may cancel or change what a prefab leaves to the ending

	// What it leaves to the ending, with its prefabs expanded.
	moves  bool
	climbs int64 // the looks that its moves and skins may take for each level of the hierarchy
	clips  int64 // that it plays
	widest int64 // the most rows of any one scene, which bounds a pose
}

func (s *survey) dossierOf(t *template) *dossier {
	d := s.dossiers[t]
	if d == nil {
		d = &dossier{template: t, overridden: map[uint32]bool{}, overruling: map[uint32]bool{}}
		d.noteChanges()
		s.noteEnding(d)
		s.dossiers[t] = d
	}
	return d
}

func (d *dossier) noteChanges() {
	isOverride := func(row uint32) bool { return d.Kinds[row] == asset.OverrideNode }
	for row, parent := range d.Parents {
		if isOverride(uint32(row)) {
			d.overridden[parent] = true
			d.undoes = d.undoes || d.Flags[row]&(asset.Removed|asset.DropsAssets|asset.DropsDetails) != 0
		}
	}
	for _, m := range d.Moves {
		d.undoes = d.undoes || isOverride(m.Node) || isOverride(m.Parent)
	}
	for _, r := range d.details {
		switch plays := !r.Playing.IsZero(); {
		case plays && r.prefab != nil && r.prefab.plays():
			d.overruling[r.row], d.undoes = true, true
		case plays && isOverride(r.row):
			d.undoes = true
		case r.prefab != nil && isOverride(d.Parents[r.row]): // a node's clips are for its only prefab
			d.undoes = true
		}
	}
}

func (s *survey) noteEnding(d *dossier) {
	d.moves, d.climbs, d.widest = len(d.Moves) > 0, int64(len(d.Moves)), int64(len(d.Parents))
	for _, a := range d.attachments {
		if a.look == nil {
			continue
		}
		if skin := s.skins.Get(a.look.skin); skin != nil && a.asset != 0 {
			d.climbs += 1 + int64(skin.Joints.Count)
		} else if skin != nil { // for all the meshes of a node
			d.climbs += (1 + int64(skin.Joints.Count)) * d.meshes
		}
	}
	for _, r := range d.details {
		d.clips += int64(len(r.Playing.Tracks))
		if graph := s.animationGraph(r.Playing.Graph); graph != nil {
			d.clips += int64(graph.States.Count)
		}
	}
	for prefab := range d.prefabs {
		p := s.dossierOf(prefab)
		d.moves, d.climbs, d.clips, d.widest = d.moves || p.moves, d.climbs+p.climbs, d.clips+p.clips, max(d.widest, p.widest)
	}
}

// surelyFits reports whether a scene whose rows take so many looks is within the limits that only
// spawning checks, however its moves, skins and clips turn out.
func (s *survey) surelyFits(d *dossier, looks int64) bool {
	const above = 2 // the instance's root, and the graph's
	depth := d.depth
	if d.moves {
		depth = d.nodes - 1
	}
	return s.limits.CheckDepth(depth) == nil && s.mayLook(d.template, looks+product(d.climbs, depth+above)) &&
		s.limits.CheckBytes(product(d.clips, d.widest*int64(raw.Size[simd.Transform]()))) == nil
}

// product multiplies two counts, and stops short of overflowing.
func product(a, b int64) int64 { return int64(min(float64(a)*float64(b), 1<<61)) }

// mayLook reports whether so many looks are within the limit for a spawn of t.
func (s *survey) mayLook(t *template, looks int64) bool {
	return s.limits.CheckNodes(max(looks-t.allowance(), 0)) == nil
}

// untouchedPrefabs yields, with their rows, the prefabs that have no overrides.
func (d *dossier) untouchedPrefabs() iter.Seq2[uint32, *template] {
	return func(yield func(uint32, *template) bool) {
		for _, r := range d.details {
			if r.prefab != nil && !d.overridden[r.row] && !yield(r.row, r.prefab) {
				return
			}
		}
	}
}

// prefabs is an iterator over the prefab of each row that has one.
func (t *template) prefabs(yield func(*template) bool) {
	for _, r := range t.details {
		if r.prefab != nil && !yield(r.prefab) {
			return
		}
	}
}

// plays reports whether a scene's own root plays something.
func (t *template) plays() bool {
	return len(t.details) > 0 && t.details[0].row == 0 && !t.details[0].Playing.IsZero()
}
