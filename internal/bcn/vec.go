package bcn

import "math"

// mul rounds its product, which stops the compiler from fusing it with a sum on the
// machines that can. Every product of floats in this package goes through it.
func mul(a, b float32) float32 { return float32(a * b) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// A vec is a colour. It is a struct because, unlike an array, that stays in registers.
type vec struct{ r, g, b, a float32 }

// points are the pixels of a block.
type points [16]vec

func byteVec(c [4]uint8) vec { return vec{float32(c[0]), float32(c[1]), float32(c[2]), float32(c[3])} }

func (v vec) add(w vec) vec { return vec{v.r + w.r, v.g + w.g, v.b + w.b, v.a + w.a} }

func (v vec) sub(w vec) vec { return vec{v.r - w.r, v.g - w.g, v.b - w.b, v.a - w.a} }

func (v vec) times(s float32) vec { return vec{mul(v.r, s), mul(v.g, s), mul(v.b, s), mul(v.a, s)} }

func (v vec) dot(w vec) float32 {
	return mul(v.r, w.r) + mul(v.g, w.g) + (mul(v.b, w.b) + mul(v.a, w.a))
}

// norm returns the squared length.
func (v vec) norm() float32 { return v.dot(v) }

// A scatter is a symmetric matrix: the sum of the outer products of some colours, less their mean.
type scatter struct{ r, g, b, a vec }

func (s *scatter) trace() float32 { return s.r.r + s.g.g + s.b.b + s.a.a }

func (s *scatter) apply(v vec) vec { return vec{s.r.dot(v), s.g.dot(v), s.b.dot(v), s.a.dot(v)} }

// principal returns the unit direction in which the colours vary most, and their summed squares
// along it. It takes two rounds of power iteration. Both are zero if the colours hardly vary.
func (s *scatter) principal() (axis vec, spread float32) {
	if accelerated {
		spread = principalAsm(s, &axis)
		return axis, spread
	}
	axis, most := s.r, s.r.r
	if s.g.g > most {
		axis, most = s.g, s.g.g
	}
	if s.b.b > most {
		axis, most = s.b, s.b.b
	}
	if s.a.a > most {
		axis, most = s.a, s.a.a
	}
	if most < 0.01 {
		return vec{}, 0
	}
	before := s.apply(axis.times(1 / mul(most, most)))
	axis = s.apply(before)
	length := axis.norm()
	if length < 1e-12 {
		return vec{}, 0
	}
	return axis.times(1 / sqrt(length)), axis.dot(before) / before.norm()
}

// across returns what is left of s once the part along a principal axis is taken out.
func (s *scatter) across(axis vec, spread float32) scatter {
	part := axis.times(spread)
	return scatter{
		s.r.sub(part.times(axis.r)), s.g.sub(part.times(axis.g)),
		s.b.sub(part.times(axis.b)), s.a.sub(part.times(axis.a)),
	}
}
