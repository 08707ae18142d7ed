package curve

import (
	"math"
	"slices"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A Signal is a vector that curves drive.
type Signal struct {
	// Times lists the keys of those curves, in any order. Bake reorders it.
	Times []float64
	// At returns a new slice, always of one length.
	At func(Instant) []float32
	// Work is what a call of At costs, in the units of a Meter.
	Work int64
	// Tolerance is how far a baked number may be from the true one, between keys.
	Tolerance float32
	// Rotation marks a quaternion, which is interpolated along the shorter arc.
	Rotation bool
}

// A Meter is told what baking costs, and ends it by returning an error.
type Meter interface {
	Store(bytes int64) error // of keys
	Work(bytes int64) error
}

// Keys is a baked signal. Two keys at one time make a step.
type Keys struct{ Times, Values []float32 }

const (
	// Keys closer than this were sampled frame by frame. What their curves do in
	// between, such as Euler angles unwinding, is nothing that the artist saw.
	sampledSpan = 1.0 / 20

	shortestSpan = 1.0 / 240
	maxHalvings  = 12
)

// probes are where a span is compared with a straight line. They are uneven, so
// that no whole number of turns can hide between them.
var probes = [...]float64{0.5, 0.191, 0.854}

// Bake returns keys from start to stop, with times counted from start. The
// source's keys are kept, more are added where straight lines would stray, and
// those within a still stretch are dropped.
func (s *Signal) Bake(start, stop float64, meter Meter) (Keys, error) {
	times := append(slices.DeleteFunc(s.Times, func(t float64) bool { return t <= start || t >= stop }), start, stop)
	slices.Sort(times)
	times = slices.Compact(times)
	b := baker{Signal: s, meter: meter, start: start}
	if b.charge(2 * len(times)); b.err != nil {
		return Keys{}, b.err
	}
	b.add(start, s.At(Instant{Time: start}))
	for i, t := range times[1:] {
		arrival := s.At(Instant{Time: t, Before: true})
		if t-times[i] > sampledSpan {
			b.refine(times[i], t, arrival, maxHalvings)
		}
		b.add(t, arrival)
		if departure := s.At(Instant{Time: t}); !slices.Equal(b.align(departure), arrival) {
			b.add(t, departure)
		}
		if b.err != nil {
			return Keys{}, b.err
		}
	}
	if len(b.keys.Times) == 2 && b.still {
		return Keys{b.keys.Times[:1], b.last}, nil
	}
	return b.keys, nil
}

type baker struct {
	*Signal
	meter Meter
	err   error // the meter's
	start float64
	keys  Keys
	last  []float32
	still bool // the last two keys have one value
}

// charge pays for some calls of At.
func (b *baker) charge(calls int) {
	const callWork = 48
	if b.err == nil {
		b.err = b.meter.Work(int64(min(float64(calls)*float64(callWork+b.Work), 1<<52)))
	}
}

func (b *baker) add(t float64, value []float32) {
	time, same := float32(t-b.start), slices.Equal(b.align(value), b.last)
	if same && b.still {
		b.keys.Times[len(b.keys.Times)-1] = time
		return
	}
	b.keys.Times, b.keys.Values = append(b.keys.Times, time), append(b.keys.Values, value...)
	if b.last, b.still = value, same; b.err == nil {
		b.err = b.meter.Store(4 * int64(1+len(value)))
	}
}

// align negates a rotation, in place, if that brings it nearer to the last key.
func (b *baker) align(value []float32) []float32 {
	if b.Rotation && b.last != nil && quat(value).Dot(*quat(b.last)) < 0 {
		for i := range value {
			value[i] = -value[i]
		}
	}
	return value
}

func quat(value []float32) *simd.Quat { return raw.At[simd.Quat](raw.Bytes(value)) }

// refine adds the keys that are needed between the last one, at from, and the value end at to.
func (b *baker) refine(from, to float64, end []float32, halvings int) {
	if b.err != nil || halvings == 0 || to-from < 2*shortestSpan || b.straight(from, to, b.align(end)) {
		return
	}
	b.charge(1)
	middle := Lerp(from, to, 0.5)
	value := b.At(Instant{Time: middle})
	b.refine(from, middle, value, halvings-1)
	b.add(middle, value)
	b.refine(middle, to, end, halvings-1)
}

func (b *baker) straight(from, to float64, end []float32) bool {
	line := make([]float32, len(end))
	for _, s := range probes {
		b.charge(1)
		for i := range line {
			line[i] = float32(Lerp(float64(b.last[i]), float64(end[i]), s))
		}
		if b.Rotation {
			*quat(line) = quat(line).Normalize()
		}
		for i, x := range b.align(b.At(Instant{Time: Lerp(from, to, s)})) {
			const rounding = 1e-6
			if math.Abs(float64(x-line[i])) > max(float64(b.Tolerance), rounding*math.Abs(float64(x))) {
				return false
			}
		}
	}
	return true
}
