package asset

import (
	"fmt"

	"github.com/quarry/quarry/simd"
)

// Projection is how a camera maps space to a picture.
type Projection uint32

// The projections.
const (
	Perspective Projection = iota
	Orthographic
)

// A Camera looks down the -Z axis of its transform, with +Y up.
type Camera struct {
	Base
	Projection  Projection
	FieldOfView float32 // vertical, in degrees; perspective only
	HalfHeight  float32 // in metres; orthographic only
	Aspect      float32 // width over height; 0 means that of the viewport
	Near        float32 // in metres, as is Far
	Far         float32 // 0 means no far plane; perspective only
}

// Matrix returns c's projection for a viewport of the given aspect, with depth from -1 to 1.
func (c *Camera) Matrix(aspect float32) simd.Mat4 {
	if c.Aspect != 0 {
		aspect = c.Aspect
	}
	if c.Projection == Orthographic {
		return simd.Orthographic(c.HalfHeight*aspect, c.HalfHeight, c.Near, c.Far)
	}
	return simd.Perspective(c.FieldOfView, aspect, c.Near, c.Far)
}

func (c *Camera) check(Shape) error {
	if c.Projection > Orthographic {
		return fmt.Errorf("unknown projection %d", c.Projection)
	}
	return checkFinite(c.FieldOfView, c.HalfHeight, c.Aspect, c.Near, c.Far)
}
