package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"
)

// avx2Update computes world = parent × local for eight nodes at a time.
//
// The nine columns of the local rotation and scale stay in registers. A row of
// the world needs only the same row of the parent, so the parent's columns pass
// through one register, each feeding the row's four sums. With one for the
// permutation and one for a blend, that is all sixteen.
//
// Prefetching was measured, and gains nothing over what the processor does itself.
func avx2Update() {
	one, blockStart := ConstData("one", F32(1)), ConstData("blockStart", U32(1<<32-lanes))
	lowLanes := GLOBL("lowLanes", RODATA|NOPTR) // from entry 7-n on, a mask of the n lowest lanes
	for i := range 2*lanes - 1 {
		DATA(4*i, I32((i-(lanes-1))>>31))
	}
	TEXT("updateAsm", NOSPLIT, "func(worlds, out, locals, plans *byte, blocks int)")
	worlds, out, locals := argument("worlds"), argument("out"), argument("locals")
	plan, blocks := argument("plans"), argument("blocks")
	field := func(offset int) Mem { return Mem{Base: plan, Disp: offset} }
	block := func(offset int) reg.Register {
		address := GP64()
		MOVL(field(offset), address.As32())
		ADDQ(worlds, address)
		return address
	}

	Label("block")
	basis := avx2Basis(locals, one)
	passes := GP32()
	MOVL(field(planPasses), passes)
	// product emits the passes for one way of fetching a column of the parents.
	product := func(name string, parents func(c int) vector) {
		Label(name + "_pass")
		for row := range 3 {
			Commentf("Row %d.", row)
			avx2Row(out, locals, row, &basis, parents)
		}
		DECL(passes)
		JNZ(LabelRef(name + "_pass"))
		JMP(LabelRef("next"))
	}
	// The permutation reads the low three bits of each parent, and the blend its sign.
	lanesOfParents := func() vector {
		v := YMM()
		VPMOVSXWD(field(planParents), v)
		return v
	}
	permuted := func(block reg.Register, c int, by vector) vector {
		v := YMM()
		VPERMPS(columnOf(block, c), by, v)
		return v
	}

	first := block(planFirst)
	CMPL(field(planFetch), Imm(fetchWindow))
	JEQ(LabelRef("window"))
	JHI(LabelRef("two"))
	CMPL(field(planFetch), Imm(fetchDirect))
	JEQ(LabelRef("direct_pass"))

	Comment("The parents lie in one block.")
	order := lanesOfParents()
	product("one", func(c int) vector { return permuted(first, c, order) })

	product("direct", func(c int) vector { return load(columnOf(first, c)) })

	Label("window")
	Comment("The lanes below the first parent's come from the next block.")
	inNext, lane, masks := YMM(), GP64(), GP64()
	MOVBQZX(field(planParents), lane)
	NOTQ(lane)
	ANDQ(Imm(lanes-1), lane)
	LEAQ(lowLanes, masks)
	VMOVUPS(Mem{Base: masks, Index: lane, Scale: 4}, inNext)
	order = lanesOfParents()
	product("window", func(c int) vector {
		v := load(columnOf(first, c))
		VBLENDVPS(inNext, columnOf(first, c+12), v, v)
		VPERMPS(v, order, v)
		return v
	})

	Label("two")
	CMPL(field(planFetch), Imm(fetchTwo))
	JHI(LabelRef("more"))
	second, choice := block(planSecond), lanesOfParents()
	product("two", func(c int) vector {
		v := permuted(first, c, choice)
		VBLENDVPS(choice, permuted(second, c, choice), v, v)
		return v
	})

	Label("more")
	CMPL(field(planFetch), Imm(fetchThree))
	JNE(LabelRef("each"))
	Comment("Counted from the first of three blocks, bit 3 of a parent picks the second and bit 4 the third.")
	pick := lanesOfParents()
	start := YMM()
	VPBROADCASTD(pick.AsX(), start)
	VPSUBD(into(VANDPS, broadcast(blockStart), start), pick, pick)
	inMiddle := into(VPSLLD, Imm(31-3), pick)
	VORPS(into(VPSLLD, Imm(31-4), pick), pick, pick)
	inRegister, spill := basis[2][2], AllocLocal(column) // to make room for the second mask
	VMOVUPS(inRegister, spill)
	basis[2][2] = spill
	product("three", func(c int) vector {
		v := permuted(first, c, pick)
		VBLENDVPS(inMiddle, permuted(first, c+12, pick), v, v)
		VBLENDVPS(pick, permuted(first, c+24, pick), v, v)
		return v
	})
	basis[2][2] = inRegister

	Label("each")
	var parent [lanes]reg.Register
	for i := range parent {
		// Parent p is at (p-lane)/8*384 + lane*4 = 48p - 44*lane.
		address, lane := GP64(), GP64()
		MOVWQZX(field(planParents+2*i), address)
		MOVQ(address, lane)
		ANDQ(Imm(lanes-1), lane)
		IMUL3Q(Imm(worldsSize/lanes), address, address)
		IMUL3Q(Imm(worldsSize/lanes-4), lane, lane)
		SUBQ(lane, address)
		ADDQ(worlds, address)
		parent[i] = address
	}
	product("each", func(c int) vector {
		v := broadcast(columnOf(parent[0], c))
		for i := 1; i < lanes; i++ {
			VBLENDPS(Imm(1<<i), broadcast(columnOf(parent[i], c)), v, v)
		}
		return v
	})

	Label("next")
	endBlock(blocks, stride{out, worldsSize}, stride{locals, localsSize}, stride{plan, planSize})
}

