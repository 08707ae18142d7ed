package simd

import "math"

// shearTolerance is the cosine between two axes below which they count as
// perpendicular. Matrices printed with six digits stay under it.
const shearTolerance = 2e-6

// Decompose returns a as position, rotation and scale. A matrix with shear has
// no such form: then sheared is true and a is outer × inner, where inner is a
// pure rotation. Otherwise inner is the identity. Negative and zero scales are kept.
//
// This is the singular value decomposition, by one-sided Jacobi rotations.
func (a Affine) Decompose() (outer, inner Transform, sheared bool) {
	axes := a.axes()
	turn := [3]wide{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	sheared = orthogonalize(&axes, &turn, shearTolerance)
	const maxSweeps = 30
	for sweep := 0; sheared && sweep < maxSweeps; sweep++ {
		if !orthogonalize(&axes, &turn, 1e-12) {
			break
		}
	}
	noise := 0.0
	if sheared {
		noise = 1e-12 // what the sweeps may leave of an axis that should be zero
	}
	rotation, scale := factor(axes, noise)
	outer = Transform{a.Column(3), quatOf(rotation), scale.narrow()}
	inner = Identity()
	if sheared {
		q := quatOf(turn)
		inner.Rotation = Quat{-q.X, -q.Y, -q.Z, q.W}
	}
	return outer, inner, sheared
}

// orthogonalize turns each pair of axes that is not perpendicular until it is,
// does the same to the columns of turn, and reports whether any pair needed it.
func orthogonalize(axes, turn *[3]wide, tolerance float64) (changed bool) {
	for i := range axes {
		j := (i + 1) % 3
		ii, jj, ij := axes[i].dot(axes[i]), axes[j].dot(axes[j]), axes[i].dot(axes[j])
		if !(math.Abs(ij) > tolerance*math.Sqrt(ii*jj)) {
			continue
		}
		zeta := (jj - ii) / (2 * ij)
		tan := math.Copysign(1, zeta) / (math.Abs(zeta) + math.Sqrt(1+float64(zeta*zeta)))
		cos := 1 / math.Sqrt(1+float64(tan*tan))
		sin := cos * tan
		for _, m := range [...]*[3]wide{axes, turn} {
			m[i], m[j] = m[i].scale(cos).add(m[j].scale(-sin)), m[i].scale(sin).add(m[j].scale(cos))
		}
		changed = true
	}
	return changed
}

// factor splits perpendicular axes into a right-handed frame and their signed
// lengths. An axis of no length, or no more than noise times the longest, gets
// whatever direction completes the frame.
func factor(axes [3]wide, noise float64) (frame [3]wide, scale wide) {
	longest := 0
	for i, axis := range axes {
		scale[i] = axis.length()
		if scale[i] > scale[longest] {
			longest = i
		}
	}
	if scale[longest] == 0 {
		return [3]wide{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, scale
	}
	i, j, k := longest, (longest+1)%3, (longest+2)%3
	frame[i] = axes[i].scale(1 / scale[i])
	// The second axis fixes the frame. Take the longer, as the other may be only rounding.
	switch negligible := scale[i] * noise; {
	case max(scale[j], scale[k]) <= negligible:
		frame[j] = perpendicular(frame[i])
	case scale[j] >= scale[k]:
		frame[j] = axes[j].scale(1 / scale[j])
	default:
		frame[j] = axes[k].scale(1 / scale[k]).cross(frame[i])
	}
	frame[k] = frame[i].cross(frame[j])
	for n := range axes {
		scale[n] = frame[n].dot(axes[n])
	}
	// A mirror may be charged to any axis. Choose the one that needs least rotation.
	if scale[j] < 0 || scale[k] < 0 {
		mirrored := j
		if scale[k] < 0 {
			mirrored = k
		}
		frame[mirrored], scale[mirrored] = frame[mirrored].scale(-1), -scale[mirrored]
		worst := 0
		for n := range frame {
			if frame[n][n] < frame[worst][worst] {
				worst = n
			}
		}
		frame[worst], scale[worst] = frame[worst].scale(-1), -scale[worst]
	}
	return frame, scale
}

// perpendicular returns a unit vector at right angles to the unit vector v.
func perpendicular(v wide) wide {
	other := wide{0, 0, 1}
	if math.Abs(v[2]) > 0.5 {
		other = wide{0, 1, 0}
	}
	p := other.cross(v)
	return p.scale(1 / p.length())
}
