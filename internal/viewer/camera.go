//go:build gl && cgo

package viewer

import (
	"math"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/simd"
)

const (
	fieldOfView = 40 // vertical, in degrees
	steepest    = 89.9
)

// A camera is an eye that looks at a target. Orbiting turns the eye about the target,
// and flying turns the target about the eye.
type camera struct {
	target     simd.Vec3
	distance   float32
	yaw, pitch float64 // of the eye from the target, in degrees: from +Z towards +X, and upward
}

// A view is what one frame is seen through.
type view struct {
	matrix   simd.Mat4 // from the world to clip space
	eye      simd.Vec3
	back     simd.Vec3   // against the line of sight
	parallel bool        // whether the projection is
	focus    simd.Sphere // what is being looked at, and so where lights and shadows matter
}

func lookAt(eye, target simd.Vec3) camera {
	back := eye.Sub(target)
	x, y, z := float64(back.X), float64(back.Y), float64(back.Z)
	return camera{target, back.Length(), degrees(math.Atan2(x, z)), degrees(math.Atan2(y, math.Hypot(x, z)))}
}

func (c *camera) pose() simd.Affine {
	pose := simd.Identity()
	pose.Rotation = simd.Euler(-c.pitch, c.yaw, 0)
	pose.Position = c.target.Add(pose.Affine().Column(2).Scale(c.distance))
	return pose.Affine()
}

func (c *camera) eye() simd.Vec3 { return c.pose().Column(3) }

func (c *camera) view(aspect float32) view {
	lens := asset.Camera{FieldOfView: fieldOfView, Near: c.distance / 100}
	return viewFrom(c.pose(), lens, aspect, c.distance)
}

// viewFrom returns the view through a lens, which fills the viewport whatever its own aspect.
func viewFrom(pose simd.Affine, lens asset.Camera, aspect, distance float32) view {
	lens.Aspect = 0
	eye, back := pose.Column(3), pose.Column(2).Normalize()
	return view{
		matrix: lens.Matrix(aspect).Mul(facing(eye, back, pose.Column(1))),
		eye:    eye, back: back, parallel: lens.Projection == asset.Orthographic,
		focus: simd.Sphere{Center: eye.Sub(back.Scale(distance)), Radius: 1.5 * distance},
	}
}

func (v view) set(p *program) {
	p.setMat4("viewProjection", v.matrix)
	if v.parallel {
		gl.Uniform4f(p.at("eye"), v.back.X, v.back.Y, v.back.Z, 0)
	} else {
		gl.Uniform4f(p.at("eye"), v.eye.X, v.eye.Y, v.eye.Z, 1)
	}
}

// facing returns the view matrix of an eye that has the unit vector back behind it.
func facing(eye, back, up simd.Vec3) simd.Mat4 {
	right := up.Cross(back).Normalize()
	var m simd.Affine
	for i, axis := range [...]simd.Vec3{right, back.Cross(right), back} {
		m[i] = [4]float32{axis.X, axis.Y, axis.Z, -axis.Dot(eye)}
	}
	return m.Mat4()
}

func (c *camera) orbit(yaw, pitch float64) {
	c.yaw, c.pitch = c.yaw+yaw, min(max(c.pitch+pitch, -steepest), steepest)
}

// look turns the camera on the spot.
func (c *camera) look(yaw, pitch float64) {
	eye := c.eye()
	c.orbit(yaw, pitch)
	c.target = c.target.Add(eye.Sub(c.eye()))
}

// move goes right, up and back, in multiples of the distance to the target.
func (c *camera) move(by simd.Vec3) {
	c.target = c.target.Add(c.pose().Direction(by.Scale(c.distance)))
}

func (c *camera) zoom(factor float64) { c.distance = min(max(c.distance*float32(factor), 1e-6), 1e12) }

// frame keeps the camera's direction, and comes as close to a box as shows all of it.
func (c *camera) frame(box simd.Box, aspect float32) {
	const fill = 0.95
	slope := fill * float32(math.Tan(radians(fieldOfView/2)))
	pose, extent := c.pose(), box.Extent()
	c.target, c.distance = box.Center(), 0
	for i := range 8 {
		corner := simd.Vec3{X: extent.X * float32(i&1*2-1), Y: extent.Y * float32(i&2-1), Z: extent.Z * float32(i&4/2-1)}
		across := max(abs(corner.Dot(pose.Column(0)))/aspect, abs(corner.Dot(pose.Column(1))))
		c.distance = max(c.distance, corner.Dot(pose.Column(2))+across/slope)
	}
}

func abs(x float32) float32     { return max(x, -x) }
func degrees(r float64) float64 { return r * 180 / math.Pi }
func radians(d float64) float64 { return d * math.Pi / 180 }