// avx2Basis turns eight quaternions and scales into 3×3 matrices. It adds rather
// than fuses, because the product that follows keeps the multipliers busy.
func avx2Basis(locals reg.Register, one Mem) (m [3][3]Op) {
	Comment("The local rotation and scale, as a matrix.")
	var q, doubled, squares [3]vector
	for i := range q {
		q[i] = load(columnOf(locals, rotation+i))
		doubled[i] = into(VADDPS, q[i], q[i])
	}
	w := load(columnOf(locals, rotation+3))
	for i := range q {
		// m[k][j], m[j][k] = 2jk ± 2wi
		j, k := (i+1)%3, (i+2)%3
		jk, wi := into(VMULPS, q[j], doubled[k]), into(VMULPS, w, doubled[i])
		m[k][j], m[j][k] = into(VADDPS, wi, jk), into(VSUBPS, wi, jk)
	}
	for i := range q {
		squares[i] = into(VMULPS, q[i], doubled[i])
	}
	ones := broadcast(one)
	for i := range q {
		// m[i][i] = 1 - 2jj - 2kk
		m[i][i] = into(VSUBPS, into(VADDPS, squares[(i+1)%3], squares[(i+2)%3]), ones)
	}
	for c := range m {
		s := load(columnOf(locals, scale+c))
		for r := range m {
			VMULPS(s, m[r][c], m[r][c])
		}
	}
	return m
}

// avx2Row computes and stores one row of eight worlds. All its loads come before
// its stores, because the parents may be in the block that it writes.
func avx2Row(out, locals reg.Register, row int, basis *[3][3]Op, parents func(c int) vector) {
	var sum [4]vector
	sum[3] = parents(4*row + 3)
	for k := range 3 {
		parent := parents(4*row + k)
		VFMADD231PS(columnOf(locals, position+k), parent, sum[3])
		for c := range 3 {
			if k == 0 {
				sum[c] = into(VMULPS, basis[k][c], parent)
			} else {
				VFMADD231PS(basis[k][c], parent, sum[c])
			}
		}
	}
	for c, v := range sum {
		VMOVUPS(v, columnOf(out, 4*row+c))
	}
}
