package simd

import "math"

// Quat is a rotation, as a unit quaternion. No rotation is Quat{W: 1}.
type Quat struct{ X, Y, Z, W float32 }

// AxisAngle returns the rotation by the given degrees about axis,
// counter-clockwise when the axis points at the viewer. A zero axis gives no rotation.
func AxisAngle(axis Vec3, degrees float64) Quat {
	if axis == (Vec3{}) {
		return Quat{W: 1}
	}
	sin, cos := sincos(degrees / 2)
	a := axis.wide()
	v := a.scale(sin / a.length()).narrow()
	return Quat{v.X, v.Y, v.Z, float32(cos)}
}

// Euler returns the rotation about the fixed X axis, then Y, then Z, in degrees.
func Euler(x, y, z float64) Quat {
	sx, cx := sincos(x / 2)
	sy, cy := sincos(y / 2)
	sz, cz := sincos(z / 2)
	return Quat{
		X: float32(float64(sx*cy*cz) - float64(cx*sy*sz)),
		Y: float32(float64(cx*sy*cz) + float64(sx*cy*sz)),
		Z: float32(float64(cx*cy*sz) - float64(sx*sy*cz)),
		W: float32(float64(cx*cy*cz) + float64(sx*sy*sz)),
	}
}

// Mul returns the rotation by r and then by q.
func (q Quat) Mul(r Quat) Quat {
	a, b := Vec3{q.X, q.Y, q.Z}, Vec3{r.X, r.Y, r.Z}
	v := b.Scale(q.W).Add(a.Scale(r.W)).Add(a.Cross(b))
	return Quat{v.X, v.Y, v.Z, float32(q.W*r.W) - a.Dot(b)}
}

// Dot returns the four-dimensional dot product of q and r.
func (q Quat) Dot(r Quat) float32 {
	return float32(q.X*r.X) + float32(q.Y*r.Y) + float32(q.Z*r.Z) + float32(q.W*r.W)
}

// Normalize returns q at length 1; a q of no length becomes no rotation. One
// that is already within rounding of length 1 keeps its bits, so normalising
// twice changes nothing.
func (q Quat) Normalize() Quat {
	// The usual case needs no root. Its margin is wider than any rounding of the sum.
	if squared := q.X*q.X + q.Y*q.Y + (q.Z*q.Z + q.W*q.W); squared > 1-1e-6 && squared < 1+1e-6 {
		return q
	}
	v, w := Vec3{q.X, q.Y, q.Z}.wide(), float64(q.W)
	length := math.Sqrt(v.dot(v) + float64(w*w))
	if length == 0 {
		return Quat{W: 1}
	}
	if math.Abs(length-1) < 1e-6 {
		return q
	}
	u := v.scale(1 / length).narrow()
	return Quat{u.X, u.Y, u.Z, float32(w / length)}
}

// quatOf returns the rotation that takes the axes to the orthonormal,
// right-handed columns c. It divides by the largest of the four components.
func quatOf(c [3]wide) Quat {
	i := 0
	for axis := range c {
		if c[axis][axis] > c[i][i] {
			i = axis
		}
	}
	var v wide
	var w float64
	if trace := c[0][0] + c[1][1] + c[2][2]; trace > 0 {
		v, w = wide{c[1][2] - c[2][1], c[2][0] - c[0][2], c[0][1] - c[1][0]}, 1+trace
	} else {
		j, k := (i+1)%3, (i+2)%3
		v[i], v[j], v[k] = 1+c[i][i]-c[j][j]-c[k][k], c[i][j]+c[j][i], c[i][k]+c[k][i]
		w = c[j][k] - c[k][j]
	}
	length := math.Sqrt(v.dot(v) + float64(w*w))
	u := v.scale(1 / length).narrow()
	return Quat{u.X, u.Y, u.Z, float32(w / length)}
}

// sincos is math.Sincos in degrees, with the same bits on every machine and
// exact values at right angles. It sums the Taylor series within 45° of one.
func sincos(degrees float64) (sin, cos float64) {
	degrees = math.Mod(degrees, 360)
	quarter := math.Round(degrees / 90)
	x := float64((degrees - float64(quarter*90)) * (math.Pi / 180))
	sin, cos = 1, 1
	for n := 18.0; n > 0; n -= 2 {
		sin = 1 - sin*x*x/(n*(n+1))
		cos = 1 - cos*x*x/(n*(n-1))
	}
	sin = float64(sin * x)
	switch math.Mod(quarter+4, 4) {
	case 1:
		return cos, 0 - sin
	case 2:
		return 0 - sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}
