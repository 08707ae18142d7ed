// Lz4 writes the assembly of package lz4.
//
// An LZ4 block is a list of sequences, each some literal bytes and then a match, which
// repeats earlier output:
//
//	| token | more of the count | literals | offset: 2 bytes | more of the length |
//
// The token's high half counts the literals, and its low half is the match's length less 4.
// A half of 15 goes on in further bytes, to be added up as far as the first below 255.
//
// Whether a half goes on is as good as random, and a decoder that branches on it spends most
// of its time recovering. This one takes the first further byte by conditional moves, and
// copies a fixed amount, whose excess the next copy overwrites. What then limits it is that
// each token's place depends on the one before, so it can take two blocks in turn.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

const (
	minMatch = 4
	goesOn   = 15

	vector        = 32
	shortLiterals = vector
	shortMatch    = vector + 8

	// The ends of the buffers are looked for once in so many sequences, and after any long
	// count or length. The margin covers the short ones between, and the excess of a copy.
	unrolled = 2
	margin   = unrolled*(shortLiterals+shortMatch) + 2*vector
)

// The layout of package lz4's types, in bytes.
const (
	cursorDst     = 0
	cursorSrc     = 24
	cursorWritten = 48
	cursorRead    = 56
	cursorSize    = 64
	sliceLen      = 8

	periodSize = 64
)

// done ends the function, at a sequence that is near an end, or wrong.
const done = LabelRef("done")

// A decoder writes the code for one block, and names what its parts share.
type decoder struct {
	number int

	in, out                  reg.Register // where this sequence begins
	start, inLimit, outLimit Mem          // where the output and the margins begin

	token, more      reg.GPVirtual // more is 15 plus the first further byte
	literals, count  reg.GPVirtual
	offset, length   reg.GPVirtual
	match, to, after reg.GPVirtual // where the match is and goes, and the next token
}

func main() {
	Write(func() {
		decode("decodeOneAsm", 1)
		decode("decodeTwoAsm", 2)
	})
}

func decode(name string, blocks int) {
	TEXT(name, NOSPLIT, "func(cursors *byte)")
	cursors := Argument("cursors")
	var decoders []*decoder
	for i := range blocks {
		decoders = append(decoders, begin(At(cursors, i*cursorSize)))
	}
	Label("sequence")
	for _, d := range decoders {
		jumpIf(d.in, JG, d.inLimit, done)
		jumpIf(d.out, JG, d.outLimit, done)
		PREFETCHT0(At(d.in, 1024)) // the hardware's prefetcher stops at the end of a page
	}
	var copies []decoder // of the code for a sequence, each with labels of its own
	for i := range unrolled * blocks {
		d := *decoders[i%blocks]
		d.number = i
		d.shortLiterals()
		d.shortMatch()
		d.label("next")
		MOVQ(d.after, d.in)
		copies = append(copies, d)
	}
	JMP(LabelRef("sequence"))
	for _, d := range copies {
		d.longLiterals()
		d.longMatch()
		d.repeat()
	}
	Label(string(done))
	for i, d := range decoders {
		d.end(At(cursors, i*cursorSize))
	}
	VZEROUPPER()
	RET()
}

func begin(cursor Mem) *decoder {
	side := func(slice, progress int) (position reg.Register, limit Mem) {
		position, limit = GP64(), AllocLocal(8)
		MOVQ(cursor.Offset(slice), position)
		end := address(At(position, -margin))
		ADDQ(cursor.Offset(slice+sliceLen), end)
		MOVQ(end, limit)
		ADDQ(cursor.Offset(progress), position)
		return position, limit
	}
	d := &decoder{start: cursor.Offset(cursorDst)}
	d.in, d.inLimit = side(cursorSrc, cursorRead)
	d.out, d.outLimit = side(cursorDst, cursorWritten)
	return d
}

func (d *decoder) end(cursor Mem) {
	SUBQ(cursor.Offset(cursorSrc), d.in)
	SUBQ(cursor.Offset(cursorDst), d.out)
	MOVQ(d.in, cursor.Offset(cursorRead))
	MOVQ(d.out, cursor.Offset(cursorWritten))
}

func (d *decoder) shortLiterals() {
	d.token, d.more, d.count = GP64(), GP64(), GP64()
	MOVBLZX(At(d.in, 0), d.token.As32())
	MOVBLZX(At(d.in, 1), d.more.As32())
	MOVL(d.token.As32(), d.count.As32())
	SHRL(Imm(4), d.count.As32())
	ADDL(Imm(goesOn), d.more.As32())
	d.literals = address(At(d.in, 1))
	CMPL(d.token.As32(), U32(goesOn<<4))
	CMOVLCC(d.more.As32(), d.count.As32())
	SBBQ(I8(-1), d.literals) // adds 1 if the count goes on
	jumpIf(d.count, JA, Imm(shortLiterals), d.ref("long_literals"))
	move(At(d.literals, 0), At(d.out, 0))
}

