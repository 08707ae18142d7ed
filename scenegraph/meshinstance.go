package scenegraph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
	"github.com/quarry/quarry/internal/raw"
)

// meshInstance is the graph's view of an asset.MeshInstance. Its children are its
// mesh, its skin, and an override for each submesh, with gaps for those it lacks.
type meshInstance struct {
	self, node, mesh, skin handle.Handle

	sibling  uint32
	skeleton uint32 // 1 + its position among the graph's, or 0 without joints
	member   uint32 // its own among that skeleton's
	skinned  bool   // whether it has both joints and vertices that follow them
	groups   pool.List[uint32]
	weights  pool.List[float32]
}

// The positions among a mesh instance's children.
const (
	meshChild = iota
	skinChild
	firstOverride
)

func (g *Graph) newMeshInstance(n *node, mesh handle.Handle) *meshInstance {
	header, h := g.store.Nodes.NewNode(meshInstanceType)
	m := g.meshInstances.Slot(h.Payload())
	m.node, m.mesh, m.sibling = n.self, mesh, g.appendChild(g.header(n), h)
	g.assets.Acquire(mesh)
	g.appendChild(header, mesh)
	g.fitToMesh(m)
	return m
}

// fitToMesh sizes what an instance has for each submesh and morph, when it is new
// or its mesh has been reloaded.
func (g *Graph) fitToMesh(m *meshInstance) {
	mesh := g.meshes.Slot(m.mesh.Payload())
	if old := m.weights; len(old.In(g.slab)) != int(mesh.Morphs.Count) {
		m.weights = pool.CopyList(g.slab, g.restWeights(m))
		copy(m.weights.In(g.slab), old.In(g.slab))
		old.Free(g.slab)
	}
	g.regroup(m)
	g.setJoints(m, g.Joints(m.self))
}

// restWeights returns the morph weights that an instance starts with.
func (g *Graph) restWeights(m *meshInstance) (weights []float32) {
	for _, morph := range g.meshes.Slot(m.mesh.Payload()).Morphs.In(g.assets.Tables(m.mesh)) {
		weights = append(weights, morph.Weight)
	}
	return weights
}

func (g *Graph) freeMeshInstance(m *meshInstance) {
	header := g.store.Live(m.self)
	g.ungroup(m)
	g.leaveSkeleton(m)
	for _, child := range g.slab.Handles(header.Children) {
		if child != 0 {
			g.assets.Release(child)
		}
	}
	m.weights.Free(g.slab)
	g.store.Nodes.Free(header)
}

// child returns one of an instance's children, or zero.
func (g *Graph) child(m *meshInstance, position int) handle.Handle {
	if children := g.slab.Handles(g.store.Live(m.self).Children); position < len(children) {
		return children[position]
	}
	return 0
}

// setChild replaces one of an instance's children.
func (g *Graph) setChild(m *meshInstance, position int, h handle.Handle) {
	header, old := g.store.Live(m.self), g.child(m, position)
	if h == old {
		return
	}
	for int(header.Children.Len) <= position {
		g.appendChild(header, 0)
	}
	if g.slab.Handles(header.Children)[position] = h; h != 0 {
		g.assets.Acquire(h)
	}
	if old != 0 {
		g.assets.Release(old)
	}
}

// Material returns the material that a mesh instance draws a submesh with: its
// override, or else the mesh's own. Zero means the default material.
func (g *Graph) Material(instance handle.Handle, submesh int) handle.Handle {
	m := g.meshInstances.Get(instance)
	if m == nil || submesh < 0 || submesh >= int(g.meshes.Slot(m.mesh.Payload()).Submeshes.Count) {
		return 0
	}
	return g.material(m, submesh)
}

func (g *Graph) material(m *meshInstance, submesh int) handle.Handle {
	if override := g.child(m, firstOverride+submesh); override != 0 {
		return override
	}
	return g.childrenOf(g.store.Live(m.mesh))[submesh]
}

// SetMaterial overrides the material of an instance's submeshes that have the
// given slot name, or of all of them for "". A zero material ends the override.
func (g *Graph) SetMaterial(instance handle.Handle, slot string, material handle.Handle) error {
	m := g.meshInstances.Get(instance)
	if m == nil || (material != 0 && g.store.Header(material) == nil) {
		return fmt.Errorf("setting a material: %w", ErrStale)
	}
	header := g.store.Live(instance)
	old, flags := slices.Clone(g.slab.Handles(header.Children)), header.Flags
	if err := g.checkMaterial(m, material); err != nil {
		return err
	}
	if o := (materialOverride{slot: slot, material: material}); !g.override(m, o) {
		return g.noSuchSlot(m, o)
	}
	if g.regroup(m); material == 0 {
		return nil
	}
	err := g.checkAttached(instance, material, m.node, nil)
	if err != nil {
		old = append(old, make([]handle.Handle, int(header.Children.Len)-len(old))...)
		for position, h := range old {
			g.setChild(m, position, h)
		}
		header.Flags = flags
		g.regroup(m)
	}
	return err
}

