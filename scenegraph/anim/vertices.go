package anim

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// PosedVertices appends the world position of each full-detail vertex of a mesh
// instance to dst, as of the last Update: morphed, and then skinned. A vertex's
// joint weights are scaled to add up to 1, and if all are zero it is rigid under
// the instance's transform. The mesh must be ready. This is for tools and tests;
// a renderer skins on the GPU, with [scenegraph.Graph.JointMatrices].
func (a *Animator) PosedVertices(dst []simd.Vec3, instance handle.Handle) ([]simd.Vec3, error) {
	g := a.graph
	if g.Type(instance) != asset.MeshInstanceType.ID() {
		return dst, fmt.Errorf("posing vertices needs a mesh instance: %w", scenegraph.ErrStale)
	}
	var h handle.Handle
	for h = range g.Children(instance) {
		break // the mesh comes first
	}
	mesh, tables, parts := a.meshes.Get(h), a.assets.Tables(h), a.assets.Parts(h)
	if parts == nil {
		return dst, fmt.Errorf("%v is not ready, or is on the GPU alone: load it and keep its parts before posing its vertices", a.assets.Identify(h))
	}
	level := mesh.Levels.In(tables)[0]
	count, vertices, deltas := int(level.VertexCount), level.Vertices.In(parts), raw.Slice[float32](level.Deltas.In(parts))
	position, _ := mesh.Attribute(tables, asset.Position, 0)
	s := skinner{rigid: g.World(g.Parent(instance)), joints: g.JointMatrices(nil, instance), sets: influences(mesh, tables)}
	weights := g.Weights(instance)
	for v := range count {
		vertex := vertices[v*int(mesh.Stride):]
		xyz := position.Read(vertex)
		point := simd.Vec3{X: xyz[0], Y: xyz[1], Z: xyz[2]}
		for morph, weight := range weights {
			d := deltas[(morph*count+v)*int(mesh.MorphWidth):]
			point = point.Add(simd.Vec3{X: d[0], Y: d[1], Z: d[2]}.Scale(weight))
		}
		dst = append(dst, s.skin(point, vertex))
	}
	return dst, nil
}

// An influence is one set of a vertex's joints, with their weights.
type influence struct{ joints, weights asset.Attribute }

func influences(mesh *asset.Mesh, tables []byte) (sets []influence) {
	for _, joints := range mesh.Attributes.In(tables) {
		if weights, ok := mesh.Attribute(tables, asset.Weights, int(joints.Set)); ok && joints.Semantic == asset.Joints {
			sets = append(sets, influence{joints, weights})
		}
	}
	return sets
}

type skinner struct {
	rigid  simd.Affine
	joints []simd.Affine
	sets   []influence
}

func (s *skinner) skin(point simd.Vec3, vertex []byte) simd.Vec3 {
	var sum simd.Vec3
	var total float32
	for _, set := range s.sets {
		joints, weights := set.joints.Read(vertex), set.weights.Read(vertex)
		for i, weight := range weights[:min(set.joints.Width, set.weights.Width)] {
			if joint := joints[i]; weight > 0 && joint >= 0 && joint < float32(len(s.joints)) {
				sum, total = sum.Add(s.joints[int(joint)].Point(point).Scale(weight)), total+weight
			}
		}
	}
	if total == 0 {
		return s.rigid.Point(point)
	}
	return sum.Scale(1 / total)
}
