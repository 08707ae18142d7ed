package scenegraph

import (
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/pool"
)

// groupTable is the part of a Graph that numbers looks, so that culling can sort draws by counting.
type groupTable struct {
	groups      []group
	groupIDs    map[groupKey]uint32
	spareGroups []uint32
}

// A group is all the uses of one submesh with one material.
type group struct {
	groupKey
	uses int
	slot pool.List[byte] // the submesh's, kept to outlast a reload of the mesh
}

type groupKey struct {
	mesh, material handle.Handle
	submesh        int
}

// regroup files each submesh of an instance under its mesh and material.
func (g *Graph) regroup(m *meshInstance) {
	ids := pool.NewList[uint32](g.slab, int(g.meshes.Slot(m.mesh.Payload()).Submeshes.Count))
	for submesh := range ids.In(g.slab) {
		key := groupKey{m.mesh, g.material(m, submesh), submesh}
		id, known := g.groupIDs[key]
		if !known {
			if last := len(g.spareGroups) - 1; last >= 0 {
				id, g.spareGroups = g.spareGroups[last], g.spareGroups[:last]
			} else {
				id, g.groups = uint32(len(g.groups)), append(g.groups, group{})
			}
			g.groupIDs[key], g.groups[id] = id, group{groupKey: key, slot: pool.CopyList(g.slab, g.slot(m, submesh))}
		}
		g.groups[id].uses++
		ids.In(g.slab)[submesh] = id
	}
	g.ungroup(m)
	m.groups = ids
	g.rebrief(g.node(m.node))
	g.briefMember(m)
}

func (g *Graph) ungroup(m *meshInstance) {
	for _, id := range m.groups.In(g.slab) {
		if g.groups[id].uses--; g.groups[id].uses == 0 {
			delete(g.groupIDs, g.groups[id].groupKey)
			g.groups[id].slot.Free(g.slab)
			g.spareGroups = append(g.spareGroups, id)
		}
	}
	m.groups.Free(g.slab)
	m.groups = 0
	g.unbrief(g.node(m.node))
}
