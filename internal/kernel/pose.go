package kernel

import "math"

//go:generate go run -C gen . -dir .. -frame

// Lerp sets dst to the numbers that lie a fraction t of the way from a to b. A number
// comes out the same wherever it lies, since that depends on the order in which clips have loaded.
func Lerp(dst, a, b []float32, t float32) {
	done := 0
	for frameAccelerated && len(dst)-done >= Lanes {
		n := min(len(dst)-done, chunk*Lanes) &^ (Lanes - 1)
		lerpChunk(dst[done:][:n], a[done:], b[done:], t)
		done += n
	}
	lerpGo(dst[done:], a[done:], b[done:], t)
}

//go:noinline
func lerpChunk(dst, a, b []float32, t float32) {
	_, _ = a[len(dst)-1], b[len(dst)-1]
	lerpAsm(&dst[0], &a[0], &b[0], t, len(dst)/Lanes)
}

func lerpGo(dst, a, b []float32, t float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] + float32((b[i]-a[i])*t)
	}
}

// Turns lists the quaternions that Slerp reads and writes, by the positions of their X.
type Turns struct {
	blocks       []turnBlock
	count        int
	reads, width int // how many numbers the sources and the destination need
}

// A turnBlock that is not full repeats its last lane.
type turnBlock struct{ from, to [Lanes]uint32 }

// Add lists one more quaternion.
func (ts *Turns) Add(from, to int) {
	if ts.count%Lanes == 0 {
		ts.blocks = append(ts.blocks, turnBlock{})
	}
	last := &ts.blocks[len(ts.blocks)-1]
	for lane := ts.count % Lanes; lane < Lanes; lane++ {
		last.from[lane], last.to[lane] = uint32(from), uint32(to)
	}
	ts.count, ts.reads, ts.width = ts.count+1, max(ts.reads, from+4), max(ts.width, to+4)
}

// Slerp turns each listed unit quaternion a fraction t of the shorter way from a to b,
// to within 2e-6. It may work in place, if the positions are the same too.
//
// It needs no trigonometry. For an arc θ and h = cos(θ/2), the weight sin(tθ)/sin θ is
// sin(2t·θ/2)/sin(θ/2) over 2h, and that is a power series in h - 1 whose coefficients
// depend on t alone (Eberly, "A Fast and Accurate Algorithm for Computing SLERP", 2011).
// Halving the arc lets six terms serve the widest one.
func Slerp(dst, a, b []float32, turns *Turns, t float32) {
	_, _, _ = dst[:turns.width:len(dst)], a[:turns.reads:len(a)], b[:turns.reads:len(b)]
	var weights [2]series
	weights[0].set(2 - 2*t)
	weights[1].set(2 * t)
	if !frameAccelerated {
		slerpGo(dst, a, b, turns, &weights)
		return
	}
	for i := 0; i < len(turns.blocks); i += chunk {
		slerpChunk(&dst[0], &a[0], &b[0], turns.blocks[i:min(i+chunk, len(turns.blocks))], &weights)
	}
}

//go:noinline
func slerpChunk(dst, a, b *float32, turns []turnBlock, weights *[2]series) {
	slerpAsm(dst, a, b, &turns[0], weights, len(turns))
}

// A series has the coefficients of sin(tφ)/sin φ in cos φ - 1.
type series [6]float32

func (s *series) set(t float32) {
	tt := t * t
	s[0] = t
	s[1] = s[0] * ((tt - 1) * (1.0 / 3))
	s[2] = s[1] * ((tt - 4) * (1.0 / 10))
	s[3] = s[2] * ((tt - 9) * (1.0 / 21))
	s[4] = s[3] * ((tt - 16) * (1.0 / 36))
	s[5] = s[4] * ((tt - 25) * (1.0 / 55))
}

func (s *series) at(x float32) float32 {
	xx := x * x
	return s[0] + x*s[1] + xx*(s[2]+x*s[3]+xx*(s[4]+x*s[5]))
}

func slerpGo(dst, a, b []float32, turns *Turns, weights *[2]series) {
	for i := range uint(turns.count) {
		block := &turns.blocks[i/Lanes]
		from, to := block.from[i%Lanes], block.to[i%Lanes]
		p, q, r := (*[4]float32)(a[from:]), (*[4]float32)(b[from:]), (*[4]float32)(dst[to:])
		cos := (p[0]*q[0] + p[1]*q[1]) + (p[2]*q[2] + p[3]*q[3])
		twice := float32(math.Sqrt(float64(2 + 2*abs(cos)))) // 2h
		u, v := weights[0].at(twice/2-1)/twice, weights[1].at(twice/2-1)/twice
		if cos < 0 {
			v = -v
		}
		r[0], r[1], r[2], r[3] = u*p[0]+v*q[0], u*p[1]+v*q[1], u*p[2]+v*q[2], u*p[3]+v*q[3]
	}
}
