package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

// An update is a function being written that computes world = parent × local for
// eight nodes at a time.
//
// The nine columns of the local rotation and scale stay in registers. A row of
// the world needs only the same row of the parent, so the parent's columns pass
// through one register, each feeding the row's four sums. With one for the
// permutation and one for a blend, that is all sixteen.
type update struct {
	worlds, out, locals, plan, blocks reg.Register
	copies                            reg.Register // if set, where each world also goes, past the cache

	first  reg.Register // where the plan's first offset points
	passes reg.Register
	basis  [3][3]Vector

	lowLanes Mem
}

// A fetch emits the load of column c of the parents.
type fetch func(c int) Vector

// avx2Updates writes the update twice. In the cache, prefetching gains nothing over
// what the processor does itself; the second form is for scenes that outgrow it.
func avx2Updates() {
	u := update{lowLanes: GLOBL("lowLanes", RODATA|NOPTR)} // from entry 7-n on, a mask of the n lowest lanes
	for i := range 2*lanes - 1 {
		DATA(4*i, I32((i-(lanes-1))>>31))
	}

	TEXT("updateAsm", NOSPLIT, "func(worlds, out, locals, plans *byte, blocks int)")
	u.block()
	u.end()

	TEXT("streamAsm", NOSPLIT, "func(worlds, out, locals, plans *byte, blocks int, copies *byte)")
	u.copies = Argument("copies")
	u.block()
	u.end(stride{u.copies, worldsSize})

	TEXT("fence", NOSPLIT, "func()")
	SFENCE()
	RET()
}

func (u *update) end(more ...stride) {
	endBlock(u.blocks, append(more, stride{u.out, worldsSize}, stride{u.locals, localsSize}, stride{u.plan, planSize})...)
}

// block loads the arguments, and emits the work on one block.
func (u *update) block() {
	u.worlds, u.out, u.locals = Argument("worlds"), Argument("out"), Argument("locals")
	u.plan, u.blocks = Argument("plans"), Argument("blocks")
	Label("block")
	if u.copies != nil {
		const ahead = 8 // blocks
		for line := 0; line < localsSize; line += cacheLine {
			PREFETCHT0(Mem{Base: u.locals, Disp: ahead*localsSize + line})
		}
		PREFETCHT0(u.field(2 * ahead * planSize))
	}
	u.first, u.passes = u.address(planFirst), GP32()
	u.compose()

	// Each way tests for its own fetch, and otherwise passes the block on to the next.
	for _, way := range []struct {
		name  string
		fetch uint64
		emit  func()
	}{
		{"direct", fetchDirect, u.direct},
		{"same", fetchSame, u.same},
		{"window", fetchWindow, u.window},
		{"one", fetchOne, u.one},
		{"two", fetchTwo, u.two},
		{"halves", fetchHalves, u.halves},
	} {
		CMPL(u.field(planFetch), Imm(way.fetch))
		JNE(LabelRef("not_" + way.name))
		way.emit()
		JMP(LabelRef("next"))
		Label("not_" + way.name)
	}
	u.each()
	Label("next")
}

func (u *update) field(offset int) Mem { return Mem{Base: u.plan, Disp: offset} }

// address returns where one of the plan's offsets points.
func (u *update) address(offset int) reg.Register {
	address := GP64()
	MOVL(u.field(offset), address.As32())
	ADDQ(u.worlds, address)
	return address
}

// order returns the parents. A permutation reads the low bits of each, and a blend its sign.
func (u *update) order() Vector {
	v := YMM()
	VPMOVSXWD(u.field(planParents), v)
	return v
}

// firstLane returns the lane that the first parent has in its block.
func (u *update) firstLane() reg.Register {
	lane := GP64()
	MOVBQZX(u.field(planParents), lane)
	ANDQ(Imm(lanes-1), lane)
	return lane
}

func permuted(block reg.Register, c int, order Vector) Vector {
	return Y(VPERMPS, columnOf(block, c), order)
}

func (u *update) direct() {
	u.product(u.storeFinal, func(c int) Vector { return load(columnOf(u.first, c)) })
}

func (u *update) same() {
	LEAQ(Mem{Base: u.first, Index: u.firstLane(), Scale: 4}, u.first)
	u.product(u.storeFinal, func(c int) Vector { return broadcast(columnOf(u.first, c)) })
}

func (u *update) one() {
	order := u.order()
	u.product(u.storeFinal, func(c int) Vector { return permuted(u.first, c, order) })
}

func (u *update) window() {
	Comment("The lanes below the first parent's come from the next block.")
	lane, masks := u.firstLane(), GP64()
	XORQ(Imm(lanes-1), lane)
	LEAQ(u.lowLanes, masks)
	inNext, order := load(Mem{Base: masks, Index: lane, Scale: 4}), u.order()
	u.repeat("window", func(c int) Vector {
		v := load(columnOf(u.first, c))
		VBLENDVPS(inNext, columnOf(u.first, c+12), v, v)
		VPERMPS(v, order, v)
		return v
	})
}

