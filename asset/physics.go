package asset

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// ColliderShape is the shape of a collider.
type ColliderShape uint32

// The collider shapes.
const (
	BoxCollider ColliderShape = iota
	SphereCollider
	CapsuleCollider // along Y
	HullCollider
	MeshCollider
)

// A Collider is a shape for the engine's physics, centred on its transform.
type Collider struct {
	Base
	Shape      ColliderShape
	Extent     simd.Vec3 // half the size of a box
	Radius     float32   // of a sphere or a capsule
	HalfHeight float32   // of a capsule, without its caps
	Material   Ref       // a PhysicsMaterial; zero leaves it to the engine

	// A hull or a mesh has simd.Vec3 vertices, and three uint32 indices for each triangle.
	VertexCount, TriangleCount uint32
	Vertices, Indices          Part
	_                          uint32
}

func (c *Collider) check(shape Shape) error {
	if c.Shape > MeshCollider {
		return fmt.Errorf("unknown collider shape %d", c.Shape)
	}
	return firstError(shape.CheckRef("physics material", c.Material),
		checkFinite(c.Extent.X, c.Extent.Y, c.Extent.Z, c.Radius, c.HalfHeight),
		shape.CheckPart("vertices", c.Vertices, 12*int64(c.VertexCount)),
		shape.CheckPart("indices", c.Indices, 12*int64(c.TriangleCount)))
}

func (c *Collider) checkData(_ Shape, parts [][]byte) error {
	if indices := raw.Slice[uint32](c.Indices.In(parts)); len(indices) > 0 && slices.Max(indices) >= c.VertexCount {
		return fmt.Errorf("index %d is beyond the %d vertices", slices.Max(indices), c.VertexCount)
	}
	return checkFinite(raw.Slice[float32](c.Vertices.In(parts))...)
}

// A PhysicsMaterial says how a collider's surface behaves.
type PhysicsMaterial struct {
	Base
	StaticFriction  float32 // a coefficient, as is DynamicFriction
	DynamicFriction float32
	Restitution     float32 // from 0 for no bounce to 1
	Density         float32 // in kg/m³
}
