package fbx

import (
	"fmt"
	"math"

	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/simd"
)

// A space converts from a file's units and axes to Quarry's. It is applied to
// every vertex and every local, so no node is added for it, and a mesh is right
// when used without its scene.
type space struct {
	axis     [3]int     // the file's axis that becomes X, Y and Z
	sign     [3]float32 // and its direction
	mirrored bool       // the file is left-handed

	// The file's unit, in metres, is the product of these: one scales every
	// length, and the other the nodes at the top of the hierarchy.
	lengthScale, topScale float32
}

func spaceOf(settings *object.Object, blender bool) (space, error) {
	var s space
	var used [3]bool
	for i, name := range [...]string{"CoordAxis", "UpAxis", "FrontAxis"} {
		axis := settings.Int(name, int64(i))
		if axis < 0 || axis > 2 || used[axis] {
			return s, fmt.Errorf("%v: %s is %d, but the three axes must be 0, 1 and 2 in some order", settings, name, axis)
		}
		s.axis[i], s.sign[i], used[axis] = int(axis), 1, true
		if settings.Int(name+"Sign", 1) < 0 {
			s.sign[i] = -1
		}
	}
	cyclic := s.axis[1] == (s.axis[0]+1)%3
	s.mirrored = cyclic != (s.sign[0]*s.sign[1]*s.sign[2] > 0)

	centimetres := settings.Float("UnitScaleFactor", 1)
	s.lengthScale, s.topScale = float32(centimetres/100), 1
	if s.lengthScale <= 0 {
		return s, fmt.Errorf("%v: UnitScaleFactor is %g, but a unit must be longer than nothing", settings, centimetres)
	}
	if blender {
		// Blender converts to centimetres by scaling the top nodes by 100. Undoing
		// it in the same place gives back the artist's own scales and vertices.
		s.lengthScale, s.topScale = 1, s.lengthScale
	}
	return s, nil
}

// metres converts a length in the world, which no node scales. The result is finite.
func (s *space) metres(length float64) float32 {
	return min(max(float32(length)*s.lengthScale*s.topScale, -math.MaxFloat32), math.MaxFloat32)
}

// scale converts a factor for each axis.
func (s *space) scale(v simd.Vec3) simd.Vec3 {
	a := [3]float32{v.X, v.Y, v.Z}
	return simd.Vec3{X: a[s.axis[0]], Y: a[s.axis[1]], Z: a[s.axis[2]]}
}

func (s *space) direction(v simd.Vec3) simd.Vec3 {
	// Adding zero turns -0 into 0, so that equal vertices have equal bits.
	return mul(s.scale(v), simd.Vec3{X: s.sign[0], Y: s.sign[1], Z: s.sign[2]}).Add(simd.Vec3{})
}

func (s *space) point(v simd.Vec3) simd.Vec3 { return s.direction(v).Scale(s.lengthScale) }

func (s *space) rotation(q simd.Quat) simd.Quat {
	axis := simd.Vec3{X: q.X, Y: q.Y, Z: q.Z}
	if s.mirrored {
		axis = axis.Scale(-1)
	}
	axis = s.direction(axis)
	return simd.Quat{X: axis.X, Y: axis.Y, Z: axis.Z, W: q.W}.Normalize()
}

// matrix converts the 16 numbers of a stored matrix, which run column by column.
func (s *space) matrix(stored []float64) (m simd.Affine) {
	for row, from := range s.axis {
		for column, axis := range s.axis {
			m[row][column] = float32(stored[4*axis+from]) * s.sign[row] * s.sign[column]
		}
		m[row][3] = float32(stored[12+from]) * s.sign[row] * s.lengthScale
	}
	return m
}
