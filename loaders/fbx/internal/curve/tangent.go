package curve

import "math"

// setTangents works out both tangents of every key. A key's data holds its own
// outgoing slope, the next key's incoming one, and their two weights; but only
// slopes that the user set are stored, and the others follow from the neighbours.
func setTangents(keys []key) {
	for i := range keys {
		k := &keys[i]
		before, after := &keys[max(i-1, 0)], &keys[min(i+1, len(keys)-1)]
		k.in = tangent{float64(before.data[1]), before.weight(weightedNextIn, 16)}
		k.out = tangent{float64(k.data[0]), k.weight(weightedOut, 0)}
		switch {
		case k.flags&cubic == 0 || k.flags&tangentUser != 0:
			if before.flags&tangentTCB != 0 {
				k.in.slope = secant(before, k) // what lies in its place is the continuity
			}
		case k.flags&tangentTCB != 0:
			k.in.slope, k.out.slope = kochanekBartels(before, k, after)
		default:
			k.in.slope = automatic(before, k, after)
			k.out.slope = k.in.slope
		}
	}
}

// weight unpacks one of two 16-bit fractions that are stored in the bits of a float.
func (k *key) weight(flag int64, shift int) float64 {
	if k.flags&flag == 0 {
		return 1.0 / 3
	}
	return min(float64(uint16(math.Float32bits(k.data[2])>>shift))/9999, 1)
}

func secant(a, b *key) float64 {
	if a.time == b.time {
		return 0
	}
	return (b.value - a.value) / (b.time - a.time)
}

// kochanekBartels returns the slopes of a key with tension, continuity and bias.
func kochanekBartels(before, k, after *key) (in, out float64) {
	left, right := k.value-before.value, after.value-k.value
	span := after.time - before.time
	if span == 0 {
		return 0, 0
	}
	tension, continuity, bias := float64(k.data[0]), float64(k.data[1]), float64(k.data[2])
	slope := func(c float64) float64 {
		return (1 - tension) * (float64((1+bias)*(1+c)*left) + float64((1-bias)*(1-c)*right)) / span
	}
	return slope(-continuity), slope(continuity)
}

// automatic returns the slope of a smooth curve through k, clamped as its flags ask.
func automatic(before, k, after *key) float64 {
	left, right, slope := secant(before, k), secant(k, after), secant(before, after)
	inner := before.time < k.time && k.time < after.time
	if inner && k.flags&timeIndependent == 0 {
		slope = Lerp(slope, Lerp(left, right, (k.time-before.time)/(after.time-before.time)), 0.5)
	}
	switch {
	case k.flags&clampFlat != 0 && inner && (left == 0 || right == 0):
		return 0
	case k.flags&clampProgressive == 0:
		return slope
	case left*right <= 0 || k.in.weight*k.out.weight == 0:
		return 0
	}
	// Neither handle may pass the value of its neighbour.
	return math.Copysign(min(math.Abs(slope), math.Abs(left)/k.in.weight, math.Abs(right)/k.out.weight), slope)
}