// materialOverride is an asset.MaterialOverride whose material has been found.
type materialOverride struct {
	slot     string
	submesh  uint32
	material handle.Handle
}

func (g *Graph) checkMaterial(m *meshInstance, material handle.Handle) error {
	if t := g.Type(material); material != 0 && t != asset.MaterialType.ID() {
		return &RuleError{Rule: allowedChildren, Path: g.Path(m.node),
			Err: fmt.Errorf("%v is a %s, where a Material is needed", g.assets.Identify(material), g.store.Registry().Info(t).Name)}
	}
	return nil
}

// override reports whether an instance has the submeshes that are meant. The caller regroups it.
func (g *Graph) override(m *meshInstance, o materialOverride) bool {
	tables := g.assets.Tables(m.mesh)
	submeshes, everywhere := g.meshes.Slot(m.mesh.Payload()).Submeshes.In(tables), o.slot == "" && o.submesh == 0
	found := everywhere
	g.looked++
	switch {
	case o.submesh == 0:
		for i, s := range submeshes {
			if everywhere || o.slot == raw.String(s.Slot.In(tables)) {
				g.setChild(m, firstOverride+i, o.material)
				found = true
			}
		}
		g.looked += int64(len(submeshes) / trimming)
	case int64(o.submesh) <= int64(len(submeshes)):
		g.setChild(m, firstOverride+int(o.submesh)-1, o.material)
		found = true
	}
	if header := g.store.Live(m.self); everywhere {
		header.Flags |= oneLook
	} else if found {
		header.Flags &^= oneLook
	}
	return found
}

func (g *Graph) slot(m *meshInstance, submesh int) []byte {
	tables := g.assets.Tables(m.mesh)
	return g.meshes.Slot(m.mesh.Payload()).Submeshes.In(tables)[submesh].Slot.In(tables)
}

func (g *Graph) slots(m *meshInstance) (slots []string) {
	for submesh := range int(g.meshes.Slot(m.mesh.Payload()).Submeshes.Count) {
		slots = append(slots, string(g.slot(m, submesh)))
	}
	return slots
}

func (g *Graph) noSuchSlot(m *meshInstance, o materialOverride) error {
	slots := g.slots(m)
	g.looked += int64(len(slots))
	if o.submesh != 0 {
		return &LookupError{Kind: "submesh", Name: strconv.Itoa(int(o.submesh)), Hint: fmt.Sprintf("%v has %d", g.assets.Identify(m.mesh), len(slots))}
	}
	for i := range slots {
		slots[i] = strconv.Quote(slots[i])
	}
	return &LookupError{Kind: "slot", Name: o.slot, Hint: fmt.Sprintf("%v has %s", g.assets.Identify(m.mesh), strings.Join(slots, ", "))}
}

// Weights returns a mesh instance's morph weights, in place, until the next edit or Update.
func (g *Graph) Weights(instance handle.Handle) []float32 {
	if m := g.meshInstances.Get(instance); m != nil {
		return m.weights.In(g.slab)
	}
	return nil
}

// SetWeights sets the first morph weights of a mesh instance, and ignores any
// beyond its morphs. Its bounds allow for weights from 0 to 1.
func (g *Graph) SetWeights(instance handle.Handle, weights []float32) {
	copy(g.Weights(instance), weights)
}

// Reloaded refits the instances of the meshes and skins for which changed is true.
// The database calls it after replacing their records.
func (g wired) Reloaded(changed func(handle.Handle) bool) {
	var refitted []*meshInstance
	for h := range g.store.All(meshInstanceType) {
		m := g.meshInstances.Slot(h.Payload())
		if m.skin != 0 && changed(m.skin) {
			g.findJoints(m)
		}
		if changed(m.mesh) {
			g.followSlots(m)
			g.ungroup(m)
			refitted = append(refitted, m)
		}
	}
	for _, m := range refitted { // no group remembers an old slot any more
		g.fitToMesh(m)
	}
}

// followSlots moves an instance's overrides to the submeshes that now have their
// slots. Submeshes that share a slot keep their order, and further ones copy the last.
func (g *Graph) followSlots(m *meshInstance) {
	header := g.store.Live(m.self)
	if header.Children.Len <= firstOverride {
		return
	}
	bySlot, first := map[string][]handle.Handle{}, g.child(m, firstOverride)
	for i, id := range m.groups.In(g.slab) {
		slot := string(g.groups[id].slot.In(g.slab))
		bySlot[slot] = append(bySlot[slot], g.child(m, firstOverride+i))
	}
	slots := g.slots(m)
	for i := range max(len(slots), int(header.Children.Len)-firstOverride) {
		var material handle.Handle
		if i < len(slots) {
			if old := bySlot[slots[i]]; len(old) > 0 {
				material, bySlot[slots[i]] = old[0], old[min(1, len(old)-1):]
			} else if header.Flags&oneLook != 0 {
				material = first
			}
		}
		g.setChild(m, firstOverride+i, material)
	}
}
