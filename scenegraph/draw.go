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

	visible []uint8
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
// as of the last Update, may touch the frustum.
func (g *Graph) Cull(list *DrawList, frustum simd.Frustum) {
	list.visible = resize(list.visible, len(g.boxes))
	list.cursors = resize(list.cursors, variants*len(g.groups))
	clear(list.cursors)
	kernel.Cull(list.visible, g.boxes, &frustum)
	g.sight(list)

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

// sight lists the instances that passed the cull, and counts the draws of each batch.
func (g *Graph) sight(list *DrawList) {
	list.seen, list.keys = list.seen[:0], list.keys[:0]
	for block, mask := range list.visible {
		for ; mask != 0; mask &= mask - 1 {
			i := block*lanes + bits.TrailingZeros8(mask)
			if i >= len(g.all) {
				break
			}
			m := g.meshInstances.Slot(g.all[i].Payload())
			if g.store.Live(m.node).Flags&unseen != 0 {
				continue
			}
			list.seen = append(list.seen, sighting{instance: m.self, groups: m.groups})
			s := &list.seen[len(list.seen)-1]
			g.pose(m, s)
			for _, group := range m.groups.In(g.slab) {
				key := group*variants + s.variant
				if list.cursors[key]++; list.cursors[key] == 1 {
					list.keys = append(list.keys, key)
				}
			}
		}
	}
}

// pose sets a sighting's world and variant. A skinned instance is mirrored if its first joint is.
func (g *Graph) pose(m *meshInstance, s *sighting) {
	g.world(g.node(m.node), &s.world)
	placed := s.world
	if joints := m.joints.In(g.slab); len(joints) > 0 && g.deforms(m) {
		s.variant, s.world, placed = skinned, simd.Identity().Affine(), g.jointMatrix(m, joints[0], &g.inverseBinds(m)[0])
	}
	if placed.Mirrors() {
		s.variant |= mirrored
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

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
