package bcn

import (
	"math"
	"math/bits"
)

// lanes holds red, green and blue in one word, 22 bits apart, so that one instruction works
// on all three. A lane has room for the sum of a block's products of two channels.
type lanes int64

func toLanes(r, g, b int) lanes { return lanes(r) + lanes(g)<<22 + lanes(b)<<44 }

// split returns the lanes, none of which may be negative.
func (l lanes) split() (r, g, b int) {
	return int(l & (1<<22 - 1)), int(l >> 22 & (1<<22 - 1)), int(uint64(l) >> 44)
}

// A direction has at most 512 in each channel.
type direction struct{ r, g, b int }

func (d direction) dot(c *[3]int) int { return d.r*c[0] + d.g*c[1] + d.b*c[2] }

// reversed returns the lanes whose product with a pixel has their dot product in its top lane,
// give or take less than half a unit from the lanes below.
func (d direction) reversed() lanes { return toLanes(d.b, d.g, d.r) }

const halfUnit = 1 << 43

// A colorBlock is the pixels to be encoded.
type colorBlock struct {
	src    *byteBlock
	pixels [16]lanes // which the assembly does without
	sum    lanes
}

// colorSums are the sums over a block of its channels and their products.
type colorSums struct {
	rr, rg, rb, gg, gb, bb uint32
	r, b                   uint16
	g                      uint32
}

// A ramp places each pixel on one of the steps 0 to 3 from the first endpoint to the second.
type ramp struct {
	steps    uint32 // 2 bits for each pixel
	weighted lanes  // the sum of the pixels, each times its step
}

// colorEnds are two endpoints, each channel widened to 8 bits.
type colorEnds [2][3]int

// encodeColors writes an opaque colour block. It sorts the pixels into steps along their
// principal axis, and then alternates between the best endpoints for the steps and the best
// steps for the endpoints.
func encodeColors(dst []byte, src *byteBlock) {
	block := colorBlock{src: src}
	axis := block.load()
	least, most := block.extent(axis)
	r := block.sort(axis, least, most)
	var ends colorEnds
	for range 2 {
		block.solve(&ends, r)
		a, b := &ends[0], &ends[1]
		axis = direction{b[0] - a[0], b[1] - a[1], b[2] - a[2]}
		before := r.steps
		r = block.sort(axis, axis.dot(a), axis.dot(b))
		if r.steps == before {
			break
		}
	}
	first, second, steps := to565(&ends[0]), to565(&ends[1]), r.steps
	if first < second {
		first, second, steps = second, first, ^steps
	}
	// Steps 0, 1, 2 and 3 are indices 0, 2, 3 and 1.
	high := steps >> 1 & 0x55555555
	putColors(dst, first, second, high|(high^steps&0x55555555)<<1)
}

func to565(c *[3]int) uint16 { return uint16(c[0]>>3<<11 | c[1]>>2<<5 | c[2]>>3) }

func putColors(dst []byte, first, second uint16, picks uint32) {
	le.PutUint64(dst, uint64(first)|uint64(second)<<16|uint64(picks)<<32)
}

// sums takes in the pixels.
func (k *colorBlock) sums(s *colorSums) {
	src := k.src
	if accelerated {
		colorSumsAsm(s, src)
		return
	}
	var sum, timesR, timesG lanes
	bb := 0
	for i := range k.pixels {
		r, g, b := int(src[4*i]), int(src[4*i+1]), int(src[4*i+2])
		p := toLanes(r, g, b)
		k.pixels[i] = p
		sum += p
		timesR += p * lanes(r)
		timesG += p * lanes(g)
		bb += b * b
	}
	r, g, b := sum.split()
	rr, rg, rb := timesR.split()
	_, gg, gb := timesG.split()
	s.rr, s.rg, s.rb, s.gg, s.gb, s.bb = uint32(rr), uint32(rg), uint32(rb), uint32(gg), uint32(gb), uint32(bb)
	s.r, s.g, s.b = uint16(r), uint32(g), uint16(b)
}

// load takes in the pixels and returns their principal axis.
func (k *colorBlock) load() direction {
	var s colorSums
	k.sums(&s)
	r, g, b := int(s.r), int(s.g), int(s.b)
	k.sum = toLanes(r, g, b)
	rr, rg, rb := 16*int(s.rr)-r*r, 16*int(s.rg)-r*g, 16*int(s.rb)-r*b
	gg, gb, bb := 16*int(s.gg)-g*g, 16*int(s.gb)-g*b, 16*int(s.bb)-b*b

	// One round of power iteration, from the covariances of the channel that varies most.
	x, y, z := int64(rg), int64(gg), int64(gb)
	if rr > gg {
		x, y, z = int64(rr), int64(rg), int64(rb)
	}
	if bb > max(rr, gg) {
		x, y, z = int64(rb), int64(gb), int64(bb)
	}
	x, y, z = x*int64(rr)+y*int64(rg)+z*int64(rb), x*int64(rg)+y*int64(gg)+z*int64(gb), x*int64(rb)+y*int64(gb)+z*int64(bb)
	shift := uint(max(bits.Len64(uint64(max(x, -x)|max(y, -y)|max(z, -z)))-9, 0)) & 63
	return direction{int(x >> shift), int(y >> shift), int(z >> shift)}
}

func (k *colorBlock) extent(axis direction) (least, most int) {
	if accelerated {
		least, most := colorExtentAsm(k.src, int16(axis.r), int16(axis.g), int16(axis.b))
		return int(least), int(most)
	}
	reversed, low, high := axis.reversed(), lanes(math.MaxInt64), lanes(math.MinInt64)
	for i := 0; i < 16; i += 2 {
		a, b := k.pixels[i]*reversed, k.pixels[i+1]*reversed
		low, high = min(low, a, b), max(high, a, b)
	}
	return int((low + halfUnit) >> 44), int((high + halfUnit) >> 44)
}