func (d *decoder) shortMatch() {
	d.label("match")
	d.offset, d.match = GP64(), GP64()
	d.length, d.after, d.to = d.token, d.literals, d.count // each takes over a register
	MOVWLZX(sum(d.literals, d.count, 0), d.offset.As32())
	MOVBLZX(sum(d.literals, d.count, 2), d.more.As32())
	ADDL(Imm(goesOn), d.more.As32())
	ANDL(Imm(0xf), d.length.As32())
	CMPL(d.length.As32(), Imm(goesOn))
	CMOVLCC(d.more.As32(), d.length.As32())
	SBBQ(I8(-3), d.after) // adds 2, or 3 if the length goes on
	ADDQ(d.count, d.after)
	ADDL(Imm(minMatch), d.length.As32())
	ADDQ(d.out, d.to)
	MOVQ(d.to, d.match)
	SUBQ(d.offset, d.match)
	jumpIf(d.match, JL, d.start, done)
	jumpIf(d.length, JA, Imm(shortMatch), d.ref("long_match"))
	jumpIf(d.length, JA, d.offset, d.ref("any_match"))
	first, rest := YMM(), XMM()
	VMOVDQU(At(d.match, 0), first)
	VMOVQ(At(d.match, vector), rest)
	VMOVDQU(first, At(d.to, 0))
	VMOVQ(rest, At(d.to, vector))
	LEAQ(sum(d.to, d.length, 0), d.out)
}

func (d *decoder) longLiterals() {
	d.label("long_literals")
	d.addRest("count", d.count, d.literals)
	jumpIf(address(sum(d.literals, d.count, 0)), JG, d.inLimit, done)
	jumpIf(address(sum(d.out, d.count, 0)), JG, d.outLimit, done)
	d.copyForward("copy_literals", d.literals, d.out, d.count)
	JMP(d.ref("match"))
}

func (d *decoder) longMatch() {
	d.label("long_match")
	d.addRest("length", d.length, d.after)
	jumpIf(address(sum(d.to, d.length, 0)), JG, d.outLimit, done)
	d.label("any_match")
	jumpIf(d.offset, JB, Imm(vector), d.ref("repeat"))
	d.copyForward("copy_match", d.match, d.to, d.length)
	LEAQ(sum(d.to, d.length, 0), d.out)
	JMP(d.ref("next"))
}

// repeat writes a match that begins less than a vector back, and so has the offset as its
// period. It fills a vector with the pattern, and stores that at steps of whole periods.
func (d *decoder) repeat() {
	d.label("repeat")
	pattern, step := YMM(), d.offset
	VMOVDQU(At(d.match, 0), pattern)
	jumpIf(d.offset, JA, Imm(vector/2), d.ref("fill"))
	jumpIf(d.offset, JE, Imm(0), done)
	periods := address(NewDataAddr(Symbol{Name: "·periods"}, 0))
	IMUL3Q(Imm(periodSize), d.offset, d.offset)
	VBROADCASTI128(At(d.match, 0), pattern)
	VPSHUFB(sum(periods, d.offset, 0), pattern, pattern)
	MOVBLZX(sum(periods, d.offset, vector), step.As32())
	d.label("fill")
	LEAQ(sum(d.to, d.length, 0), d.out)
	d.label("fill_more")
	VMOVDQU(pattern, At(d.to, 0))
	VMOVDQU(pattern, sum(d.to, step, 0))
	LEAQ(Mem{Base: d.to, Index: step, Scale: 2}, d.to)
	jumpIf(d.to, JB, d.out, d.ref("fill_more"))
	JMP(d.ref("next"))
}

// addRest adds to n its further bytes after the first, which begin at the cursor.
func (d *decoder) addRest(name string, n, cursor reg.Register) {
	jumpIf(d.more, JNE, U32(goesOn+255), d.ref(name+"_known"))
	d.label(name + "_goes_on")
	jumpIf(cursor, JG, d.inLimit, done)
	MOVBLZX(At(cursor, 0), d.more.As32())
	INCQ(cursor)
	ADDQ(d.more, n)
	jumpIf(d.more, JE, U32(255), d.ref(name+"_goes_on"))
	d.label(name + "_known")
}

// copyForward copies n bytes, rounded up to two vectors, a vector at a time.
func (d *decoder) copyForward(label string, from, to, n reg.Register) {
	i := GP64()
	XORL(i.As32(), i.As32())
	d.label(label)
	move(sum(from, i, 0), sum(to, i, 0))
	move(sum(from, i, vector), sum(to, i, vector))
	ADDQ(Imm(2*vector), i)
	jumpIf(i, JB, n, d.ref(label))
}

func (d *decoder) label(name string) { Label(string(d.ref(name))) }

func (d *decoder) ref(name string) LabelRef { return LabelRef(fmt.Sprint(name, "_", d.number)) }

func move(from, to Mem) { VMOVDQU(Y(VMOVDQU, from), to) }

func jumpIf(a Op, jump func(Op), b Op, to LabelRef) {
	CMPQ(a, b)
	jump(to)
}

func sum(a, b reg.Register, offset int) Mem { return Mem{Base: a, Index: b, Scale: 1, Disp: offset} }

func address(m Mem) reg.GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}
