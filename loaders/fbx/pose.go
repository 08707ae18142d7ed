package fbx

import (
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/simd"
)

// A rig is the terms of a model's local matrix, in the file's space:
//
//	T × Roff × Rp × Rpre × R × Rpost⁻¹ × Rp⁻¹ × Soff × Sp × S × Sp⁻¹
//
// Only T, R and S are animated.
type rig struct {
	translation, scaling simd.Vec3
	angles               [3]float64

	order                         rotationOrder
	pre, postInverse              simd.Quat
	rotationOffset, rotationPivot simd.Vec3
	scalingOffset, scalingPivot   simd.Vec3
	inherit                       inheritType
}

// A rotationOrder lists the axes in the order in which they turn.
type rotationOrder [3]int

var (
	orderXYZ       = rotationOrder{0, 1, 2}
	rotationOrders = [...]rotationOrder{orderXYZ, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}
)

// An inheritType says how a node takes the scale of its ancestors.
type inheritType int64

const (
	scaleAlongOwnAxes inheritType = iota // RrSs
	scaleAsMatrices                      // RSrs, as in glTF
	skipParentScale                      // Rrs, Maya's segment scale compensation
)

func rigOf(model *object.Object) rig {
	r := rig{
		translation: model.Vec3("Lcl Translation", 0), angles: model.Triple("Lcl Rotation", 0), scaling: model.Vec3("Lcl Scaling", 1),
		order: orderXYZ, pre: simd.Quat{W: 1}, postInverse: simd.Quat{W: 1},
		rotationOffset: model.Vec3("RotationOffset", 0), rotationPivot: model.Vec3("RotationPivot", 0),
		scalingOffset: model.Vec3("ScalingOffset", 0), scalingPivot: model.Vec3("ScalingPivot", 0),
		inherit: inheritType(model.Int("InheritType", 0)),
	}
	if model.Bool("RotationActive", false) && !model.Bool("RotationSpaceForLimitOnly", false) {
		if order := model.Int("RotationOrder", 0); order >= 0 && order < int64(len(rotationOrders)) {
			r.order = rotationOrders[order]
		}
		post := euler(model.Triple("PostRotation", 0), orderXYZ)
		r.pre, r.postInverse = euler(model.Triple("PreRotation", 0), orderXYZ), simd.Quat{X: -post.X, Y: -post.Y, Z: -post.Z, W: post.W}
	}
	return r
}

func euler(degrees [3]float64, order rotationOrder) simd.Quat {
	if order == orderXYZ {
		return simd.Euler(degrees[0], degrees[1], degrees[2])
	}
	axes := [3]simd.Vec3{{X: 1}, {Y: 1}, {Z: 1}}
	q := simd.Quat{W: 1}
	for _, axis := range order {
		q = simd.AxisAngle(axes[axis], degrees[axis]).Mul(q)
	}
	return q
}

// pivoted reports whether rotating or scaling moves the node's origin.
func (r *rig) pivoted() bool {
	return r.rotationPivot != simd.Vec3{} || r.scalingOffset != simd.Vec3{} || r.scalingPivot != simd.Vec3{}
}

// orient puts a rotation between the pre- and the post-rotation.
func (r *rig) orient(rotation simd.Quat) simd.Quat { return r.pre.Mul(rotation).Mul(r.postInverse) }

// origin returns where the local matrix takes the origin. The terms are grouped
// so that a distant pivot costs no precision until it is used.
func (r *rig) origin(translation simd.Vec3, oriented simd.Quat, scaling simd.Vec3) simd.Vec3 {
	turn := simd.Transform{Rotation: oriented.Normalize(), Scale: ones}.Affine()
	byRotation := r.rotationPivot.Sub(turn.Direction(r.rotationPivot))
	byScaling := turn.Direction(r.scalingOffset.Add(r.scalingPivot.Sub(mul(scaling, r.scalingPivot))))
	return translation.Add(r.rotationOffset.Add(byRotation).Add(byScaling))
}

// scales is what a node's children need to know of its scale.
type scales struct{ local, total simd.Vec3 }

func (r *rig) scalesUnder(parent scales, scaling simd.Vec3) scales {
	if r.inherit == skipParentScale {
		return scales{scaling, mul(mul(invertible(parent.total), reciprocal(parent.local)), scaling)}
	}
	return scales{scaling, mul(parent.total, scaling)}
}

// A pose is a node's local in Quarry's space: position × undo × rotation × scale.
// The inherit types that are not plain matrix products undo the ancestors' scale
// before rotating. Where that differs by axis the local has shear, and takes two
// rows; unlike a decomposition of the matrix, these two can be animated.
type pose struct {
	position, undo simd.Vec3
	rotation       simd.Quat
	scale          simd.Vec3
}

func (im *importer) restPose(n *node, parent scales) pose {
	oriented := n.orient(euler(n.angles, n.order))
	p := pose{position: im.position(n, n.origin(n.translation, oriented, n.scaling)), rotation: im.space.rotation(oriented)}
	p.undo, p.scale = im.stretch(n, parent, n.scaling)
	return p
}

// position returns the position of a pose.
func (im *importer) position(n *node, origin simd.Vec3) simd.Vec3 {
	if n.parent == nil {
		return im.space.point(origin).Scale(im.space.topScale)
	}
	return im.space.point(origin)
}

// stretch returns the two scales of a pose.
func (im *importer) stretch(n *node, parent scales, scaling simd.Vec3) (undo, scale simd.Vec3) {
	undo, scale = ones, scaling
	switch {
	case n.parent == nil:
		scale = scaling.Scale(im.space.topScale)
	case n.inherit == skipParentScale:
		undo, scale = reciprocal(parent.total), n.scalesUnder(parent, scaling).total
	case n.inherit == scaleAlongOwnAxes && !uniform(parent.total):
		// Only the proportions matter, and leaving the size out keeps this continuous with the uniform case.
		proportions := invertible(parent.total)
		proportions = proportions.Scale(1 / proportions.X)
		undo, scale = reciprocal(proportions), mul(proportions, scaling)
	}
	return im.space.scale(undo), im.space.scale(scale)
}
