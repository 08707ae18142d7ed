package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

// The layouts of a plane and a membership, in bytes.
const (
	planeV         = 16 * 2
	memberCounts   = 8 * 32
	membershipSize = memberCounts + 32
)

func flatten() {
	TEXT("flattenAsm", NOSPLIT, "func(dst, offsets, axes *byte)")
	dst, offsets, axes := Argument("dst"), Argument("offsets"), Argument("axes")
	for a := range 2 {
		axis := X(VMOVUPS, At(axes, a*vecSize))
		row := func(y int) Vector {
			return X(VCVTTPS2DQ, X(VADDPS, number("origin", 1024), dots(At(offsets, 4*y*vecSize), axis)))
		}
		for y := 0; y < 4; y += 2 {
			VMOVDQU(X(VPACKSSDW, row(y+1), row(y)), At(dst, a*planeV+y*4*2))
		}
	}
	RET()
}

// moments are the sums over a subset, for eight shapes at once. All fit in 32 bits, even times n.
type moments [6]Vector

// The places in moments.
const (
	n = iota
	u
	v
	uu
	vv
	uv
)

// momentsOf sums the pixels of a plane that a membership has. It takes two at a time, which
// VPMADDWD multiplies and adds in one go.
func momentsOf(plane, members Mem) (m moments) {
	add := func(instruction func(...Op), sum int, term Vector) {
		if m[sum] == nil {
			m[sum] = Y(VMOVDQU, term)
		} else {
			instruction(term, m[sum], m[sum])
		}
	}
	for pair := range 8 {
		us := Y(VPAND, members.Offset(32*pair), Y(VPBROADCASTD, plane.Offset(4*pair)))
		vs := Y(VPAND, members.Offset(32*pair), Y(VPBROADCASTD, plane.Offset(planeV+4*pair)))
		add(VPADDW, u, us)
		add(VPADDW, v, vs)
		add(VPADDD, uu, Y(VPMADDWD, us, us))
		add(VPADDD, vv, Y(VPMADDWD, vs, vs))
		add(VPADDD, uv, Y(VPMADDWD, us, vs))
	}
	ones := Repeat[uint16]("ones", 1)
	m[n], m[u], m[v] = Y(VMOVDQU, members.Offset(memberCounts)), Y(VPMADDWD, ones, m[u]), Y(VPMADDWD, ones, m[v])
	return m
}

func (m moments) cost(coarseness Vector) Vector {
	central := func(products, a, b int) Vector {
		return Y(VCVTDQ2PS, Y(VPSUBD, Y(VPMADDWD, m[a], m[b]), Y(VPMULLD, m[n], m[products])))
	}
	uu, vv, uv := central(uu, u, u), central(vv, v, v), central(uv, u, v)
	both := Y(VADDPS, uu, vv)
	sum := Y(VMULPS, uu, Y(VADDPS, vv, Y(VMULPS, coarseness, uu)))
	VSUBPS(Y(VMULPS, uv, uv), sum, sum)
	VADDPS(Y(VMULPS, Y(VMULPS, coarseness, vv), Y(VADDPS, both, uu)), sum, sum)
	return Y(VDIVPS, Y(VMULPS, Y(VADDPS, number("one", 1), both), Y(VCVTDQ2PS, m[n])), sum)
}

func bestOfTwo()   { bestShape("bestOfTwoAsm", 2) }
func bestOfThree() { bestShape("bestOfThreeAsm", 3) }

// bestShape ranks eight shapes a turn. It sums all subsets but the first, which is what they leave of the whole.
func bestShape(name string, subsets int) {
	TEXT(name, NOSPLIT, "func(p, whole, members *byte, count int, coarseness float32) (rank uint32)")
	plane, members, count := At(Argument("p"), 0), Argument("members"), Argument("count")
	whole, rest := AllocLocal(32*len(moments{})), AllocLocal(32*len(moments{}))
	for i, sum := range momentsOf(plane, At(Argument("whole"), 0)) {
		VMOVDQU(sum, whole.Offset(32*i))
	}
	coarseness := Y(VBROADCASTSS, Address(Param("coarseness")))
	best, shapes := Y(VMOVDQU, Repeat[int32]("worst", -1)), Y(VMOVDQU, Table[uint32]("lanes", 0, 1, 2, 3, 4, 5, 6, 7))

	Label("shapes")
	var cost Vector
	var first moments
	for s, left := 1, whole; s < subsets; s, left = s+1, rest {
		m := momentsOf(plane, At(members, (s-1)*membershipSize))
		if own := m.cost(coarseness); cost == nil {
			cost = own
		} else {
			VADDPS(own, cost, cost)
		}
		for i := range m {
			if first[i] = Y(VPSUBD, m[i], Y(VMOVDQU, left.Offset(32*i))); s+1 < subsets {
				VMOVDQU(first[i], rest.Offset(32*i))
			}
		}
	}
	VADDPS(first.cost(coarseness), cost, cost)
	VPMINUD(Y(VPOR, shapes, Y(VPAND, Repeat[uint32]("costBits", 0x7fffffc0), cost)), best, best)
	VPADDD(Repeat[uint32]("eights", 8), shapes, shapes)
	ADDQ(U32((subsets-1)*membershipSize), members)
	SUBQ(Imm(8), count)
	JGT(LabelRef("shapes"))

	least := X(VPMINUD, X(VEXTRACTI128, Imm(1), best), best.AsX())
	VPMINUD(X(VPSHUFD, Imm(0b01001110), least), least, least)
	VPMINUD(X(VPSHUFD, Imm(0b10110001), least), least, least)
	Store(R(VMOVD, least), Return("rank"))
	VZEROUPPER()
	RET()
}
