package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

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

// columnOf addresses column c of the block at base.
func columnOf(base reg.Register, c int) Mem { return Mem{Base: base, Disp: c * column} }

func load(m Mem) Vector { return Y(VMOVUPS, m) }

func broadcast(m Mem) Vector { return Y(VBROADCASTSS, m) }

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
	all, to, src, from := Argument("dst"), Argument("to"), Argument("src"), Argument("from")
	blocks, ahead := Argument("blocks"), Argument("ahead")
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
		var rows [4]Vector // lanes i and i+4, side by side
		for i := range rows {
			rows[i] = YMM()
			VMOVUPS(source[i].Offset(4*group.start), rows[i].AsX())
			VINSERTF128(Imm(1), source[i+4].Offset(4*group.start), rows[i], rows[i])
		}
		for c := group.skip; c < 4; c += 2 {
			unpack := [...]func(...Op){VUNPCKLPS, VUNPCKHPS}[c/2]
			low, high := Y(unpack, rows[1], rows[0]), Y(unpack, rows[3], rows[2])
			VMOVUPS(Y(VUNPCKLPD, high, low), columnOf(dst, group.start+c))
			VMOVUPS(Y(VUNPCKHPD, high, low), columnOf(dst, group.start+c+1))
		}
	}
	endBlock(blocks, stride{to, 2}, stride{from, 4 * lanes}, stride{ahead, localsSize})
}

// avx2Bound transforms eight boxes: the centre as a point, and the extent by the
// magnitudes of the matrix.
func avx2Bound(magnitude Mem) {
	TEXT("boundAsm", NOSPLIT, "func(dst, boxes, worlds *byte, blocks int)")
	dst, boxes, worlds, blocks := Argument("dst"), Argument("boxes"), Argument("worlds"), Argument("blocks")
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

func loadBoxes(boxes reg.Register) (box [6]Vector) {
	for c := range box {
		box[c] = load(columnOf(boxes, c))
	}
	return box
}

// avx2Cull tests eight boxes against six planes.
func avx2Cull(magnitude Mem) {
	TEXT("cullAsm", NOSPLIT, "func(visible, boxes, frustum *byte, blocks int)")
	visible, boxes, frustum, blocks := Argument("visible"), Argument("boxes"), Argument("frustum"), Argument("blocks")
	unsigned, zero := broadcast(magnitude), YMM()
	VXORPS(zero, zero, zero)
	Label("block")
	box := loadBoxes(boxes)
	var inside Vector
	for p := range 6 {
		Commentf("Plane %d: the distance of the corner that lies furthest along its normal.", p)
		plane := Mem{Base: frustum, Disp: 16 * p}
		distance := broadcast(plane.Offset(12))
		for axis := range 3 {
			normal := broadcast(plane.Offset(4 * axis))
			VFMADD231PS(box[axis], normal, distance)
			VFMADD231PS(box[3+axis], Y(VANDPS, unsigned, normal), distance)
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