func (u *update) two() {
	second, order := u.address(planSecond), u.order()
	u.repeat("two", func(c int) Vector {
		v := permuted(u.first, c, order)
		VBLENDVPS(order, permuted(second, c, order), v, v)
		return v
	})
}

// halves settles the low half, and then the high one, which holds its children.
func (u *update) halves() {
	for half := range 2 {
		u.product(func(c int, v Vector) {
			if to := columnOf(u.out, c); half == 0 {
				VMOVUPS(v.AsX(), to)
			} else {
				VEXTRACTF128(Imm(1), v, to.Offset(column/2))
			}
		}, func(c int) Vector {
			v := YMM()
			VBROADCASTF128(columnOf(u.out, c).Offset([]int{column/2 - worldsSize, 0}[half]), v)
			return v
		})
	}
	u.copyBlock()
}

func (u *update) each() {
	var parent [lanes]reg.Register
	for i := range parent {
		// Parent p is at (p-lane)/8*384 + lane*4 = 48p - 44*lane.
		address, lane := GP64(), GP64()
		MOVWQZX(u.field(planParents+2*i), address)
		MOVQ(address, lane)
		ANDQ(Imm(lanes-1), lane)
		IMUL3Q(Imm(worldsSize/lanes), address, address)
		IMUL3Q(Imm(worldsSize/lanes-4), lane, lane)
		SUBQ(lane, address)
		ADDQ(u.worlds, address)
		parent[i] = address
	}
	u.repeat("each", func(c int) Vector {
		v := broadcast(columnOf(parent[0], c))
		for i := 1; i < lanes; i++ {
			VBLENDPS(Imm(1<<i), broadcast(columnOf(parent[i], c)), v, v)
		}
		return v
	})
}

// compose turns eight quaternions and scales into 3×3 matrices. It adds rather
// than fuses, because the product that follows keeps the multipliers busy.
func (u *update) compose() {
	Comment("The local rotation and scale, as a matrix.")
	var q [3]Vector
	for i := range q {
		q[i] = load(columnOf(u.locals, rotation+i))
	}
	w, m := load(columnOf(u.locals, rotation+3)), &u.basis
	for i := range q {
		j, k := (i+1)%3, (i+2)%3
		jk, wi := Y(VMULPS, q[j], q[k]), Y(VMULPS, w, q[i])
		m[k][j], m[j][k] = Y(VADDPS, wi, jk), Y(VSUBPS, wi, jk)
	}
	for i := range q {
		VMULPS(q[i], q[i], q[i])
	}
	for i := range q {
		m[i][i] = Y(VADDPS, q[(i+1)%3], q[(i+2)%3])
	}
	// So far m holds jk ± wi, and jj + kk on the diagonal. A column with scale s
	// is 2s times that, and on the diagonal s less 2s times it.
	for c := range m {
		s := load(columnOf(u.locals, scale+c))
		doubled := Y(VADDPS, s, s)
		VFNMADD213PS(s, doubled, m[c][c])
		VMULPS(doubled, m[(c+1)%3][c], m[(c+1)%3][c])
		VMULPS(doubled, m[(c+2)%3][c], m[(c+2)%3][c])
	}
}

// repeat emits the product once for each generation in the block.
func (u *update) repeat(name string, parents fetch) {
	MOVL(u.field(planPasses), u.passes)
	Label(name + "_pass")
	u.product(u.store, parents)
	DECL(u.passes)
	JNZ(LabelRef(name + "_pass"))
	u.copyBlock()
}

func (u *update) store(c int, v Vector) { VMOVUPS(v, columnOf(u.out, c)) }

// storeFinal stores a column that no later pass changes, and its copy.
func (u *update) storeFinal(c int, v Vector) {
	if u.store(c, v); u.copies != nil {
		VMOVNTPS(v, columnOf(u.copies, c))
	}
}

func (u *update) copyBlock() {
	for c := 0; u.copies != nil && c < worldsSize/column; c++ {
		VMOVNTPS(load(columnOf(u.out, c)), columnOf(u.copies, c))
	}
}

// product computes and stores eight worlds, row by row. All of a row's loads come
// before its stores, because the parents may be in the block that it writes.
func (u *update) product(store func(c int, v Vector), parents fetch) {
	for row := range 3 {
		Commentf("Row %d.", row)
		var sum [4]Vector
		sum[3] = parents(4*row + 3)
		for k := range 3 {
			parent := parents(4*row + k)
			VFMADD231PS(columnOf(u.locals, position+k), parent, sum[3])
			for c := range 3 {
				if k == 0 {
					sum[c] = Y(VMULPS, u.basis[k][c], parent)
				} else {
					VFMADD231PS(u.basis[k][c], parent, sum[c])
				}
			}
		}
		for c, v := range sum {
			store(4*row+c, v)
		}
	}
}
