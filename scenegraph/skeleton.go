package scenegraph

import (
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/kernel"
	"github.com/quarry/quarry/simd"
)

// skeletonTable is the part of a Graph that follows skinned meshes. Their joints may
// be in any tile, so they are bounded after all tiles have been updated.
type skeletonTable struct {
	skeletons   []skeleton
	skinBoxes   []kernel.Boxes // for each skeleton, around all its members
	skeletonIDs map[skeletonKey]uint32
	hullSets    map[hullKey]*hullSet
	found       []handle.Handle // scratch for findJoints
	shareSkins  func(lo, hi int)
}

// A skeleton is the nodes that a skin names in one place. The meshes of a character share one.
type skeleton struct {
	skeletonKey
	joints  []handle.Handle
	members []member

	// Where the joints' worlds are, for as long as no node leaves their tiles.
	// There are no tiles if a joint is missing.
	worlds []kernel.WorldRef
	tiles  []tileUse

	bounded bool // whether its box allows for the members that it has now
}

// A skeletonKey finds the skeleton that an instance can probably share.
type skeletonKey struct{ skin, firstJoint handle.Handle }

// A tileUse is a tile that holds some of a skeleton's joints.
type tileUse struct {
	*tile
	then  uint64 // its version
	joint uint32 // the index of one of them
}

// A member is a mesh instance that has a skin.
type member struct {
	instance handle.Handle
	brief    brief // of the instance alone
	*hullSet       // nil if no vertex follows a joint, which makes the instance rigid
}

// A hullSet bounds the vertices of one mesh under one skin.
type hullSet struct {
	hullKey
	hulls []kernel.Hull
	loose bool // whether some vertices follow no joint
	uses  int
}

type hullKey struct {
	mesh, skin                 handle.Handle
	meshRevision, skinRevision uint32
}

// skeletonOf returns the skeleton of an instance that has one, until the next edit.
func (g *Graph) skeletonOf(m *meshInstance) *skeleton { return &g.skeletons[m.skeleton-1] }

// joinSkeleton makes an instance, which has no skeleton, a member of one with the given joints.
func (g *Graph) joinSkeleton(m *meshInstance, joints []handle.Handle) {
	key := skeletonKey{m.skin, joints[0]}
	id, known := g.skeletonIDs[key]
	if !known || !slices.Equal(g.skeletons[id].joints, joints) {
		id = uint32(len(g.skeletons))
		g.skeletons = append(g.skeletons, skeleton{skeletonKey: key, joints: slices.Clone(joints)})
		g.skinBoxes = resize(g.skinBoxes, blocksFor(len(g.skeletons)))
		if setBox(g.skinBoxes, id, simd.EmptyBox()); key.firstJoint != 0 {
			g.skeletonIDs[key] = id
		}
	}
	s, hulls := &g.skeletons[id], g.useHulls(m)
	m.skeleton, m.member, m.skinned = id+1, uint32(len(s.members)), hulls != nil
	s.members, s.bounded = append(s.members, member{instance: m.self, hullSet: hulls}), false
	g.briefMember(m)
	g.touch()
}

// briefMember renews the brief of an instance that has a skeleton.
func (g *Graph) briefMember(m *meshInstance) {
	if m.skeleton != 0 {
		g.skeletonOf(m).members[m.member].brief = g.instanceBrief(m)
	}
}

// leaveSkeleton undoes joinSkeleton, if need be. The last member takes the instance's place.
func (g *Graph) leaveSkeleton(m *meshInstance) {
	if m.skeleton == 0 {
		return
	}
	s := g.skeletonOf(m)
	if set := s.members[m.member].hullSet; set != nil {
		if set.uses--; set.uses == 0 {
			delete(g.hullSets, set.hullKey)
		}
	}
	last := len(s.members) - 1
	s.members[m.member] = s.members[last]
	g.meshInstances.Slot(s.members[last].instance.Payload()).member = m.member
	if s.members, s.bounded = slices.Delete(s.members, last, last+1), false; last == 0 {
		g.endSkeleton(m.skeleton - 1)
	}
	m.skeleton, m.skinned = 0, false
}