// sort gives each pixel the nearest step, where 0 and 3 lie at from and to along axis.
func (k *colorBlock) sort(axis direction, from, to int) ramp {
	sixth := (to - from) / 6
	if sixth == 0 {
		return ramp{}
	}
	first, second, third := int32(from+sixth), int32(from+to)>>1, int32(to-sixth-1)
	if accelerated {
		steps, redBlue, green := colorSortAsm(k.src, int16(axis.r), int16(axis.g), int16(axis.b), first, second, third)
		return ramp{steps, toLanes(int(redBlue&0xffff), int(green), int(redBlue>>16))}
	}
	reversed, low, middle, high := axis.reversed(), lanes(first)<<44+halfUnit, lanes(second)<<44+halfUnit, lanes(third)<<44+halfUnit
	var steps, weighted lanes
	for i := 15; i >= 0; i-- {
		p := k.pixels[i]
		at := p * reversed
		minusStep := (low-at)>>63 + (middle-at)>>63 + (high-at)>>63
		steps = steps<<2 - minusStep
		weighted -= p * minusStep
	}
	return ramp{uint32(steps), weighted}
}

// solve finds the RGB565 endpoints that serve a ramp best. In each channel, nine times
// the squared error of endpoints a and b is a constant plus
//
//	aa·a² + 2·ab·a·b + bb·b² - 2·x·a - 2·y·b.
//
// It tries the values of a around the minimum, each with the b that makes up for its rounding.
func (k *colorBlock) solve(ends *colorEnds, r ramp) {
	ones, twos := bits.OnesCount32(r.steps&0x55555555), bits.OnesCount32(r.steps&0xaaaaaaaa)
	sum, bb := ones+2*twos, ones+4*twos+4*bits.OnesCount32(r.steps&(r.steps>>1)&0x55555555)
	ab := 3*sum - bb
	aa := 144 - 3*sum - ab
	det := aa*bb - ab*ab
	if det == 0 {
		k.solveFlat(ends)
		return
	}
	perDet, perBB := int64(1<<30/uint32(det)), int64(1<<30/uint32(bb))
	var xs, ys [3]int
	xs[0], xs[1], xs[2] = (9*k.sum - 3*r.weighted).split()
	ys[0], ys[1], ys[2] = (3 * r.weighted).split()
	for c, grid := range grids565 {
		x, y := xs[c], ys[c]
		around := &grid.around[clampByte(int(int64(bb*x-ab*y)*perDet>>30))]
		a0, a1 := int(around[0]), int(around[1])
		y0, y1 := y-ab*a0, y-ab*a1
		b0, b1 := grid.nearestTo(int(int64(y0)*perBB>>29)), grid.nearestTo(int(int64(y1)*perBB>>29))
		worse := (a1*(aa*a1-2*x) + b1*(bb*b1-2*y1) - a0*(aa*a0-2*x) - b0*(bb*b0-2*y0)) >> 31
		ends[0][c], ends[1][c] = a0+(a1-a0)&worse, b0+(b1-b0)&worse
	}
}

// solveFlat finds endpoints whose step 1 is closest to the mean colour.
func (k *colorBlock) solveFlat(ends *colorEnds) {
	var sums [3]int
	sums[0], sums[1], sums[2] = k.sum.split()
	for c, grid := range grids565 {
		mean, best := (sums[c]+8)/16, 1<<30
		for _, offset := range [...]int{0, -4, 4, -8, 8} {
			a := grid.nearestTo(2 * (mean + offset))
			b := grid.nearestTo(2 * (3*mean - 2*a))
			if miss := (2*a+b+1)/3 - mean; miss*miss < best {
				best, ends[0][c], ends[1][c] = miss*miss, a, b
			}
		}
	}
}

func encodeBC1(dst []byte, src *byteBlock) {
	const alphaTops = 0x80000000_80000000
	all := uint64(alphaTops)
	for i := 0; i < len(src); i += 16 {
		all &= le.Uint64(src[i:]) & le.Uint64(src[i+8:])
	}
	if all == alphaTops {
		encodeColors(dst, src)
	} else {
		encodeCutout(dst, src)
	}
}

// encodeCutout writes a BC1 block that has transparent pixels, and so only three colours.
func encodeCutout(dst []byte, src *byteBlock) {
	var (
		pixels points
		opaque uint16
	)
	for i := range pixels {
		pixels[i] = vec{r: float32(src[4*i]), g: float32(src[4*i+1]), b: float32(src[4*i+2])}
		opaque |= uint16(src[4*i+3]>>7) << i
	}
	if opaque == 0 {
		putColors(dst, 0, 0, 1<<32-1)
		return
	}
	var c cluster
	c.load(&pixels, opaque)
	var codes [2]uint16
	for e, end := range [2]vec{c.extent.a, c.extent.b} {
		codes[e] = to565(&[3]int{int(grids565[0].round(end.r)), int(grids565[1].round(end.g)), int(grids565[2].round(end.b))})
	}
	first, second := min(codes[0], codes[1]), max(codes[0], codes[1])
	a, b := byteVec(from565(first)), byteVec(from565(second))
	a.a, b.a = 0, 0
	var picks uint32
	for i, p := range pixels {
		pick, at, length := uint32(2), 4*p.sub(a).dot(b.sub(a)), b.sub(a).norm()
		switch {
		case opaque>>i&1 == 0:
			pick = 3
		case at <= length:
			pick = 0
		case at >= 3*length:
			pick = 1
		}
		picks |= pick << (2 * i)
	}
	putColors(dst, first, second, picks)
}
