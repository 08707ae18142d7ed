package scenegraph

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/pool"
	"github.com/quarry/quarry/simd"
)

// A Look is what the draws of one batch have in common.
type Look struct {
	Mesh     handle.Handle
	Material handle.Handle // zero for the default material
	Submesh  int
	Skinned  bool // World is the identity, and JointMatrices places the vertices
	Mirrored bool // the faces come out clockwise
}

// A Batch is the visible instances of one Look, which one instanced call can draw.
type Batch struct {
	Look
	First, Count int // in the list's Worlds and Instances
}

// A DrawList is what a camera sees. Keep one and pass it to Cull each frame: it
// then allocates only when it needs more room than ever before.
type DrawList struct {
	Batches   []Batch // in order of material, then of mesh
	Worlds    []simd.Affine
	Instances []handle.Handle

	frustum simd.Frustum
	visible [tileSize / wordBits]uint64
	seen    []sighting
	cursors []int32 // by group and variant: a count, and then where the next draw goes
	keys    []uint32
}

type sighting struct {
	world    simd.Affine
	instance handle.Handle
	groups   pool.List[uint32]
	variant  uint32
}

// The bits of a variant.
const (
	mirrored = 1 << iota
	skinned
	variants
)

// Cull fills list with the mesh instances that are not hidden and whose bounds,
// as of the last Update, may touch the frustum. The rigid instances of one node
// are tested together.
func (g *Graph) Cull(list *DrawList, frustum simd.Frustum) {
	list.cursors = resize(list.cursors, variants*len(g.groups))
	clear(list.cursors)
	list.seen, list.keys, list.frustum = list.seen[:0], list.keys[:0], frustum
	g.sightTiles(list)
	g.sightStaged(list)
	g.sightSkinned(list)

	slices.SortFunc(list.keys, func(a, b uint32) int {
		x, y := &g.groups[a/variants], &g.groups[b/variants]
		return cmp.Or(cmp.Compare(x.material, y.material), cmp.Compare(x.mesh, y.mesh), x.submesh-y.submesh, int(a%variants)-int(b%variants))
	})
	list.Batches = list.Batches[:0]
	total := 0
	for _, key := range list.keys {
		group, count := &g.groups[key/variants], int(list.cursors[key])
		look := Look{group.mesh, group.material, group.submesh, key&skinned != 0, key&mirrored != 0}
		list.Batches = append(list.Batches, Batch{look, total, count})
		list.cursors[key] = int32(total)
		total += count
	}

	list.Worlds, list.Instances = resize(list.Worlds, total), resize(list.Instances, total)
	for i := range list.seen {
		s := &list.seen[i]
		for _, group := range s.groups.In(g.slab) {
			at := &list.cursors[group*variants+s.variant]
			list.Worlds[*at], list.Instances[*at] = s.world, s.instance
			*at++
		}
	}
}

// test culls up to a tile's worth of boxes, and returns a bit for each.
func (list *DrawList) test(boxes []kernel.Boxes) []uint64 {
	words := list.visible[:(len(boxes)*lanes+wordBits-1)/wordBits]
	words[len(words)-1] = 0
	kernel.Cull(raw.Bytes(words), boxes, &list.frustum)
	return words
}

func (g *Graph) sightTiles(list *DrawList) {
	for _, t := range g.order {
		if t.boxes == nil {
			continue
		}
		for word, set := range list.test(t.boxes) {
			for set &= t.drawn.words[word]; set != 0; set &= set - 1 {
				g.sightNode(list, g.nodes.Slot(t.slots[word*wordBits+bits.TrailingZeros64(set)]))
			}
		}
	}
}

// sightStaged covers the nodes that have been made or reparented since the last Update.
func (g *Graph) sightStaged(list *DrawList) {
	for _, s := range g.staged.Items {
		if s.slot&stagedDrawn == 0 {
			continue
		}
		n := g.nodes.Slot(s.slot &^ stagedFlags)
		if box := g.reach(n).Transform(g.currentWorld(n)); !box.Empty() {
			var boxes [1]kernel.Boxes
			if boxes[0].Set(0, box.Center(), box.Extent()); list.test(boxes[:])[0]&1 != 0 {
				g.sightNode(list, n)
			}
		}
	}
}

