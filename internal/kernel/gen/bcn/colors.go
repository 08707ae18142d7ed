package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

// A half is eight pixels of a block, 32 bits to each: red and blue as two words, and green alone.
type half struct{ redBlue, green Vector }

func halves() (both [2]half) {
	src := Argument("src")
	for i := range both {
		pixels := Y(VMOVDQU, At(src, 32*i))
		both[i] = half{Y(VPAND, Repeat[uint16]("lowBytes", 0xff), pixels), Y(VPAND, Repeat[uint32]("lowByte", 0xff), Y(VPSRLD, Imm(8), pixels))}
	}
	return both
}

// along returns each pixel's dot product with the arguments x, y and z.
func along(both [2]half) (at [2]Vector) {
	word := func(name string) Vector { return Y(VPBROADCASTW, Address(Param(name))) }
	redBlue, green := Y(VPUNPCKLWD, word("z"), word("x")), word("y")
	for i, h := range both {
		at[i] = Y(VPADDD, Y(VPMADDWD, redBlue, h.redBlue), Y(VPMADDWD, green, h.green))
	}
	return at
}

// totals returns the sum of each of four registers.
func totals(a, b, c, d Vector) Vector {
	sums := Y(VPHADDD, Y(VPHADDD, d, c), Y(VPHADDD, b, a))
	return X(VPADDD, X(VEXTRACTI128, Imm(1), sums), sums.AsX())
}

func colorSums() {
	TEXT("colorSumsAsm", NOSPLIT, "func(dst, src *byte)")
	dst, h := Argument("dst"), halves()
	// Each channel goes into sixteen words, those of the two halves in turn.
	r := Y(VPBLENDW, Imm(0b10101010), Y(VPSLLD, Imm(16), h[1].redBlue), h[0].redBlue)
	b := Y(VPBLENDW, Imm(0b10101010), h[1].redBlue, Y(VPSRLD, Imm(16), h[0].redBlue))
	g := Y(VPOR, Y(VPSLLD, Imm(16), h[1].green), h[0].green)
	VMOVDQU(totals(Y(VPMADDWD, r, r), Y(VPMADDWD, r, g), Y(VPMADDWD, r, b), Y(VPMADDWD, g, g)), At(dst, 0))
	VMOVDQU(totals(Y(VPMADDWD, g, b), Y(VPMADDWD, b, b), Y(VPADDD, h[0].redBlue, h[1].redBlue), Y(VPADDD, h[0].green, h[1].green)), At(dst, 16))
	VZEROUPPER()
	RET()
}

func colorExtent() {
	TEXT("colorExtentAsm", NOSPLIT, "func(src *byte, x, y, z int16) (least, most int32)")
	at := along(halves())
	for i, further := range [2]func(...Op){VPMINSD, VPMAXSD} {
		eight := Y(further, at[0], at[1])
		end := X(further, X(VEXTRACTI128, Imm(1), eight), eight.AsX())
		further(X(VPSHUFD, Imm(0b01001110), end), end, end)
		further(X(VPSHUFD, Imm(0b10110001), end), end, end)
		Store(R(VMOVD, end), ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}

func colorSort() {
	TEXT("colorSortAsm", NOSPLIT, "func(src *byte, x, y, z int16, low, middle, high int32) (steps, redBlue, green uint32)")
	h := halves()
	at := along(h)
	var bounds [3]Vector
	for i, name := range [3]string{"low", "middle", "high"} {
		bounds[i] = Y(VBROADCASTSS, Address(Param(name)))
	}
	places := Table[uint32]("places", 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30)
	var steps, redBlue, green [2]Vector
	for i := range h {
		Comment("A pixel's step is how many bounds it is beyond. Both of its words get that.")
		beyond := func(bound int) Vector { return Y(VPCMPGTD, bounds[bound], at[i]) }
		step := Y(VPABSW, Y(VPADDW, Y(VPADDW, beyond(0), beyond(1)), beyond(2)))
		steps[i] = Y(VPSLLVD, places.Offset(32*i), Y(VPSRLD, Imm(16), step))
		redBlue[i], green[i] = Y(VPMULLW, step, h[i].redBlue), Y(VPMULLW, step, h[i].green)
	}
	greens := Y(VPADDD, green[0], green[1])
	sums := totals(Y(VPOR, steps[0], steps[1]), Y(VPADDD, redBlue[0], redBlue[1]), greens, greens)
	for i := range 3 {
		sum := GP32()
		VPEXTRD(Imm(uint64(i)), sums, sum)
		Store(sum, ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}
