package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

// The layout of the types that posing and skinning use, in bytes.
const (
	turnFrom   = 0
	turnTo     = 4 * lanes
	turnSize   = 8 * lanes
	terms      = 6
	seriesSize = 4 * terms

	affineRow  = 16
	affineSize = 3 * affineRow
	refSize    = 8
	hullJoint  = 3 * column
	hullSize   = hullJoint + 4
	boxMax     = 12
)

// writeFrame writes the kernels that come before and after the update: posing, skinning and clustering.
func writeFrame(path string) error {
	ConstraintExpr("!purego,!race")
	avx2Lerp()
	avx2Slerp()
	avx2Skin()
	avx2Enclose()
	avx2Cluster()
	if err := flag.Set("out", path); err != nil {
		return err
	}
	Generate()
	return nil
}

func avx2Lerp() {
	TEXT("lerpAsm", NOSPLIT, "func(dst, a, b *byte, t float32, blocks int)")
	dst, a, b, blocks, t := Argument("dst"), Argument("a"), Argument("b"), Argument("blocks"), YMM()
	fraction, _ := Param("t").Resolve()
	VBROADCASTSS(fraction.Addr, t)
	Label("block")
	from := load(Mem{Base: a})
	Comment("Not fused, so that it rounds as the Go that does the last few numbers.")
	VMOVUPS(Y(VADDPS, Y(VMULPS, Y(VSUBPS, from, load(Mem{Base: b})), t), from), Mem{Base: dst})
	endBlock(blocks, stride{dst, column}, stride{a, column}, stride{b, column})
}

// avx2Slerp keeps quaternions whole, two to a register, and only their dot products and
// weights as columns. So there is nothing to transpose.
func avx2Slerp() {
	one, two, half := ConstData("one", F32(1)), ConstData("two", F32(2)), ConstData("half", F32(0.5))
	signBit := ConstData("signBit", U32(1<<31))
	TEXT("slerpAsm", NOSPLIT, "func(dst, a, b, turns, weights *byte, blocks int)")
	dst, a, b := Argument("dst"), Argument("a"), Argument("b")
	turns, weights, blocks := Argument("turns"), Argument("weights"), Argument("blocks")
	position := func(list, lane int) reg.Register {
		r := GP64()
		MOVL(Mem{Base: turns, Disp: list + 4*lane}, r.As32())
		return r
	}
	at := func(base, position reg.Register) Mem { return Mem{Base: base, Index: position, Scale: 4} }
	Label("block")

	Comment("Load lanes i and i+4 side by side, and add up their products.")
	var p, q, sums [4]Vector
	for i := range p {
		low, high := position(turnFrom, i), position(turnFrom, i+4)
		p[i], q[i] = loadPair(at(a, low), at(a, high)), loadPair(at(b, low), at(b, high))
		if sums[i] = Y(VMULPS, p[i], q[i]); i%2 == 1 {
			VHADDPS(sums[i], sums[i-1], sums[i])
		}
	}
	cos := YMM()
	VHADDPS(sums[3], sums[1], cos)

	Comment("2h = sqrt(2 + 2|cos|), and x = h - 1.")
	sign, twice, x := Y(VANDPS, broadcast(signBit), cos), broadcast(two), broadcast(half)
	VFMADD231PS(Y(VXORPS, sign, cos), twice, twice)
	VSQRTPS(twice, twice)
	VFMSUB213PS(broadcast(one), twice, x)

	Comment("The two weights, by Horner's rule.")
	var weight [2]Vector
	for w := range weight {
		coefficient := func(term int) Vector { return broadcast(Mem{Base: weights, Disp: w*seriesSize + 4*term}) }
		weight[w] = coefficient(terms - 1)
		for term := terms - 2; term >= 0; term-- {
			VFMADD213PS(coefficient(term), x, weight[w])
		}
		VDIVPS(twice, weight[w], weight[w])
	}
	VXORPS(sign, weight[1], weight[1])

	Comment("Spread each lane's weights over its quaternions.")
	for i := range p {
		everywhere := Imm(uint64(i * 0b01010101))
		VMULPS(Y(VPERMILPS, everywhere, weight[0]), p[i], p[i])
		VFMADD231PS(Y(VPERMILPS, everywhere, weight[1]), q[i], p[i])
		VMOVUPS(p[i].AsX(), at(dst, position(turnTo, i)))
		VEXTRACTF128(Imm(1), p[i], at(dst, position(turnTo, i+4)))
	}
	endBlock(blocks, stride{turns, turnSize})
}

// loadPair puts four floats in each half of a register.
func loadPair(low, high Mem) Vector {
	v := YMM()
	VMOVUPS(low, v.AsX())
	VINSERTF128(Imm(1), high, v, v)
	return v
}

