// Crc writes the assembly of package crc.
//
// A CRC is the remainder of the message, read as a polynomial over GF(2). So a piece of the
// message can be struck out, if its product with x^d mod P is added to the piece d bits on:
// the remainder stays the same. That is the folding of Gopal and others, "Fast CRC Computation
// for Generic Polynomials Using PCLMULQDQ Instruction" (Intel, 2009).
package main

import (
	"hash/crc32"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"
)

const (
	cacheLine = 64
	vector    = 32
	stride    = 4 * vector
)

// factor returns what moves a 64-bit word on by so many bits. CRC-32 keeps the highest power
// in the lowest bit, which makes a product of 64 by 32 bits come out 33 places too high.
func factor(bits int) U64 {
	power := uint32(1 << 31)
	for range bits - 33 {
		power = power>>1 ^ power&1*crc32.IEEE
	}
	return U64(power)
}

func main() {
	ConstraintExpr("!purego,!race")
	factors := GLOBL("factors", RODATA|NOPTR)
	DATA(0, factor(8*stride+64))
	DATA(8, factor(8*stride))

	TEXT("foldAsm", NOSPLIT, "func(folded *[128]byte, data []byte)")
	folded := Mem{Base: Load(Param("folded"), GP64())}
	data, left := Mem{Base: Load(Param("data").Base(), GP64())}, Load(Param("data").Len(), GP64())
	by := YMM()
	VBROADCASTI128(factors, by)
	var sums [stride / vector]reg.VecVirtual
	for i := range sums {
		sums[i] = YMM()
		VMOVDQU(folded.Offset(i*vector), sums[i])
	}

	Label("stride")
	for line := 0; line < stride; line += cacheLine {
		PREFETCHT0(data.Offset(2048 + line))
	}
	for i, sum := range sums {
		low := YMM()
		VPCLMULQDQ(Imm(0x00), by, sum, low)
		VPCLMULQDQ(Imm(0x11), by, sum, sum)
		VPXOR(data.Offset(i*vector), low, low)
		VPXOR(low, sum, sum)
	}
	ADDQ(U32(stride), data.Base)
	SUBQ(U32(stride), left)
	JA(LabelRef("stride"))

	for i, sum := range sums {
		VMOVDQU(sum, folded.Offset(i*vector))
	}
	VZEROUPPER()
	RET()
	Generate()
}
