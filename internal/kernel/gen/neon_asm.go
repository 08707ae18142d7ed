package main

import (
	"bytes"
	"fmt"
)

// A neon is arm64 assembly being written. Avo has no arm64, so registers are
// assigned in the source. Methods take the destination first, as Arm's manual does.
type neon struct{ bytes.Buffer }

// A quad is a vector register, which holds half of a column.
type quad int

const quadLanes = 4

func (q quad) String() string { return fmt.Sprintf("V%d.S4", int(q)) }

// A place is an offset from a general register.
type place struct {
	base   string
	offset int
}

func (p place) String() string { return fmt.Sprintf("%d(%s)", p.offset, p.base) }

// halfOf addresses one half of column c of the block at base.
func halfOf(base string, c, half int) place { return place{base, c*column + half*4*quadLanes} }

func (a *neon) op(format string, args ...any) { fmt.Fprintf(a, "\t"+format+"\n", args...) }

func (a *neon) comment(format string, args ...any) { fmt.Fprintf(a, "\n\t// "+format+"\n", args...) }

func (a *neon) label(name string) { fmt.Fprintf(a, "\n%s:\n", name) }

// function starts a function, with its word-sized arguments in R0 and up.
func (a *neon) function(name string, arguments ...string) {
	fmt.Fprintf(a, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, 8*len(arguments))
	for i, argument := range arguments {
		a.op("MOVD %s+%d(FP), R%d", argument, 8*i, i)
	}
}

// endBlock moves each pointer on by its offset, and returns after the last block.
func (a *neon) endBlock(blocks string, strides ...place) {
	for _, s := range strides {
		a.op("ADD $%d, %s", s.offset, s.base)
	}
	a.op("SUB $1, %s", blocks)
	a.op("CBNZ %s, block", blocks)
	a.op("RET")
}

func (a *neon) load(d quad, from place) { a.op("FMOVQ %v, F%d", from, d) }
func (a *neon) store(to place, s quad)  { a.op("FMOVQ F%d, %v", s, to) }
func (a *neon) move(d, n quad)          { a.op("VMOV V%d.B16, V%d.B16", n, d) }
func (a *neon) and(d, n, m quad)        { a.op("VAND V%d.B16, V%d.B16, V%d.B16", m, n, d) }
func (a *neon) fmla(d, n, m quad)       { a.op("VFMLA %v, %v, %v", m, n, d) } // d += n×m

// splat sets every lane of d to the given bits.
func (a *neon) splat(d quad, bits uint32) {
	both := uint64(bits)<<32 | uint64(bits)
	a.op("VMOVQ $%#016x, $%#016x, V%d", both, both, d)
}

// Go's assembler lacks the instructions below, so they are encoded here, each
// with its mnemonic in Arm's syntax beside it.

func (a *neon) fadd(d, n, m quad) { a.binary("fadd", 0x4e20d400, d, n, m) }
func (a *neon) fsub(d, n, m quad) { a.binary("fsub", 0x4ea0d400, d, n, m) }
func (a *neon) fmul(d, n, m quad) { a.binary("fmul", 0x6e20dc00, d, n, m) }
func (a *neon) mla(d, n, m quad)  { a.binary("mla", 0x4ea09400, d, n, m) } // d += n×m, in integers
func (a *neon) fabs(d, n quad)    { a.word("fabs", 0x4ea0f800, d, n, "") }

// notNegative sets the lanes of d to all ones where n ≥ 0, which is false for NaN.
func (a *neon) notNegative(d, n quad) { a.word("fcmge", 0x6ea0c800, d, n, ", #0.0") }

// fmlaLane is fmla with one lane of m for all four.
func (a *neon) fmlaLane(d, n, m quad, lane uint32) {
	a.word("fmla", 0x4f801000|lane&1<<21|uint32(m)<<16|lane>>1<<11, d, n, fmt.Sprintf(", v%d.s[%d]", m, lane))
}

func (a *neon) binary(name string, opcode uint32, d, n, m quad) {
	a.word(name, opcode|uint32(m)<<16, d, n, fmt.Sprintf(", v%d.4s", m))
}

func (a *neon) word(name string, opcode uint32, d, n quad, rest string) {
	a.op("WORD $%#08x // %s v%d.4s, v%d.4s%s", opcode|uint32(n)<<5|uint32(d), name, d, n, rest)
}
