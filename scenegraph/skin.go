package scenegraph

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/simd"
)

// SetSkin binds a mesh instance to the joints that a skin names, or for zero makes
// it rigid. The joints are sought in the nearest spawned scene, from the
// instance's own upward, that has any of them; so armour can be put on a character.
func (g *Graph) SetSkin(instance, skin handle.Handle) error {
	m := g.meshInstances.Get(instance)
	if m == nil || (skin != 0 && g.skins.Get(skin) == nil) {
		return fmt.Errorf("setting a skin: %w", ErrStale)
	}
	old := m.skin
	if err := g.setSkin(m, skin); err != nil || skin == 0 {
		return err
	}
	err := g.checkAttached(instance, skin, m.node, nil)
	if err != nil {
		g.bindSkin(m, old)
	}
	return err
}

func (g *Graph) setSkin(m *meshInstance, h handle.Handle) error {
	if h != 0 {
		skin, needed := g.skins.Get(h), g.meshes.Slot(m.mesh.Payload()).JointBounds.Count
		if skin == nil {
			return &RuleError{Rule: allowedChildren, Path: g.Path(m.node), Err: fmt.Errorf("%v is not a Skin", g.assets.Identify(h))}
		}
		if skin.Joints.Count < needed {
			return fmt.Errorf("%v needs %d joints, and %v has %d", g.assets.Identify(m.mesh), needed, g.assets.Identify(h), skin.Joints.Count)
		}
	}
	g.bindSkin(m, h)
	return nil
}

func (g *Graph) bindSkin(m *meshInstance, skin handle.Handle) {
	g.setChild(m, skinChild, skin)
	m.skin = skin
	g.findJoints(m)
}

func (g *Graph) findJoints(m *meshInstance) {
	var keys []asset.Key
	if m.skin != 0 {
		keys = g.skins.Slot(m.skin.Payload()).Joints.In(g.assets.Tables(m.skin))
	}
	g.found = resize(g.found, len(keys))
	clear(g.found)
	for h, tried, none := m.node, uint32(0), len(keys) > 0; h != 0 && none; h = g.Parent(h) {
		instance := g.store.Live(h).Origin
		if g.looked++; instance == tried {
			continue
		}
		tried, g.looked = instance, g.looked+int64(len(keys))
		for i, key := range keys {
			if n := g.keyed(instance, key); n != nil {
				g.found[i], none = n.self, false
			}
		}
	}
	g.setJoints(m, g.found)
}

// setJoints gives an instance its joints, if any, and has it bounded anew.
func (g *Graph) setJoints(m *meshInstance, joints []handle.Handle) {
	if g.leaveSkeleton(m); len(joints) > 0 {
		g.joinSkeleton(m, joints)
	}
	g.needBounds(g.node(m.node))
}

// Joints returns the nodes that a skinned mesh instance follows, in place, until
// the next edit or Update. One that was not found is zero.
func (g *Graph) Joints(instance handle.Handle) []handle.Handle {
	if m := g.meshInstances.Get(instance); m != nil && m.skeleton != 0 {
		return g.skeletonOf(m).joints
	}
	return nil
}

// JointMatrices appends to dst, for each joint of a skinned mesh instance, the
// matrix that takes its vertices to world space as of the last Update. A joint that
// is missing leaves its vertices rigid under the instance's own transform.
func (g *Graph) JointMatrices(dst []simd.Affine, instance handle.Handle) []simd.Affine {
	m := g.meshInstances.Get(instance)
	if m == nil || m.skeleton == 0 {
		return dst
	}
	s, first := g.skeletonOf(m), len(dst)
	dst = resize(dst, first+len(s.joints))
	g.firstMatrices(dst[first:], s, m)
	return dst
}

// firstMatrices fills dst with the first of an instance's JointMatrices.
func (g *Graph) firstMatrices(dst []simd.Affine, s *skeleton, m *meshInstance) {
	binds := g.inverseBinds(s.skin)
	if s.located() {
		kernel.Skin(dst, s.worlds, binds)
		return
	}
	for i := range dst {
		dst[i] = g.jointMatrix(m, s.joints[i], &binds[i])
	}
}

// A Palette gathers the joint matrices of a frame's skinned draws, for one upload.
// The meshes of a character share theirs. Keep one, and clear it after each Update.
type Palette struct {
	Matrices []simd.Affine // as of the last Update
	starts   []int32       // by skeleton: 1 + where its matrices begin, or 0
}

// Clear empties the palette, and keeps its memory.
func (p *Palette) Clear() { p.Matrices, p.starts = p.Matrices[:0], p.starts[:0] }

// Add returns where the JointMatrices of a mesh instance begin in Matrices, and appends
// them unless they are there. The graph must not have been edited since the first Add.
func (p *Palette) Add(g *Graph, instance handle.Handle) (first int) {
	first = len(p.Matrices)
	if m := g.meshInstances.Get(instance); m != nil && m.skeleton != 0 {
		if known := len(p.starts); known < len(g.skeletons) {
			p.starts = resize(p.starts, len(g.skeletons))
			clear(p.starts[known:])
		}
		if start := &p.starts[m.skeleton-1]; *start != 0 {
			return int(*start - 1)
		} else if g.skeletonOf(m).located() { // a missing joint's matrix is the instance's own
			*start = int32(first + 1)
		}
		p.Matrices = g.JointMatrices(p.Matrices, instance)
	}
	return first
}

func (g *Graph) inverseBinds(skin handle.Handle) []simd.Affine {
	return g.skins.Slot(skin.Payload()).InverseBinds.In(g.assets.Tables(skin))
}

func (g *Graph) jointMatrix(m *meshInstance, joint handle.Handle, inverseBind *simd.Affine) (world simd.Affine) {
	n := g.nodes.Get(joint)
	if n == nil {
		return g.World(m.node)
	}
	g.world(n, &world)
	return world.Mul(*inverseBind)
}

// skinnedBounds returns the world bounds of a skinned instance's posed vertices.
func (g *Graph) skinnedBounds(m *meshInstance) simd.Box {
	mesh, tables := g.meshes.Slot(m.mesh.Payload()), g.assets.Tables(m.mesh)
	boxes, binds := mesh.JointBounds.In(tables), g.inverseBinds(m.skin)
	bounds := simd.EmptyBox()
	for i, joint := range g.skeletonOf(m).joints {
		if i < len(boxes) && !boxes[i].Empty() {
			bounds = bounds.Union(boxes[i].Transform(g.jointMatrix(m, joint, &binds[i])))
		}
	}
	// Vertices without a weight are rigid, and so are those whose joints a reload has taken from the skin.
	for _, rigid := range [...][]simd.Box{mesh.Unweighted.In(tables), boxes[min(len(binds), len(boxes)):]} {
		for _, box := range rigid {
			bounds = bounds.Union(box.Transform(g.World(m.node)))
		}
	}
	return bounds
}
