// Finite writes the assembly of package finite.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
)

const (
	vector = 32
	stride = 4 * vector
)

func main() {
	ConstraintExpr("!purego,!race")
	TEXT("highestAsm", NOSPLIT, "func(numbers []float32) uint32")
	numbers, left := Mem{Base: Load(Param("numbers").Base(), GP64())}, Load(Param("numbers").Len(), GP64())
	highest := YMM()
	VPXOR(highest, highest, highest)

	Label("stride")
	for offset := 0; offset < stride; offset += vector {
		bits := YMM()
		VMOVDQU(numbers.Offset(offset), bits)
		VPADDD(bits, bits, bits) // shifts the sign out
		VPMAXUD(bits, highest, highest)
	}
	ADDQ(U32(stride), numbers.Base)
	SUBQ(U32(stride/4), left)
	JA(LabelRef("stride"))

	// Each step halves the lanes that are left.
	half, other, result := highest.AsX(), XMM(), GP32()
	VEXTRACTI128(Imm(1), highest, other)
	VPMAXUD(other, half, half)
	for _, lanes := range []uint64{0b11_10, 0b01} {
		VPSHUFD(Imm(lanes), half, other)
		VPMAXUD(other, half, half)
	}
	VMOVD(half, result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
	Generate()
}
