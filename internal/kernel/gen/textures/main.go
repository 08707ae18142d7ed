// Textures writes the assembly of cook/internal/textures. Each kernel does the same operations as
// its twin in Go, in the same order and with nothing fused, so both give the same bits.
// A register holds two pixels, and each kernel takes a count of such pairs, which is not 0.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

const (
	pixelSize   = 16
	encodeSteps = 4096
	alphas      = 0b10001000 // the mask of a blend
)

func main() { Write(halve, leave) }

func endPair(pairs reg.Register) {
	DECQ(pairs)
	JNZ(LabelRef("pair"))
	VZEROUPPER()
	RET()
}

func halve() {
	TEXT("halveAsm", NOSPLIT, "func(dst, upper, lower *byte, pairs int)")
	dst, rows, pairs := Argument("dst"), []reg.Register{Argument("upper"), Argument("lower")}, Argument("pairs")
	quarter := Y(VMOVUPS, Repeat[float32]("quarter", 0.25))
	Label("pair")
	sum := Y(VMOVUPS, Repeat[float32]("zero", 0))
	for _, row := range rows {
		for x := range 2 {
			p := YMM()
			VMOVUPS(At(row, x*pixelSize), p.AsX())
			VINSERTF128(Imm(1), At(row, (x+2)*pixelSize), p, p)
			VADDPS(Y(VMULPS, quarter, p), sum, sum)
		}
		ADDQ(Imm(4*pixelSize), row)
	}
	VMOVUPS(sum, At(dst, 0))
	ADDQ(Imm(2*pixelSize), dst)
	endPair(pairs)
}

// leave turns averaged values into RGBA8. Without a table it leaves them linear.
func leave() {
	TEXT("leaveAsm", NOSPLIT, "func(dst, src *byte, pairs int, encoded *byte, covered, opaque bool)")
	dst, src, pairs, encoded := Argument("dst"), Argument("src"), Argument("pairs"), Argument("encoded")
	zero, one := Y(VMOVUPS, Repeat[float32]("zero", 0)), Y(VMOVUPS, Repeat[float32]("one", 1))
	clamp := func(v Vector) Vector { return Y(VMINPS, one, Y(VMAXPS, zero, v)) } // NaN gives 0
	skipUnless := func(flag, label string) {
		CMPB(Address(Param(flag)), Imm(0))
		JEQ(LabelRef(label))
	}
	Label("pair")
	p := Y(VMOVUPS, At(src, 0))

	skipUnless("covered", "straight")
	weight := Y(VADDPS, Repeat[float32]("leastWeight", 1.0/(1<<24)), Y(VPERMILPS, Imm(0xff), p))
	VBLENDPS(Imm(alphas), p, Y(VMULPS, Y(VDIVPS, weight, one), p), p)
	Label("straight")

	TESTQ(encoded, encoded)
	JEQ(LabelRef("stored"))
	VBLENDPS(Imm(alphas), p, encode(clamp(p), encoded), p)
	Label("stored")

	skipUnless("opaque", "round")
	VBLENDPS(Imm(alphas), one, p, p)
	Label("round")
	levels := Y(VCVTTPS2DQ, Y(VADDPS, Repeat[float32]("half", 0.5), Y(VMULPS, Repeat[float32]("white", 255), clamp(p))))
	words := X(VPACKUSDW, X(VEXTRACTI128, Imm(1), levels), levels.AsX())
	VMOVQ(X(VPACKUSWB, words, words), At(dst, 0))
	ADDQ(Imm(2*pixelSize), src)
	ADDQ(Imm(2*4), dst)
	endPair(pairs)
}

// encode converts linear values from 0 to 1 to sRGB. For 1 it is within a rounding of its twin,
// which makes no difference in 8 bits.
func encode(v Vector, table reg.Register) Vector {
	at := Y(VMULPS, Repeat[float32]("steps", encodeSteps), Y(VSQRTPS, v))
	i := Y(VCVTTPS2DQ, at)
	gather := func(next int) Vector {
		entries := Y(VMOVUPS, Repeat[float32]("zero", 0))
		VGATHERDPS(Y(VPCMPEQD, i, i), Mem{Base: table, Index: i, Scale: 4, Disp: 4 * next}, entries)
		return entries
	}
	below, above := gather(0), gather(1)
	curve := Y(VADDPS, below, Y(VMULPS, Y(VSUBPS, Y(VCVTDQ2PS, i), at), Y(VSUBPS, below, above)))
	const atMost = 0x12
	dark := Y(VCMPPS, Imm(atMost), Repeat[float32]("knee", 0.0031308), v)
	return Y(VBLENDVPS, dark, Y(VMULPS, Repeat[float32]("slope", 12.92), v), curve)
}
