// Sexpr writes the assembly of serialize/sexpr.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

func main() { Write(vector) }

// vector converts four numbers at once, each in a lane of 16 bytes. It has no branch, so numbers of
// uneven lengths cost no mispredictions. If the form has fewer, the last lanes work on what follows it.
func vector() {
	TEXT("vectorAsm", NOSPLIT, "func(dst *[4]float32, text *byte, count int) (size int)")
	dst, text, count := Argument("dst"), Argument("text"), Argument("count")
	PREFETCHT0(At(text, 1024))
	spaces, size := scan(text)
	found := GP64()
	POPCNTQ(spaces, found)

	Comment("Each number starts after a space.")
	var starts [4]Mem
	for i := range starts {
		space := GP64()
		TZCNTQ(spaces, space)
		BLSRQ(spaces, spaces)
		starts[i] = Mem{Base: text, Index: space, Scale: 1, Disp: 1}
	}
	var pairs [2]pair
	for i := range pairs {
		chars := YMM()
		VMOVDQU(starts[i], chars.AsX())
		VINSERTI128(Imm(1), starts[i+2], chars, chars)
		pairs[i] = split(chars)
	}
	even, odd := pairs[0], pairs[1]

	Comment("Both sides of the quotient are exact, so it is rounded correctly.")
	unit := join(even.unit, odd.unit)
	wide := Y(VDIVPD, unit, join(even.digits, odd.digits))
	signs := Y(VPSLLQ, Imm(63), Y(VPUNPCKLQDQ, odd.minus, even.minus))
	VMOVUPS(X(VCVTPD2PSY, Y(VPOR, signs, wide)), At(dst, 0))

	Comment("Rounding again can go wrong only from halfway between two float32s.")
	zero := Repeat[byte]("zero", 0)
	faults := Y(VPCMPEQQ, Repeat[uint64]("halfway", 1<<63), Y(VPSLLQ, Imm(64-29), wide))
	VPOR(Y(VPCMPEQQ, zero, unit), faults, faults)
	VPOR(Y(VPUNPCKLQDQ, odd.faults, even.faults), faults, faults)
	VPOR(Y(VPUNPCKHQDQ, odd.faults, even.faults), faults, faults)
	refused := R(VMOVMSKPD, Y(VPCMPEQQ, zero, faults))
	VZEROUPPER()
	NOTL(refused)
	BZHIQ(count, refused.As64(), refused.As64())

	Comment("A branch, unlike a conditional move, lets the caller go on before the quotients are known.")
	JNE(LabelRef("refuse"))
	CMPQ(found, count)
	JNE(LabelRef("refuse"))
	CMPB(At(text, 0), Imm(' '))
	JNE(LabelRef("refuse"))
	CMPB(Mem{Base: text, Index: size, Scale: 1}, Imm(')'))
	JNE(LabelRef("refuse"))
	Store(size, Return("size"))
	RET()
	Label("refuse")
	XORQ(size, size)
	Store(size, Return("size"))
	RET()
}

// breaks marks the bytes up to ), which include the space, and those that are not ASCII.
func breaks(chars Vector) Vector {
	return Y(VPCMPGTB, chars, Y(VMOVDQU, Repeat[byte]("breaks", ')'+1)))
}

// scan finds the first break that is not a space, and the spaces before it, in 64 bytes.
// Without such a break it gives 63, where there is then no ).
func scan(text reg.Register) (spaces, size reg.GPVirtual) {
	low, high := Y(VMOVDQU, At(text, 0)), Y(VMOVDQU, At(text, 32))
	mask := func(test func(Vector) Vector) reg.GPVirtual {
		lower, upper := R(VPMOVMSKB, test(low)), R(VPMOVMSKB, test(high))
		SHLQ(Imm(32), upper.As64())
		ORQ(lower.As64(), upper.As64())
		return upper.As64().(reg.GPVirtual)
	}
	spaces = mask(func(chars Vector) Vector { return Y(VPCMPEQB, Repeat[byte]("space", ' '), chars) })
	size = mask(breaks)
	XORQ(spaces, size)
	BTSQ(Imm(63), size)
	TZCNTQ(size, size)
	BZHIQ(size, spaces, spaces)
	return spaces, size
}

// A pair is two numbers, taken apart.
type pair struct {
	digits Vector // without the point, and padded with zeros to sixteen
	unit   Vector // a 1 in the place of the last whole digit, or all 0 if there is none
	minus  Vector // the first byte is set for a negative number
	faults Vector // not all 0 for a word that is no number, or is too long
}

func split(chars Vector) (p pair) {
	next := func(v Vector) Vector { return Y(VPSRLDQ, Imm(1), v) }
	without := func(v Op, mask Vector) Vector { return Y(VPANDN, v, mask) }
	ends := breaks(chars)
	past, fraction := onwards(ends), onwards(Y(VPOR, ends, Y(VPCMPEQB, Repeat[byte]("point", '.'), chars)))

	Comment("A leading minus becomes a zero, and the fraction moves up over the point.")
	p.minus = Y(VPAND, Repeat[uint64]("first", 0xff, 0), Y(VPCMPEQB, Repeat[byte]("minus", '-'), chars))
	values := without(Y(VPSUBB, Repeat[byte]("digit", '0'), chars), Y(VPOR, p.minus, past))
	p.digits = Y(VPBLENDVB, fraction, next(values), values)
	p.unit = Y(VPABSB, without(next(fraction), Y(VPOR, p.minus, fraction)))
	p.faults = Y(VPOR, Y(VPSUBUSB, Repeat[byte]("nine", 9), p.digits), without(Repeat[uint64]("last", 0, 0xff<<56), past))
	return p
}

// onwards sets, in each lane, every byte from the first that is set.
func onwards(marks Vector) Vector {
	halves := Y(VPOR, marks, Y(VPSUBQ, marks, Y(VMOVDQU, Repeat[byte]("zero", 0))))
	return Y(VPOR, halves, Y(VPSHUFB, Repeat[uint64]("carry", 0x80808080_80808080, 0x07070707_07070707), halves))
}

// join turns four lanes of sixteen digits into float64s. They are exact: the last digit is
// always 0, which makes an even number below 2^54.
func join(even, odd Vector) Vector {
	fours := func(digits Vector) Vector {
		return Y(VPMADDWD, Repeat[uint16]("hundreds", 100, 1), Y(VPMADDUBSW, Repeat[byte]("tens", 10, 1), digits))
	}
	Comment("Join digits in twos, fours and eights. Below the exponent of 2^52, those read as 2^52 more than they are.")
	eights := Y(VPMADDWD, Repeat[uint16]("myriads", 10000, 1), Y(VPACKUSDW, fours(odd), fours(even)))
	exponent := Repeat[float64]("exponent", 1<<52)
	float := func(low Vector) Vector { return Y(VSUBPD, exponent, Y(VPBLENDD, Imm(0xaa), exponent, low)) }
	return Y(VADDPD, float(Y(VPSRLQ, Imm(32), eights)), Y(VMULPD, Repeat("shift", 1e8), float(eights)))
}
