package scenegraph

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/raw"
)

// An extent is what one instance of a scene takes, with its prefabs expanded.
type extent struct {
	nodes, meshes, depth int64
	// Trimmings are the tags, properties, material overrides, tracks, parameters and moves. Each is
	// a whole trimming, while a submesh, a morph, a joint or a byte of a name is a part of one.
	trimmings int64 // in parts
}

// trimming is the parts in a whole one.
const trimming = 16

// measure holds a template to the limits, before anything is allocated for an instance.
func (g *Graph) measure(t *template) error {
	t.extent = extent{nodes: int64(len(t.Parents)), meshes: int64(len(t.attachments)), trimmings: g.ownTrimmings(t)}
	for _, d := range t.details {
		if p := d.prefab; p != nil {
			t.nodes, t.meshes, t.trimmings = t.nodes+p.nodes-1, t.meshes+p.meshes, t.trimmings+p.trimmings
		}
	}
	for _, count := range [...]struct {
		of string
		n  int64
	}{{"nodes", t.nodes}, {"attachments", t.meshes}, {"tags, properties, materials, clips, moves and the like", t.trimmings / trimming}} {
		if err := g.limits.CheckNodes(count.n); err != nil {
			return fmt.Errorf("its %s, with prefabs expanded: %w", count.of, err)
		}
	}
	memory := g.arena.Alloc(len(t.Parents) * raw.Size[uint32]())
	defer g.arena.Free(memory)
	depths, deepest := raw.Slice[uint32](memory), uint32(0)
	for i, parent := range t.Parents[1:] {
		depth := depths[parent] + 1
		depths[i+1], deepest = depth, max(deepest, depth)
	}
	t.depth = int64(deepest)
	for _, d := range t.details {
		if d.prefab != nil {
			t.depth = max(t.depth, int64(depths[d.row])+d.prefab.depth)
		}
	}
	return g.checkDepth(t.depth)
}

func (g *Graph) checkDepth(depth int64) error {
	if err := g.limits.CheckDepth(depth); err != nil {
		return fmt.Errorf("the depth of its hierarchy: %w", err)
	}
	return nil
}

// ownTrimmings leaves out those of a template's prefabs.
func (g *Graph) ownTrimmings(t *template) int64 {
	whole, parts := int64(len(t.Moves)), int64(0)
	for _, a := range t.attachments {
		if mesh := g.meshes.Get(a.asset); mesh != nil {
			parts += int64(mesh.Submeshes.Count) + int64(mesh.Morphs.Count)
		}
		if a.look == nil {
			continue
		}
		whole += int64(len(a.look.materials))
		if skin := g.skins.Get(a.look.skin); skin != nil {
			parts += int64(skin.Joints.Count)
		}
	}
	for _, d := range t.details {
		whole += int64(len(d.Tags) + len(d.Props) + len(d.Playing.Tracks) + len(d.Playing.Parameters))
		parts += int64(len(d.NewName))
		if graph := g.animationGraph(d.Playing.Graph); graph != nil {
			parts += int64(graph.Parameters.Count)
		}
		for _, tag := range d.Tags {
			parts += int64(len(tag))
		}
		for _, prop := range d.Props {
			parts += int64(len(prop.Name))
		}
	}
	return whole*trimming + parts
}

// animationGraph returns the record of an animation graph, or nil if there is none.
func (g *Graph) animationGraph(graph asset.Dep) *asset.AnimationGraph {
	var h handle.Handle
	if !graph.ID.IsZero() {
		h, _ = g.assets.Resolve(graph) // playing it reports a failure
	}
	return pool.ViewOf[asset.AnimationGraph](g.store, asset.AnimationGraphType.ID()).Get(h)
}

// freeLooks is how often a spawn may look at each thing that it makes, before that counts against the Nodes limit.
const freeLooks = 32

// allowance returns the free looks of one spawn.
func (e extent) allowance() int64 { return freeLooks * (e.nodes + e.meshes + e.trimmings/trimming) }

// regroupLooks is about how many looks it costs to regroup a submesh.
const regroupLooks = 4

// checkLooks bounds the work that cannot be measured beforehand, since it depends on what overrides find.
func (s *spawner) checkLooks() error {
	if s.looked > s.allowance {
		if err := s.limits.CheckNodes(s.looked - s.allowance); err != nil {
			return fmt.Errorf("the nodes that its overrides, moves and skins have to search: %w", err)
		}
	}
	return nil
}