// endSkeleton gives the place of a skeleton without members to the last one.
func (g *Graph) endSkeleton(id uint32) {
	if key := g.skeletons[id].skeletonKey; g.skeletonIDs[key] == id {
		delete(g.skeletonIDs, key)
	}
	last := uint32(len(g.skeletons) - 1)
	moved := g.skeletons[last]
	if listed, known := g.skeletonIDs[moved.skeletonKey]; known && listed == last {
		g.skeletonIDs[moved.skeletonKey] = id
	}
	for _, member := range moved.members {
		g.meshInstances.Slot(member.instance.Payload()).skeleton = id + 1
	}
	center, extent := g.skinBoxes[last/lanes].Get(last)
	g.skinBoxes[id/lanes].Set(id, center, extent)
	g.skeletons[id] = moved
	g.skeletons = slices.Delete(g.skeletons, int(last), int(last)+1)
}

func (g *Graph) useHulls(m *meshInstance) *hullSet {
	mesh := g.meshes.Slot(m.mesh.Payload())
	if mesh.JointBounds.Count == 0 {
		return nil
	}
	key := hullKey{m.mesh, m.skin, g.store.Live(m.mesh).Revision, g.store.Live(m.skin).Revision}
	set := g.hullSets[key]
	if set == nil {
		boxes, binds := mesh.JointBounds.In(g.assets.Tables(m.mesh)), g.inverseBinds(m.skin)
		set = &hullSet{hullKey: key, loose: mesh.Unweighted.Count > 0 || len(boxes) > len(binds)}
		for joint, box := range boxes[:min(len(boxes), len(binds))] {
			if !box.Empty() {
				set.hulls = append(set.hulls, kernel.NewHull(box, joint, &binds[joint]))
			}
		}
		g.hullSets[key] = set
	}
	set.uses++
	return set
}

// located reports whether worlds can be used.
func (s *skeleton) located() bool {
	for _, t := range s.tiles {
		if t.version != t.then {
			return false
		}
	}
	return len(s.tiles) > 0
}

// locate finds a skeleton's worlds while no node is staged, and reports whether it has all its joints.
func (g *Graph) locate(s *skeleton) bool {
	s.worlds, s.tiles = resize(s.worlds, len(s.joints)), s.tiles[:0]
	for i, joint := range s.joints {
		n := g.nodes.Get(joint)
		if n == nil {
			s.tiles = s.tiles[:0]
			return false
		}
		t, index := g.tiles[n.place.tile()], n.place.index()
		if s.worlds[i] = t.ref(index); !slices.ContainsFunc(s.tiles, func(use tileUse) bool { return use.tile == t }) {
			s.tiles = append(s.tiles, tileUse{t, t.version, index})
		}
	}
	return true
}

// boundSkins bounds those of a range of skeletons that have changed.
func (g *Graph) boundSkins(lo, hi int) {
	for id := lo; id < hi; id++ {
		s := &g.skeletons[id]
		whole := s.located() || g.locate(s)
		if whole && s.bounded && !g.stirred(s) {
			continue
		}
		box := simd.EmptyBox()
		for _, member := range s.members {
			switch {
			case member.hullSet == nil:
			case whole && !member.loose:
				kernel.Enclose(&box, member.hulls, s.worlds)
			default:
				box = box.Union(g.instanceBounds(member.instance))
			}
		}
		setBox(g.skinBoxes, uint32(id), box)
		s.bounded = true
	}
}

// stirred reports whether anything has moved that the vertices of a located skeleton follow.
func (g *Graph) stirred(s *skeleton) bool {
	for _, t := range s.tiles {
		if t.movedAt == g.frame && (t.moved.has(t.joint) || slices.ContainsFunc(s.joints, g.HasMoved)) {
			return true
		}
	}
	return slices.ContainsFunc(s.members, func(m member) bool { return m.hullSet != nil && m.loose && g.HasMoved(g.Parent(m.instance)) })
}
