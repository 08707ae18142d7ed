package anim

import "github.com/quarry/quarry/simd"

// A quat is a rotation as it lies in a pose: X, Y, Z, W.
type quat [4]float32

func (q *quat) normalize() {
	n := simd.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}.Normalize()
	*q = quat{n.X, n.Y, n.Z, n.W}
}

// A slerper interpolates any number of rotations by one fraction t, without
// trigonometry. The weight sin(tθ)/sin θ is a power series in cos θ - 1 whose
// coefficients depend on t alone (Eberly, "A Fast and Accurate Algorithm for
// Computing SLERP", 2011).
type slerper struct {
	t        float32
	from, to series
}

type series [4]float32

// seriesReach is the least cos θ for which four terms are within 2e-6.
const seriesReach = 0.9

func (s *series) set(t float32) {
	tt := t * t
	s[0] = t
	s[1] = s[0] * (tt - 1) * (1.0 / 3)
	s[2] = s[1] * (tt - 4) * (1.0 / 10)
	s[3] = s[2] * (tt - 9) * (1.0 / 21)
}

func (s *series) at(x float32) float32 { return s[0] + x*(s[1]+x*(s[2]+x*s[3])) }

func (s *slerper) aim(t float32) {
	s.t = t
	s.from.set(1 - t)
	s.to.set(t)
}

// slerp goes from a toward b by the shorter way. Either may be dst.
func (s *slerper) slerp(dst, a, b *quat) {
	cos, sign := (a[0]*b[0]+a[1]*b[1])+(a[2]*b[2]+a[3]*b[3]), float32(1)
	if cos < 0 {
		cos, sign = -cos, -1
	}
	if cos < seriesReach {
		s.bisect(dst, *a, *b, sign)
		return
	}
	u, v := s.from.at(cos-1), sign*s.to.at(cos-1)
	dst[0], dst[1], dst[2], dst[3] = u*a[0]+v*b[0], u*a[1]+v*b[1], u*a[2]+v*b[2], u*a[3]+v*b[3]
}

// bisect keeps the half of the arc that t lies in. Twice brings any arc within reach.
func (s *slerper) bisect(dst *quat, a, b quat, sign float32) {
	middle := quat{a[0] + sign*b[0], a[1] + sign*b[1], a[2] + sign*b[2], a[3] + sign*b[3]}
	middle.normalize()
	a.normalize() // a rotation that is too short would never come within reach
	b.normalize()
	var half slerper
	if s.t < 0.5 {
		half.aim(2 * s.t)
		half.slerp(dst, &a, &middle)
	} else {
		half.aim(2*s.t - 1)
		half.slerp(dst, &middle, &b)
	}
}
