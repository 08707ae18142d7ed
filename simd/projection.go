package simd

// Mat4 is a 4×4 matrix in column-major order.
type Mat4 [16]float32

// Mul returns m × n.
func (m Mat4) Mul(n Mat4) Mat4 {
	var product Mat4
	for i := range product {
		row, column := i%4, i&^3
		for k := range 4 {
			product[i] += float32(m[4*k+row] * n[column+k])
		}
	}
	return product
}

// Perspective returns the projection of a camera that looks down -Z, with
// depth from -1 to 1. The field of view is vertical, in degrees. A far of 0
// means that there is no far plane.
func Perspective(fieldOfView, aspect, near, far float32) Mat4 {
	sin, cos := sincos(float64(fieldOfView) / 2)
	focal := float32(cos / sin)
	m := Mat4{0: focal / aspect, 5: focal, 10: -1, 11: -1, 14: -2 * near}
	if far != 0 {
		m[10], m[14] = (far+near)/(near-far), 2*far*near/(near-far)
	}
	return m
}

// Orthographic returns the parallel projection of a camera that looks down -Z,
// with depth from -1 to 1.
func Orthographic(halfWidth, halfHeight, near, far float32) Mat4 {
	return Mat4{0: 1 / halfWidth, 5: 1 / halfHeight, 10: 2 / (near - far), 14: (far + near) / (near - far), 15: 1}
}

// A Frustum is six planes (a, b, c, d). A point is inside if ax + by + cz + d ≥ 0
// for each, so the zero Frustum holds everything.
type Frustum [6][4]float32

// Frustum returns what the view-projection matrix m can see (Gribb and Hartmann, 2001).
// For depth from 0 to 1 the result is a little too large, and so still safe for culling.
func (m Mat4) Frustum() Frustum {
	var f Frustum
	for axis := range 3 {
		for i := range 4 {
			f[2*axis][i] = m[4*i+3] + m[4*i+axis]
			f[2*axis+1][i] = m[4*i+3] - m[4*i+axis]
		}
	}
	return f
}
