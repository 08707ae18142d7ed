package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

// The layouts of a cluster and a placement, in bytes.
const (
	clusterN       = 0
	clusterPixel   = 8
	clusterOffsets = clusterPixel + 16
	clusterMean    = clusterOffsets + 16*vecSize
	clusterScatter = clusterMean + vecSize
	clusterAxis    = clusterScatter + 4*vecSize
	clusterSpread  = clusterAxis + vecSize
	clusterExtent  = clusterSpread + 4

	placedMean    = 0
	placedSquares = 4
	placedMoment  = 8
	placedErr     = placedMoment + vecSize
)

// eachOffset loops over the pixels of cluster c, step at a time, with the number and the offset of the first.
func eachOffset(name string, c reg.Register, step int, body func(i reg.Register, offset Mem)) {
	i, offset := GP64(), GP64()
	XORQ(i, i)
	LEAQ(At(c, clusterOffsets), offset)
	Label(name)
	body(i, At(offset, 0))
	ADDQ(Imm(uint64(step*vecSize)), offset)
	ADDQ(Imm(uint64(step)), i)
	CMPQ(i, At(c, clusterN))
	JLT(LabelRef(name))
}

func load() {
	TEXT("loadAsm", NOSPLIT, "func(c, pixels *byte, mask uint64)")
	c, pixels, mask := Argument("c"), Argument("pixels"), Argument("mask")
	n, group := GP64(), GP64()
	POPCNTQ(mask, n)
	MOVQ(n, At(c, clusterN))

	Comment("Pad the offsets with zeros to a multiple of four.")
	sum := zero()
	LEAQ(At(n, -1), group)
	ANDQ(Imm(12), group)
	SHLQ(Imm(4), group)
	for i := range 4 {
		VMOVUPS(sum, Mem{Base: c, Index: group, Scale: 1, Disp: clusterOffsets + i*vecSize})
	}
	eachOffset("gather", c, 1, func(i reg.Register, offset Mem) {
		pixel := GP64()
		TZCNTQ(mask, pixel)
		BLSRQ(mask, mask)
		MOVB(pixel.As8(), Mem{Base: c, Index: i, Scale: 1, Disp: clusterPixel})
		ADDQ(pixel, pixel)
		p := X(VMOVUPS, Mem{Base: pixels, Index: pixel, Scale: vecSize / 2})
		VMOVUPS(p, offset)
		VADDPS(p, sum, sum)
	})
	mean := X(VDIVPS, spread(X(VCVTSI2SSQ, n, sum), 0), sum)
	VMOVUPS(mean, At(c, clusterMean))

	rows := [4]Vector{zero(), zero(), zero(), zero()}
	eachOffset("scatter", c, 1, func(_ reg.Register, offset Mem) {
		p := X(VSUBPS, mean, X(VMOVUPS, offset))
		VMOVUPS(p, offset)
		for channel, row := range rows {
			VADDPS(X(VMULPS, p, spread(p, channel)), row, row)
		}
	})
	for channel, row := range rows {
		VMOVUPS(row, At(c, clusterScatter+channel*vecSize))
	}
	axis, along := principalOf(At(c, clusterScatter))
	VMOVUPS(axis, At(c, clusterAxis))
	VMOVSS(along, At(c, clusterSpread))

	fine, least, most := X(VMULPS, number("sixtyFour", 64), axis), zero(), zero()
	eachOffset("extent", c, 4, func(_ reg.Register, offsets Mem) {
		at := X(VCVTTPS2DQ, dots(offsets, fine))
		VPMINSD(at, least, least)
		VPMAXSD(at, most, most)
	})
	step := X(VMULPS, number("sixtyFourth", 1.0/64), axis)
	for i, end := range [2]Vector{least, most} {
		further := [2]func(...Op){VPMINSD, VPMAXSD}[i]
		further(X(VPSHUFD, Imm(0b10110001), end), end, end)
		further(X(VPSHUFD, Imm(0b01001110), end), end, end)
		VMOVUPS(X(VADDPS, X(VMULPS, X(VCVTDQ2PS, end), step), mean), At(c, clusterExtent+i*vecSize))
	}
	RET()
}

func principal() {
	TEXT("principalAsm", NOSPLIT, "func(s, axis *byte) (spread float32)")
	axis, along := principalOf(At(Argument("s"), 0))
	VMOVUPS(axis, At(Argument("axis"), 0))
	VMOVSS(along, Address(Return("spread")))
	RET()
}