// sightNode lists a node's rigid instances, unless it is hidden.
func (g *Graph) sightNode(list *DrawList, n *node) {
	header := g.header(n)
	if header.Flags&unseen != 0 {
		return
	}
	var world simd.Affine
	g.world(n, &world)
	for _, child := range g.slab.Handles(header.Children) {
		if m := g.meshInstances.Get(child); m != nil && m.skinned == 0 {
			g.sight(list, m, &world, variantOf(&world))
		}
	}
}

// sightSkinned counts a skinned instance as mirrored if its first joint is.
func (g *Graph) sightSkinned(list *DrawList) {
	identity := simd.Identity().Affine()
	for first := 0; first < len(g.skinned); first += tileSize {
		instances := g.skinned[first:min(first+tileSize, len(g.skinned))]
		visible := list.test(g.skinBoxes[first/lanes:][:blocksFor(len(instances))])
		for i, h := range instances {
			if visible[i/wordBits]>>(i%wordBits)&1 == 0 {
				continue
			}
			if m := g.meshInstances.Slot(h.Payload()); g.Shown(m.node) {
				pose := g.jointMatrix(m, m.joints.In(g.slab)[0], &g.inverseBinds(m)[0])
				g.sight(list, m, &identity, skinned|variantOf(&pose))
			}
		}
	}
}

func variantOf(world *simd.Affine) uint32 {
	if world.Mirrors() {
		return mirrored
	}
	return 0
}

// sight lists an instance, and counts its draws in their batches.
func (g *Graph) sight(list *DrawList, m *meshInstance, world *simd.Affine, variant uint32) {
	list.seen = append(list.seen, sighting{*world, m.self, m.groups, variant})
	for _, group := range m.groups.In(g.slab) {
		key := group*variants + variant
		if list.cursors[key]++; list.cursors[key] == 1 {
			list.keys = append(list.keys, key)
		}
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }

// A Draw is one submesh of one visible mesh instance.
type Draw struct {
	Look
	World    simd.Affine
	Instance handle.Handle
}

var drawLists = sync.Pool{New: func() any { return new(DrawList) }}

// Visible yields what Cull would list, one draw at a time, batch by batch.
func (g *Graph) Visible(frustum simd.Frustum) iter.Seq[Draw] {
	return func(yield func(Draw) bool) {
		list := drawLists.Get().(*DrawList)
		defer drawLists.Put(list)
		g.Cull(list, frustum)
		for _, batch := range list.Batches {
			for i := batch.First; i < batch.First+batch.Count; i++ {
				if !yield(Draw{batch.Look, list.Worlds[i], list.Instances[i]}) {
					return
				}
			}
		}
	}
}

// ViewProjection returns, as of the last Update, the matrix of the camera that is
// attached to a transform, for a viewport of the given aspect. Its Frustum is
// what Cull takes. As in glTF, the transform's scale does not affect the view.
func (g *Graph) ViewProjection(h handle.Handle, aspect float32) (simd.Mat4, error) {
	cameras := pool.ViewOf[asset.Camera](g.store, asset.CameraType.ID())
	for child := range g.Children(h) {
		camera := cameras.Get(child)
		if camera == nil || !g.Has(h) {
			continue
		}
		world := g.World(h)
		back := world.Column(2).Normalize()
		right := world.Column(1).Cross(back).Normalize()
		var view simd.Affine
		for i, axis := range [...]simd.Vec3{right, back.Cross(right), back} {
			view[i] = [4]float32{axis.X, axis.Y, axis.Z, -axis.Dot(world.Column(3))}
		}
		return camera.Matrix(aspect).Mul(view.Mat4()), nil
	}
	return simd.Mat4{}, fmt.Errorf("%q has no camera", g.Path(h))
}
