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
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A Look is what the draws of one batch have in common.
type Look struct {
	Mesh     handle.Handle
	Material handle.Handle // zero for the default material
	Submesh  int           // from 0
	Skinned  bool          // World is the identity, and JointMatrices places the vertices
	Mirrored bool          // the faces come out clockwise
}

// A Batch is the visible instances of one Look, which one instanced call can draw.
type Batch struct {
	Look
	First, Count int // in the list's Worlds and Instances
}

// A DrawList is what a camera sees. Keep one and pass it to Cull each frame: it
// then allocates only when it needs more room than ever before.
type DrawList struct {
	Batches   []Batch         // in order of material, then of mesh
	Worlds    []simd.Affine   // one for each draw, batch by batch
	Instances []handle.Handle // the mesh instance of each of those

	frustum simd.Frustum
	seen    []sighting
	cursors []int32 // by key: a count, and then where the next draw goes
	keys    []uint32
}

// A sighting is a draw that has yet to be put in its batch.
type sighting struct {
	world    simd.Affine
	instance handle.Handle
	key      uint32 // its group times variants, plus its variant
}

// The bits of a variant.
const (
	mirrored = 1 << iota
	skinned
	variants
)

// Cull fills list with the mesh instances that are not hidden and whose bounds,
// as of the last Update, may touch the frustum. The rigid instances of one node
// are tested together, and so are the skinned ones that share their joints.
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
		at := &list.cursors[s.key]
		list.Worlds[*at], list.Instances[*at] = s.world, s.instance
		*at++
	}
}

// test culls the first 64 boxes, or all if there are fewer, and returns a bit for each.
func (list *DrawList) test(boxes []kernel.Boxes) (visible uint64) {
	kernel.Cull(raw.Of(&visible), boxes[:min(len(boxes), blocksPerWord)], &list.frustum)
	return visible
}

// ones yields the positions of the bits that are set.
func ones(set uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for set != 0 && yield(uint32(bits.TrailingZeros64(set))) {
			set &= set - 1
		}
	}
}

func (g *Graph) sightTiles(list *DrawList) {
	for _, t := range g.order {
		for word := range ones(list.test(t.clusters) & t.drawn.used) {
			if drawn := t.drawn.words[word]; drawn != 0 {
				g.sightCluster(list, t, word*wordBits, drawn&list.test(t.inWorld[word*blocksPerWord:]))
			}
		}
	}
}

func (g *Graph) sightCluster(list *DrawList, t *tile, first uint32, visible uint64) {
	for bit := range ones(visible) {
		switch i, b := first+bit, &t.briefs[first+bit]; {
		case b.instance != 0:
			world := list.next()
			t.ref(i).Get(world)
			list.sight(b.instance, b.group*variants+variantOf(world))
		case !b.unseen:
			g.sightNode(list, g.nodes.Slot(t.slots[i]))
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
			if boxes[0].Set(0, box.Center(), box.Extent()); list.test(boxes[:])&1 != 0 {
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
		if m := g.rigid(child); m != nil {
			g.sight(list, m, &world, variantOf(&world))
		}
	}
}

func (g *Graph) sightSkinned(list *DrawList) {
	for first := 0; first < len(g.skeletons); first += wordBits {
		present := ^uint64(0) >> max(first+wordBits-len(g.skeletons), 0)
		for bit := range ones(present & list.test(g.skinBoxes[first/lanes:])) {
			g.sightSkeleton(list, &g.skeletons[first+int(bit)])
		}
	}
}

// sightSkeleton counts a skinned instance as mirrored if its first joint is.
func (g *Graph) sightSkeleton(list *DrawList, s *skeleton) {
	var variant uint32
	for i := range s.members {
		member := &s.members[i]
		if member.hullSet == nil || member.brief.unseen {
			continue
		}
		m := g.meshInstances.Slot(member.instance.Payload())
		if variant == 0 || !s.located() {
			var pose [1]simd.Affine
			g.firstMatrices(pose[:], s, m)
			variant = skinned | variantOf(&pose[0])
		}
		if member.brief.instance == 0 {
			g.sight(list, m, &identityWorld, variant)
		} else {
			*list.next() = identityWorld
			list.sight(member.instance, member.brief.group*variants+variant)
		}
	}
}

var identityWorld = simd.Identity().Affine()

// variantOf is Affine.Mirrors without the copies. Doubles keep a tiny scale from vanishing.
func variantOf(w *simd.Affine) uint32 {
	minor := func(a, b int) float64 { return float64(w[1][a])*float64(w[2][b]) - float64(w[1][b])*float64(w[2][a]) }
	if float64(w[0][0])*minor(1, 2)+float64(w[0][1])*minor(2, 0)+float64(w[0][2])*minor(0, 1) < 0 {
		return mirrored
	}
	return 0
}

// sight lists a draw for each submesh of an instance.
func (g *Graph) sight(list *DrawList, m *meshInstance, world *simd.Affine, variant uint32) {
	for _, group := range m.groups.In(g.slab) {
		*list.next() = *world
		list.sight(m.self, group*variants+variant)
	}
}

// next begins a sighting, and returns its world, to be written in place.
func (list *DrawList) next() *simd.Affine {
	n := len(list.seen)
	list.seen = slices.Grow(list.seen, 1)[:n+1]
	return &list.seen[n].world
}

// sight ends the sighting that next began, and counts it in its batch.
func (list *DrawList) sight(instance handle.Handle, key uint32) {
	last := &list.seen[len(list.seen)-1]
	last.instance, last.key = instance, key
	if list.cursors[key]++; list.cursors[key] == 1 {
		list.keys = append(list.keys, key)
	}
}

// ref returns the address of the world of node i.
func (t *tile) ref(i uint32) kernel.WorldRef { return t.worlds[t.base+i/lanes].Ref(i) }

func resize[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }

// A Draw is one submesh of one visible mesh instance.
type Draw struct {
	Look
	World    simd.Affine
	Instance handle.Handle // the mesh instance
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
