package bcn

import (
	"math"
	"math/bits"
)

// A shapeFinder estimates which partition suits a block, without fitting any. It flattens
// the colours onto the plane of their two principal axes, where the error of the best line
// through a subset has a closed form in five sums. In Go it holds those sums for every combination
// of the pixels of each row, so a subset takes four look-ups. The assembly sums eight subsets at once.
type shapeFinder struct {
	plane plane
	rows  [4][16]moments
	whole moments
	unit  float32 // the squared length of a step in the plane
}

// A plane holds u and then v for each of a block's pixels.
type plane [2][16]uint16

// moments are the sums of u, v, u², v² and u·v over some pixels. The coordinates run from
// 0 to 2048, so the sums can share words.
type moments struct {
	squares uint64 // u² and v², 32 bits each
	rest    uint64 // u and v, 16 bits each, and u·v
}

func (m moments) add(n moments) moments { return moments{m.squares + n.squares, m.rest + n.rest} }

func (m moments) sub(n moments) moments { return moments{m.squares - n.squares, m.rest - n.rest} }

// load takes the cluster of a whole block.
func (f *shapeFinder) load(c *cluster) {
	rest := c.scatter.across(c.axis, c.spread)
	second, _ := rest.principal()
	reach := sqrt(c.scatter.trace()) + 1 // no pixel is further from the mean
	axes := [2]vec{c.axis.times(1023 / reach), second.times(1023 / reach)}
	f.unit = mul(reach/1023, reach/1023)
	if accelerated {
		flattenAsm(&f.plane, &c.offsets, &axes)
		return
	}
	for i := range c.offsets {
		u, v := uint64(int(c.offsets[i].dot(axes[0])+1024)), uint64(int(c.offsets[i].dot(axes[1])+1024))
		m := moments{u*u | v*v<<32, u | v<<16 | u*v<<32}
		row, bit := &f.rows[i/4], 1<<(i%4)
		for without := range bit {
			row[(bit|without)&15] = row[without&15].add(m)
		}
	}
	f.whole = f.sum(wholeBlock)
}

func (f *shapeFinder) sum(mask uint16) moments {
	return f.rows[0][mask&15].add(f.rows[1][mask>>4&15]).add(f.rows[2][mask>>8&15]).add(f.rows[3][mask>>12])
}

// cost estimates the error of n pixels: their spread across their best line, and the
// share of their spread along it that the indices are too coarse to follow.
func (m moments) cost(n int64, coarseness float32) float32 {
	u, v := int64(uint16(m.rest)), int64(uint16(m.rest>>16))
	uu := float32(n*int64(uint32(m.squares)) - u*u)
	vv := float32(n*int64(m.squares>>32) - v*v)
	uv := float32(n*int64(m.rest>>32) - u*v)
	trace := uu + vv + 1
	return (mul(uu, vv+mul(coarseness, uu)) - mul(uv, uv) + mul(mul(coarseness, vv), vv+uu+uu)) / mul(trace, float32(n))
}

// coarseness gives, by the bits of an index, the share of a subset's spread along its line
// that typically remains as error.
var coarseness = [4]float32{2: 1.0 / 20, 3: 1.0 / 130}

// bestOfTwo returns the best of the first count shapes with two subsets, and its estimated error.
// The count is a multiple of 8.
func (f *shapeFinder) bestOfTwo(count, indexBits int) (shape int, err float32) {
	best, coarse := uint32(math.MaxUint32), coarseness[indexBits]
	if accelerated {
		return f.winner(bestOfTwoAsm(&f.plane, &members.whole, &members.ofTwo[0], count, coarse))
	}
	for i, s := range twoSubsets[:count] {
		m, n := f.sum(s.mask), int64(bits.OnesCount16(s.mask))
		best = min(best, rank(m.cost(n, coarse)+f.whole.sub(m).cost(16-n, coarse), i))
	}
	return f.winner(best)
}

// bestOfThree is bestOfTwo for three subsets.
func (f *shapeFinder) bestOfThree(count, indexBits int) (shape int, err float32) {
	best, coarse := uint32(math.MaxUint32), coarseness[indexBits]
	if accelerated {
		return f.winner(bestOfThreeAsm(&f.plane, &members.whole, &members.ofThree[0][0], count, coarse))
	}
	for i, s := range threeSubsets[:count] {
		m1, n1 := f.sum(s[0].mask), int64(bits.OnesCount16(s[0].mask))
		m2, n2 := f.sum(s[1].mask), int64(bits.OnesCount16(s[1].mask))
		best = min(best, rank(m1.cost(n1, coarse)+m2.cost(n2, coarse)+f.whole.sub(m1).sub(m2).cost(16-n1-n2, coarse), i))
	}
	return f.winner(best)
}

// rank packs a shape under its cost, whose bits sort as the cost does.
func rank(cost float32, shape int) uint32 { return math.Float32bits(cost)&0x7fffffc0 | uint32(shape) }

func (f *shapeFinder) winner(rank uint32) (shape int, err float32) {
	return int(rank & 63), mul(math.Float32frombits(rank&^63), f.unit)
}

// A membership gives the assembly one subset of each of eight shapes.
type membership struct {
	pairs  [8][8][2]uint16 // by pair of pixels and by shape: all ones for a member
	counts [8]uint32
}

func (m *membership) set(shape int, mask uint16) {
	for i := range 16 {
		m.pairs[i/2][shape%8][i%2] = -(mask >> i & 1)
	}
	m.counts[shape%8] = uint32(bits.OnesCount16(mask))
}

var members = func() (m struct {
	whole   membership
	ofTwo   [8]membership
	ofThree [8][2]membership
}) {
	for shape := range 64 {
		m.whole.set(shape, wholeBlock)
		m.ofTwo[shape/8].set(shape, twoSubsets[shape].mask)
		for i, s := range threeSubsets[shape] {
			m.ofThree[shape/8][i].set(shape, s.mask)
		}
	}
	return m
}()