// principalOf returns the principal axis of a scatter, and the spread along it.
func principalOf(scatter Mem) (axis, along Vector) {
	const less = 0x11
	Comment("Start from the row of the channel that varies most.")
	axis = X(VMOVUPS, scatter)
	most := spread(axis, 0)
	for c := 1; c < 4; c++ {
		row := X(VMOVUPS, scatter.Offset(c*vecSize))
		variance := spread(row, c)
		VBLENDVPS(X(VCMPPS, Imm(less), variance, most), row, axis, axis)
		VMAXPS(variance, most, most)
	}
	flat := X(VCMPPS, Imm(less), number("leastVariance", 0.01), most)
	inverse := func(v Vector) Vector { return X(VDIVPS, v, X(VMOVUPS, number("one", 1))) }
	before := dots(scatter, X(VMULPS, inverse(X(VMULPS, most, most)), axis))
	axis = dots(scatter, before)
	length := dot(axis, axis)
	VORPS(X(VCMPPS, Imm(less), number("leastLength", 1e-12), length), flat, flat)
	along = X(VDIVPS, dot(before, before), dot(axis, before))
	return X(VANDNPS, X(VMULPS, inverse(X(VSQRTPS, length)), axis), flat), X(VANDNPS, along, flat)
}

func place() {
	TEXT("placeAsm", NOSPLIT, "func(placed, c, picks, l, table *byte)")
	placed, c, picks, l, table := Argument("placed"), Argument("c"), Argument("picks"), Argument("l"), Argument("table")
	from := X(VMOVUPS, At(l, 0))
	direction, toMean := X(VSUBPS, from, X(VMOVUPS, At(l, vecSize))), X(VSUBPS, from, X(VMOVUPS, At(c, clusterMean)))
	length := dot(direction, direction)
	scaled := X(VMULPS, direction, X(VDIVPS, X(VADDPS, number("leastSquare", 1.0/1024), length), X(VMOVUPS, number("stops", 128))))
	start, places := dot(toMean, scaled), AllocLocal(16*4)
	eachOffset("project", c, 4, func(i reg.Register, offsets Mem) {
		at := X(VMAXPS, number("zero", 0), X(VADDPS, start, dots(offsets, scaled)))
		VMOVDQU(X(VCVTTPS2DQ, X(VMINPS, number("lastStop", 127), at)), places.Idx(i, 4))
	})

	sum, squares, moment := zero(), zero(), zero()
	eachOffset("pick", c, 1, func(i reg.Register, offset Mem) {
		const stopSize, stopIndex = 8, 4
		stop := Mem{Base: table, Index: R(MOVL, places.Idx(i, 4)).As64(), Scale: stopSize}
		pixel := R(MOVBLZX, Mem{Base: c, Index: i, Scale: 1, Disp: clusterPixel})
		MOVB(R(MOVBLZX, stop.Offset(stopIndex)).As8(), Mem{Base: picks, Index: pixel.As64(), Scale: 1})
		weight := X(VBROADCASTSS, stop)
		VADDPS(weight, sum, sum)
		VADDPS(X(VMULPS, weight, weight), squares, squares)
		VADDPS(X(VMULPS, offset, weight), moment, moment)
	})
	n := spread(X(VCVTSI2SSQ, At(c, clusterN), length), 0)
	mean := X(VDIVPS, n, sum)
	VSUBPS(X(VMULPS, sum, mean), squares, squares)
	shift := X(VSUBPS, X(VMULPS, direction, mean), toMean)

	err := X(VMOVSS, At(c, clusterScatter))
	for channel := 1; channel < 4; channel++ {
		VADDSS(At(c, clusterScatter+channel*(vecSize+4)), err, err)
	}
	followed := dot(direction, moment)
	VSUBSS(X(VADDSS, followed, followed), err, err)
	VADDSS(X(VMULSS, length, squares), err, err)
	VADDSS(X(VMULSS, n, dot(shift, shift)), err, err)
	VMOVSS(mean, At(placed, placedMean))
	VMOVSS(squares, At(placed, placedSquares))
	VMOVUPS(moment, At(placed, placedMoment))
	VMOVSS(err, At(placed, placedErr))
	RET()
}
