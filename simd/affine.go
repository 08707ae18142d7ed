package simd

import "math"

// A Transform places a node in its parent: scale first, then rotation, then position.
type Transform struct {
	Position Vec3
	Rotation Quat
	Scale    Vec3
}

// Identity returns the Transform that changes nothing.
func Identity() Transform { return Transform{Rotation: Quat{W: 1}, Scale: Vec3{1, 1, 1}} }

// At returns the Transform that only moves to (x, y, z).
func At(x, y, z float32) Transform {
	t := Identity()
	t.Position = Vec3{x, y, z}
	return t
}

// Affine returns t as a matrix.
func (t Transform) Affine() Affine {
	p, q, s := t.Position, t.Rotation, t.Scale
	x2, y2, z2 := q.X+q.X, q.Y+q.Y, q.Z+q.Z
	xx, yy, zz := float32(q.X*x2), float32(q.Y*y2), float32(q.Z*z2)
	xy, xz, yz := float32(q.X*y2), float32(q.X*z2), float32(q.Y*z2)
	wx, wy, wz := float32(q.W*x2), float32(q.W*y2), float32(q.W*z2)
	return Affine{
		{(1 - yy - zz) * s.X, (xy - wz) * s.Y, (xz + wy) * s.Z, p.X},
		{(xy + wz) * s.X, (1 - xx - zz) * s.Y, (yz - wx) * s.Z, p.Y},
		{(xz - wy) * s.X, (yz + wx) * s.Y, (1 - xx - yy) * s.Z, p.Z},
	}
}

// Affine is the top three rows of a 4×4 matrix that acts on column vectors.
// Its last column is the translation.
type Affine [3][4]float32

// Mul returns a × b: the transformation by b and then by a.
func (a Affine) Mul(b Affine) Affine {
	var m Affine
	for i := range m {
		x, y, z := a[i][0], a[i][1], a[i][2]
		m[i][0] = float32(x*b[0][0]) + float32(y*b[1][0]) + float32(z*b[2][0])
		m[i][1] = float32(x*b[0][1]) + float32(y*b[1][1]) + float32(z*b[2][1])
		m[i][2] = float32(x*b[0][2]) + float32(y*b[1][2]) + float32(z*b[2][2])
		m[i][3] = float32(x*b[0][3]) + float32(y*b[1][3]) + float32(z*b[2][3]) + a[i][3]
	}
	return m
}

// Point transforms a point.
func (a Affine) Point(p Vec3) Vec3 { return a.Direction(p).Add(a.Column(3)) }

// Direction transforms a direction, which the translation does not affect.
func (a Affine) Direction(d Vec3) Vec3 {
	return Vec3{a.row(0).Dot(d), a.row(1).Dot(d), a.row(2).Dot(d)}
}

// Column returns where the axis i points, or for 3 the translation.
func (a Affine) Column(i int) Vec3 { return Vec3{a[0][i], a[1][i], a[2][i]} }

func (a Affine) row(i int) Vec3 { return Vec3{a[i][0], a[i][1], a[i][2]} }

func (a Affine) axes() [3]wide {
	return [3]wide{a.Column(0).wide(), a.Column(1).wide(), a.Column(2).wide()}
}

// Mirrors reports whether a turns counter-clockwise faces clockwise.
func (a Affine) Mirrors() bool {
	c := a.axes()
	return c[0].cross(c[1]).dot(c[2]) < 0
}

// Inverse returns the inverse of a, and false if a flattens space and has none.
func (a Affine) Inverse() (Affine, bool) {
	c := a.axes()
	det := c[0].cross(c[1]).dot(c[2])
	if det == 0 || math.IsNaN(det) || math.IsInf(det, 0) {
		return Affine{}, false
	}
	var m Affine
	for i := range m {
		row := c[(i+1)%3].cross(c[(i+2)%3]).scale(1 / det)
		m[i] = [4]float32{float32(row[0]), float32(row[1]), float32(row[2]), float32(-row.dot(a.Column(3).wide()))}
	}
	return m, true
}

// Mat4 returns a as the column-major 4×4 that OpenGL, glTF and GLM use.
func (a Affine) Mat4() Mat4 {
	return Mat4{
		a[0][0], a[1][0], a[2][0], 0,
		a[0][1], a[1][1], a[2][1], 0,
		a[0][2], a[1][2], a[2][2], 0,
		a[0][3], a[1][3], a[2][3], 1,
	}
}
