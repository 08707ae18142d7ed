package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

func writeAVX2(path string) error {
	ConstraintExpr("!purego,!race")
	avx2Updates()
	avx2Gather()
	magnitude := ConstData("magnitude", U32(1<<31-1))
	avx2Bound(magnitude)
	avx2Cull(magnitude)
	if err := flag.Set("out", path); err != nil { // avo takes its settings only as flags
		return err
	}
	Generate()
	return nil
}

// argument loads a function's argument into a new register.
func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// columnOf addresses column c of the block at base.
func columnOf(base reg.Register, c int) Mem { return Mem{Base: base, Disp: c * column} }

// into runs a three-operand instruction whose result goes to a new register.
func into(instruction func(...Op), a, b Op) vector {
	result := YMM()
	instruction(a, b, result)
	return result
}

func load(m Mem) vector {
	v := YMM()
	VMOVUPS(m, v)
	return v
}

func broadcast(m Mem) vector {
	v := YMM()
	VBROADCASTSS(m, v)
	return v
}

// A stride is a pointer and how far it moves for each block.
type stride struct {
	pointer reg.Register
	bytes   uint32
}

// endBlock moves on to the next block, and returns after the last.
func endBlock(blocks reg.Register, strides ...stride) {
	for _, s := range strides {
		ADDQ(U32(s.bytes), s.pointer)
	}
	DECQ(blocks)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
}

// avx2Gather transposes eight transforms of ten floats into ten columns.
func avx2Gather() {
	TEXT("gatherAsm", NOSPLIT, "func(dst, to, src, from *byte, blocks, ahead int)")
	all, to, src, from := argument("dst"), argument("to"), argument("src"), argument("from")
	blocks, ahead := argument("blocks"), argument("ahead")
	IMUL3Q(Imm(transformSize), ahead, ahead)
	Label("block")
	for line := 0; line < localsSize; line += cacheLine {
		PREFETCHT0(Mem{Base: src, Index: ahead, Scale: 1, Disp: line})
	}
	dst := GP64()
	MOVWQZX(Mem{Base: to}, dst)
	IMUL3Q(U32(localsSize), dst, dst)
	ADDQ(all, dst)
	var source [lanes]Mem
	for i := range source {
		offset := GP64()
		MOVL(Mem{Base: from, Disp: 4 * i}, offset.As32())
		LEAQ(Mem{Base: offset, Index: offset, Scale: 4}, offset)
		source[i] = Mem{Base: src, Index: offset, Scale: transformSize / 5}
	}
	// Take four floats at a time. The last four overlap those before, so that
	// nothing is read beyond a transform's end.
	for _, group := range []struct{ start, skip int }{{0, 0}, {4, 0}, {6, 2}} {
		Commentf("Columns %d to %d.", group.start+group.skip, group.start+3)
		var rows [4]vector // lanes i and i+4, side by side
		for i := range rows {
			rows[i] = YMM()
			VMOVUPS(source[i].Offset(4*group.start), rows[i].AsX())
			VINSERTF128(Imm(1), source[i+4].Offset(4*group.start), rows[i], rows[i])
		}
		for c := group.skip; c < 4; c += 2 {
			unpack := [...]func(...Op){VUNPCKLPS, VUNPCKHPS}[c/2]
			low, high := into(unpack, rows[1], rows[0]), into(unpack, rows[3], rows[2])
			VMOVUPS(into(VUNPCKLPD, high, low), columnOf(dst, group.start+c))
			VMOVUPS(into(VUNPCKHPD, high, low), columnOf(dst, group.start+c+1))
		}
	}
	endBlock(blocks, stride{to, 2}, stride{from, 4 * lanes}, stride{ahead, localsSize})
}

// avx2Bound transforms eight boxes: the centre as a point, and the extent by the
// magnitudes of the matrix.
func avx2Bound(magnitude Mem) {
	TEXT("boundAsm", NOSPLIT, "func(dst, boxes, worlds *byte, blocks int)")
	dst, boxes, worlds, blocks := argument("dst"), argument("boxes"), argument("worlds"), argument("blocks")
	unsigned := broadcast(magnitude)
	Label("block")
	box := loadBoxes(boxes)
	for row := range 3 {
		Commentf("Row %d.", row)
		center, extent := load(columnOf(worlds, 4*row+3)), YMM()
		for axis := range 3 {
			m := load(columnOf(worlds, 4*row+axis))
			VFMADD231PS(box[axis], m, center)
			if VANDPS(unsigned, m, m); axis == 0 {
				VMULPS(box[3], m, extent)
			} else {
				VFMADD231PS(box[3+axis], m, extent)
			}
		}
		VMOVUPS(center, columnOf(dst, row))
		VMOVUPS(extent, columnOf(dst, 3+row))
	}
	endBlock(blocks, stride{dst, boxesSize}, stride{boxes, boxesSize}, stride{worlds, worldsSize})
}

func loadBoxes(boxes reg.Register) (box [6]vector) {
	for c := range box {
		box[c] = load(columnOf(boxes, c))
	}
	return box
}

// avx2Cull tests eight boxes against six planes.
func avx2Cull(magnitude Mem) {
	TEXT("cullAsm", NOSPLIT, "func(visible, boxes, frustum *byte, blocks int)")
	visible, boxes, frustum, blocks := argument("visible"), argument("boxes"), argument("frustum"), argument("blocks")
	unsigned, zero := broadcast(magnitude), YMM()
	VXORPS(zero, zero, zero)
	Label("block")
	box := loadBoxes(boxes)
	var inside vector
	for p := range 6 {
		Commentf("Plane %d: the distance of the corner that lies furthest along its normal.", p)
		plane := Mem{Base: frustum, Disp: 16 * p}
		distance := broadcast(plane.Offset(12))
		for axis := range 3 {
			normal := broadcast(plane.Offset(4 * axis))
			VFMADD231PS(box[axis], normal, distance)
			VFMADD231PS(box[3+axis], into(VANDPS, unsigned, normal), distance)
		}
		const greaterOrEqual = 0x1d // false for NaN
		VCMPPS(Imm(greaterOrEqual), zero, distance, distance)
		if inside == nil {
			inside = distance
		} else {
			VANDPS(distance, inside, inside)
		}
	}
	mask := GP32()
	VMOVMSKPS(inside, mask)
	MOVB(mask.As8(), Mem{Base: visible})
	endBlock(blocks, stride{visible, 1}, stride{boxes, boxesSize})
}
