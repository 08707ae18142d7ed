// Package curve evaluates FBX animation curves, and bakes what they drive into
// keys that are interpolated linearly. Results are the same on every machine.
package curve

import (
	"math"
	"sort"

	"github.com/quarry/quarry/loaders/fbx/internal/tree"
)

// A Curve is one number over time, in seconds. It holds its first and last values outside its keys.
type Curve struct {
	keys []key
	flat bool
}

// A key also describes the span that follows it.
type key struct {
	time, value float64
	flags       int64
	data        [4]float32 // as stored; its meaning depends on the flags
	in, out     tangent
}

type tangent struct {
	slope  float64 // per second
	weight float64 // the handle's length, as a share of its span's duration
}

// The flags of a key.
const (
	constant         = 0x2
	cubic            = 0x8
	constantNext     = 0x100 // with constant: the span has the value of its end
	tangentTCB       = 0x200
	tangentUser      = 0x400
	clampFlat        = 0x1000
	timeIndependent  = 0x2000
	clampProgressive = 0x4000
	weightedOut      = 0x1000000
	weightedNextIn   = 0x2000000
)

// A Format is how a file stores its curves.
type Format struct {
	TicksPerSecond float64
	bitPatterns    bool // tangent data is printed as the integers that share its bits
}

// FormatOf returns the format of a file's curves.
func FormatOf(file *tree.File) Format {
	f := Format{TicksPerSecond: 46186158000, bitPatterns: file.ASCII && file.Version >= 7200}
	const classicTicks = 127
	if stated := file.Child("FBXHeaderExtension").Child("OtherFlags").Child("TCDefinition"); stated != nil && stated.Int(0) != classicTicks {
		f.TicksPerSecond = 141120000
	}
	return f
}

// Read returns the curve of an AnimationCurve record, or nil if it has no keys.
func (f Format) Read(n *tree.Node) (*Curve, error) {
	times, values := n.Child("KeyTime").Ints(), n.Child("KeyValueFloat").Floats()
	if len(times) != len(values) {
		return nil, n.Errorf("%d times for %d values", len(times), len(values))
	}
	if len(times) == 0 {
		return nil, nil
	}
	c := &Curve{keys: make([]key, len(times)), flat: true}
	for i := range c.keys {
		if i > 0 && times[i] < times[i-1] {
			return nil, n.Errorf("key %d comes before key %d", i, i-1)
		}
		if !(math.Abs(values[i]) <= math.MaxFloat32) {
			return nil, n.Errorf("key %d has the value %g", i, values[i])
		}
		c.keys[i] = key{time: float64(times[i]) / f.TicksPerSecond, value: float64(float32(values[i]))}
	}
	if err := f.readAttributes(n, c.keys); err != nil {
		return nil, err
	}
	setTangents(c.keys)
	for i, k := range c.keys[1:] {
		before := &c.keys[i]
		c.flat = c.flat && k.value == before.value && (before.flags&cubic == 0 || (before.out.slope == 0 && k.in.slope == 0))
	}
	return c, nil
}

// readAttributes spreads the run-length coded flags and tangent data over the keys.
// Keys beyond the last run are linear.
func (f Format) readAttributes(n *tree.Node, keys []key) error {
	runs, flags, stored := n.Child("KeyAttrRefCount").Ints(), n.Child("KeyAttrFlags").Ints(), n.Child("KeyAttrDataFloat")
	if len(flags) < len(runs) {
		return n.Errorf("%d key flags for %d runs of keys", len(flags), len(runs))
	}
	numbers, bits := stored.Floats(), f.bitPatterns && stored.Integral()
	for i, run := range runs {
		var data [4]float32
		for j, x := range numbers[min(4*i, len(numbers)):min(4*i+4, len(numbers))] {
			if data[j] = float32(x); bits {
				data[j] = math.Float32frombits(uint32(stored.Ints()[4*i+j]))
			}
		}
		for ; run > 0 && len(keys) > 0; run, keys = run-1, keys[1:] {
			keys[0].flags, keys[0].data = flags[i], data
		}
	}
	return nil
}

// Range returns the times of the first and the last key.
func (c *Curve) Range() (first, last float64) { return c.keys[0].time, c.keys[len(c.keys)-1].time }

// Flat reports whether c has one value throughout.
func (c *Curve) Flat() bool { return c.flat }

// AppendTimes appends the times of the keys, unless c is flat.
func (c *Curve) AppendTimes(times []float64) []float64 {
	if c.flat {
		return times
	}
	for i := range c.keys {
		k := &c.keys[i]
		if times = append(times, k.time); k.flags&(constant|constantNext) == constant|constantNext {
			const moment = 1e-4 // such a key has its own value only at its very time
			times = append(times, k.time+moment)
		}
	}
	return times
}

// An Instant is a time, and the side from which it is approached, which matters at a step.
type Instant struct {
	Time   float64
	Before bool
}

// At returns the value at an instant.
func (c *Curve) At(t Instant) float64 {
	if c.flat {
		return c.keys[0].value
	}
	next := sort.Search(len(c.keys), func(i int) bool { return c.keys[i].time > t.Time || (t.Before && c.keys[i].time == t.Time) })
	if next == 0 || next == len(c.keys) {
		return c.keys[max(next-1, 0)].value
	}
	a, b := &c.keys[next-1], &c.keys[next]
	span := b.time - a.time
	s := (t.Time - a.time) / span
	switch {
	case s == 0 || a.flags&(constant|constantNext) == constant:
		return a.value
	case a.flags&constant != 0 || s == 1:
		return b.value
	case a.flags&cubic == 0:
		return Lerp(a.value, b.value, s)
	}
	if a.flags&(weightedOut|weightedNextIn) != 0 {
		s = solveBezier(a.out.weight, 1-b.in.weight, s)
	}
	return bezier(a.value, a.value+float64(a.out.slope*a.out.weight*span), b.value-float64(b.in.slope*b.in.weight*span), b.value, s)
}

// Lerp goes from a to b as s goes from 0 to 1.
func Lerp(a, b, s float64) float64 { return a + float64((b-a)*s) }

func bezier(a, b, c, d, s float64) float64 {
	a, b, c = Lerp(a, b, s), Lerp(b, c, s), Lerp(c, d, s)
	return Lerp(Lerp(a, b, s), Lerp(b, c, s), s)
}

// solveBezier returns, by bisection, where the Bézier curve 0, b, c, 1 reaches x.
func solveBezier(b, c, x float64) float64 {
	s := 0.0
	for step := 0.5; step > 1e-10; step = float64(step / 2) {
		if bezier(0, b, c, 1, s+step) <= x {
			s += step
		}
	}
	return s
}

// Extrapolates reports whether a curve's record asks for more than holding its ends, which a Curve does not do.
func Extrapolates(n *tree.Node) bool {
	for _, side := range [...]string{"Pre-Extrapolation", "Post-Extrapolation"} {
		if mode := n.Child(side).Child("Type").Value(0); mode != nil && mode != "C" && mode != int64('C') {
			return true
		}
	}
	return false
}