// avx2Skin multiplies one pair of matrices at a time. A world's numbers lie in twelve
// columns, but each is wanted in every lane, and a broadcast costs no more than a load.
func avx2Skin() {
	TEXT("skinAsm", NOSPLIT, "func(dst, worlds, binds *byte, count int)")
	dst, worlds, binds, count := Argument("dst"), Argument("worlds"), Argument("binds"), Argument("count")
	Label("block")
	world := GP64()
	MOVQ(Mem{Base: worlds}, world)
	var bind [3]Vector
	for row := range bind {
		bind[row] = XMM()
		VMOVUPS(Mem{Base: binds, Disp: row * affineRow}, bind[row])
	}
	for row := range 3 {
		Commentf("Row %d.", row)
		var parts [4]Vector
		for k := range parts {
			parts[k] = XMM()
			if VBROADCASTSS(columnOf(world, 4*row+k), parts[k]); k < 3 {
				VMULPS(bind[k], parts[k], parts[k])
			}
		}
		VADDPS(parts[1], parts[0], parts[0])
		VADDPS(parts[2], parts[0], parts[0])
		VADDPS(parts[3], parts[0], parts[3])
		VBLENDPS(Imm(0b1000), parts[3], parts[0], parts[0]) // only the last column is translated
		VMOVUPS(parts[0], Mem{Base: dst, Disp: row * affineRow})
	}
	endBlock(count, stride{dst, affineSize}, stride{worlds, refSize}, stride{binds, affineSize})
}

// An envelope is eight boxes that grow, and in the end are merged into the one that they began as.
type envelope struct {
	box       reg.Register
	low, high [3]Vector
}

func openEnvelope() (e envelope) {
	e.box = Argument("box")
	for axis := range 3 {
		e.low[axis], e.high[axis] = broadcast(Mem{Base: e.box, Disp: 4 * axis}), broadcast(Mem{Base: e.box, Disp: boxMax + 4*axis})
	}
	return e
}

// include has its operands in the order in which a NaN leaves the envelope as it is.
func (e *envelope) include(axis int, low, high Vector) {
	VMINPS(e.low[axis], low, e.low[axis])
	VMAXPS(e.high[axis], high, e.high[axis])
}

// close ends the loop, stores the box, and returns.
func (e *envelope) close(count reg.Register) {
	DECQ(count)
	JNZ(LabelRef("block"))
	Comment("Fold the lanes: X and Y side by side, and then Z beside those.")
	for end, v := range [...][3]Vector{e.low, e.high} {
		fold := [...]func(...Op){VMINPS, VMAXPS}[end]
		xy := Y(fold, Y(VUNPCKLPS, v[1], v[0]), Y(VUNPCKHPS, v[1], v[0]))
		z := Y(fold, Y(VPERMILPS, Imm(0b10110001), v[2]), v[2])
		xyz, upper := Y(fold, Y(VUNPCKLPD, z, xy), Y(VUNPCKHPD, z, xy)), XMM()
		VEXTRACTF128(Imm(1), xyz, upper)
		fold(xyz.AsX(), upper, upper)
		VMOVSD(upper, Mem{Base: e.box, Disp: end * boxMax})
		VEXTRACTPS(Imm(2), upper, Mem{Base: e.box, Disp: end*boxMax + 8})
	}
	VZEROUPPER()
	RET()
}

// avx2Enclose moves the eight corners of one hull at a time.
func avx2Enclose() {
	TEXT("encloseAsm", NOSPLIT, "func(box, hulls, worlds *byte, count int)")
	hulls, worlds, count, e := Argument("hulls"), Argument("worlds"), Argument("count"), openEnvelope()
	Label("block")
	world := GP64()
	MOVL(Mem{Base: hulls, Disp: hullJoint}, world.As32())
	MOVQ(Mem{Base: worlds, Index: world, Scale: refSize}, world)
	corners := [...]Vector{load(columnOf(hulls, 0)), load(columnOf(hulls, 1)), load(columnOf(hulls, 2))}
	for row := range 3 {
		moved := broadcast(columnOf(world, 4*row+3))
		for k, coordinate := range corners {
			VFMADD231PS(broadcast(columnOf(world, 4*row+k)), coordinate, moved)
		}
		e.include(row, moved, moved)
	}
	ADDQ(U32(hullSize), hulls)
	e.close(count)
}

// avx2Cluster makes a NaN of each box that is not in the set.
func avx2Cluster() {
	laneBits := GLOBL("laneBits", RODATA|NOPTR)
	for lane := range lanes {
		DATA(4*lane, U32(1<<lane))
	}
	TEXT("clusterAsm", NOSPLIT, "func(box, boxes *byte, set uint64, blocks int)")
	boxes, set, blocks, e := Argument("boxes"), Argument("set"), Argument("blocks"), openEnvelope()
	bit := load(laneBits)
	Label("block")
	absent := YMM()
	VMOVQ(set, absent.AsX())
	VPBROADCASTD(absent.AsX(), absent)
	VPANDN(bit, absent, absent)
	VPCMPEQD(bit, absent, absent)
	for axis := range 3 {
		center, extent := Y(VORPS, columnOf(boxes, axis), absent), load(columnOf(boxes, 3+axis))
		e.include(axis, Y(VSUBPS, extent, center), Y(VADDPS, extent, center))
	}
	SHRQ(Imm(lanes), set)
	ADDQ(U32(boxesSize), boxes)
	e.close(blocks)
}
