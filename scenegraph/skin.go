package scenegraph

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/pool"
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
	m.joints.Free(g.slab)
	var keys []asset.Key
	if m.skin != 0 {
		keys = g.skins.Slot(m.skin.Payload()).Joints.In(g.assets.Tables(m.skin))
	}
	m.joints = pool.NewList[handle.Handle](g.slab, len(keys))
	if g.rebound(m); len(keys) == 0 {
		return
	}
	joints := m.joints.In(g.slab)
	for h, tried := m.node, uint32(0); h != 0; h = g.Parent(h) {
		instance := g.store.Live(h).Origin
		if instance == tried {
			continue
		}
		for i, key := range keys {
			if n := g.keyed(instance, key); n != nil {
				joints[i] = n.self
			}
		}
		if tried = instance; slices.ContainsFunc(joints, func(h handle.Handle) bool { return h != 0 }) {
			return
		}
	}
}

// Joints returns the nodes that a skinned mesh instance follows, in place, until
// the next edit or Update. One that was not found is zero.
func (g *Graph) Joints(instance handle.Handle) []handle.Handle {
	if m := g.meshInstances.Get(instance); m != nil {
		return m.joints.In(g.slab)
	}
	return nil
}

// JointMatrices appends to dst, for each joint of a skinned mesh instance, the
// matrix that takes its vertices to world space as of the last Update. A joint that
// is missing leaves its vertices rigid under the instance's own transform.
func (g *Graph) JointMatrices(dst []simd.Affine, instance handle.Handle) []simd.Affine {
	m := g.meshInstances.Get(instance)
	if m == nil || m.skin == 0 {
		return dst
	}
	binds := g.inverseBinds(m)
	for i, joint := range m.joints.In(g.slab) {
		dst = append(dst, g.jointMatrix(m, joint, &binds[i]))
	}
	return dst
}

func (g *Graph) inverseBinds(m *meshInstance) []simd.Affine {
	return g.skins.Slot(m.skin.Payload()).InverseBinds.In(g.assets.Tables(m.skin))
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
	boxes, binds := mesh.JointBounds.In(tables), g.inverseBinds(m)
	var worlds [1]kernel.Worlds
	var local, posed [1]kernel.Boxes
	bounds, n := simd.EmptyBox(), uint32(0)
	flush := func() {
		kernel.Bound(posed[:], local[:], worlds[:])
		for ; n > 0; n-- {
			center, extent := posed[0].Get(n - 1)
			bounds = bounds.Union(simd.Box{Min: center.Sub(extent), Max: center.Add(extent)})
		}
	}
	for i, joint := range m.joints.In(g.slab) {
		if i < len(boxes) && !boxes[i].Empty() {
			worlds[0].Set(n, new(g.jointMatrix(m, joint, &binds[i])))
			local[0].Set(n, boxes[i].Center(), boxes[i].Extent())
			if n++; n == lanes {
				flush()
			}
		}
	}
	flush()
	// Vertices without a weight are rigid, and so are those whose joints a reload has taken from the skin.
	for _, rigid := range [...][]simd.Box{mesh.Unweighted.In(tables), boxes[min(len(binds), len(boxes)):]} {
		for _, box := range rigid {
			bounds = bounds.Union(box.Transform(g.World(m.node)))
		}
	}
	return bounds
}
