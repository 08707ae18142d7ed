package meshopt

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/quarry/quarry/internal/raw"
)

// unfilter turns filtered elements into plain ones, in place. Sums of products
// are taken in integers, so that every machine gets the same bits.
func unfilter(data []byte, stride int, filter string) error {
	switch {
	case filter == "NONE":
	case filter == "OCTAHEDRAL" && stride == 4:
		octahedral(raw.Slice[[4]int8](data), math.MaxInt8)
	case filter == "OCTAHEDRAL" && stride == 8:
		octahedral(raw.Slice[[4]int16](data), math.MaxInt16)
	case filter == "QUATERNION" && stride == 8:
		quaternion(raw.Slice[[4]int16](data))
	case filter == "EXPONENTIAL":
		exponential(raw.Slice[uint32](data))
	case filter == "COLOR" && stride == 4:
		color[uint8, int8](raw.Slice[[4]uint8](data))
	case filter == "COLOR" && stride == 8:
		color[uint16, int16](raw.Slice[[4]uint16](data))
	default:
		return fmt.Errorf("there is no filter %q for a stride of %d", filter, stride)
	}
	return nil
}

// octahedral unfolds (x, y, one, w) to a unit vector of the given length, and keeps w.
func octahedral[T int8 | int16](elements [][4]T, unit float64) {
	for i := range elements {
		e := &elements[i]
		v := [3]int64{int64(e[0]), int64(e[1])}
		v[2] = int64(e[2]) - max(v[0], -v[0]) - max(v[1], -v[1])
		for axis, x := range v[:2] {
			if fold := min(v[2], 0); x < 0 {
				v[axis] -= fold
			} else {
				v[axis] += fold
			}
		}
		scale := unit / math.Sqrt(float64(max(v[0]*v[0]+v[1]*v[1]+v[2]*v[2], 1)))
		for axis, x := range v {
			e[axis] = T(math.Round(float64(x) * scale))
		}
	}
}

// quaternion restores the largest component from the three others, which are stored times √2.
func quaternion(elements [][4]int16) {
	for i, e := range elements {
		one, largest := max(int64(e[3]|3), 3), int(e[3]&3)
		scale := math.MaxInt16 / (float64(one) * math.Sqrt2)
		put := func(at int, x float64) {
			elements[i][at%4] = int16(min(max(math.Round(x*scale), -math.MaxInt16), math.MaxInt16))
		}
		remainder := 2 * one * one
		for n, x := range e[:3] {
			remainder -= int64(x) * int64(x)
			put(largest+1+n, float64(x))
		}
		put(largest, math.Sqrt(float64(max(remainder, 0))))
	}
}

// exponential turns an 8-bit exponent and a 24-bit mantissa, both signed, into a float32.
func exponential(words []uint32) {
	for i, w := range words {
		words[i] = math.Float32bits(float32(math.Ldexp(float64(int32(w<<8)>>8), int(int32(w)>>24))))
	}
}

// color turns YCoCg into RGB. The highest set bit of alpha marks the precision of all four.
func color[U uint8 | uint16, S int8 | int16](elements [][4]U) {
	full := int64(^U(0))
	for i, e := range elements {
		one := int64(1)<<max(bits.Len16(uint16(e[3])), 1) - 1
		y, co, cg, alpha := int64(e[0]), int64(S(e[1])), int64(S(e[2])), int64(e[3])&(one>>1)
		for n, x := range [4]int64{y + co - cg, y + cg, y - co - cg, alpha<<1 | alpha&1} {
			elements[i][n] = U((min(max(x, 0), one)*full + one/2) / one)
		}
	}
}
