package main

import (
	"fmt"
	"math"
)

// The general registers of the update.
const (
	rWorlds, rOut, rLocals, rPlan, rBlocks = "R0", "R1", "R2", "R3", "R4"
	rFirst, rSecond, rFetch, rPasses       = "R5", "R6", "R7", "R8"
	rLane, rBlockSize                      = "R9", "R10"
)

// rParents point at each parent, where they are loaded one by one.
var rParents = [quadLanes]string{"R11", "R12", "R13", "R14"}

// The vector registers of the update.
const (
	vBasis    quad = 0  // nine, row by row
	vPosition quad = 9  // three
	vSums     quad = 12 // four; before the product, the quaternion
	vTable    quad = 16 // four; before the product, the doubled quaternion
	vParent   quad = 20
	vScratch  quad = 21
	vIndex    quad = 22 // for each byte of the parents, its place in the table
	vOne      quad = 23
	vLaneSize quad = 24 // 4 in each byte
	vBytes    quad = 25 // 0, 1, 2, 3 in each lane
)

func basisAt(row, c int) quad { return vBasis + quad(3*row+c) }

// update computes world = parent × local for four nodes at a time.
//
// A parent comes before its child, so the low half of a block never needs the
// high half, and can be settled first. Every way of fetching the parents feeds
// the same arithmetic.
func (a *neon) update() {
	a.function("updateAsm", "worlds", "out", "locals", "plans", "blocks")
	a.op("MOVD $%d, %s", worldsSize, rBlockSize)
	a.splat(vOne, math.Float32bits(1))
	a.splat(vLaneSize, 0x04040404)
	a.splat(vBytes, 0x03020100)
	a.label("block")
	a.op("LDPW %v, (%s, %s)", place{rPlan, planFirst}, rFirst, rSecond)
	a.op("ADD %s, %s", rWorlds, rFirst)
	a.op("ADD %s, %s", rWorlds, rSecond)
	a.op("MOVWU %v, %s", place{rPlan, planFetch}, rFetch)
	for half := range 2 {
		a.local(half)
		a.updateHalf(half)
	}
	a.endBlock(rBlocks, place{rOut, worldsSize}, place{rLocals, localsSize}, place{rPlan, planSize})
}

// local loads four positions, and turns four quaternions and scales into 3×3 matrices.
func (a *neon) local(half int) {
	const q, w, doubled, jk, wi = vSums, vSums + 3, vTable, vParent, vScratch
	const squares = q // once q is needed no more
	a.comment("Half %d: the local position, and the rotation and scale as a matrix.", half)
	a.load(w, halfOf(rLocals, rotation+3, half))
	for i := range quad(3) {
		a.load(vPosition+i, halfOf(rLocals, position+int(i), half))
		a.load(q+i, halfOf(rLocals, rotation+int(i), half))
		a.fadd(doubled+i, q+i, q+i)
	}
	for i := range 3 {
		// m[k][j], m[j][k] = 2jk ± 2wi
		j, k := (i+1)%3, (i+2)%3
		a.fmul(jk, q+quad(j), doubled+quad(k))
		a.fmul(wi, w, doubled+quad(i))
		a.fadd(basisAt(k, j), jk, wi)
		a.fsub(basisAt(j, k), jk, wi)
	}
	for i := range quad(3) {
		a.fmul(squares+i, q+i, doubled+i)
	}
	for i := range 3 {
		// m[i][i] = 1 - 2jj - 2kk
		a.fadd(vScratch, squares+quad(i+1)%3, squares+quad(i+2)%3)
		a.fsub(basisAt(i, i), vOne, vScratch)
	}
	for c := range 3 {
		a.load(vScratch, halfOf(rLocals, scale+c, half))
		for row := range 3 {
			a.fmul(basisAt(row, c), basisAt(row, c), vScratch)
		}
	}
}

// updateHalf multiplies the locals by their parents, fetched as the plan says.
func (a *neon) updateHalf(half int) {
	name := func(label string) string { return fmt.Sprintf("%s%d", label, half) }
	// product emits the passes for one way of fetching a column of the parents into vParent.
	product := func(mode string, fetch func(c int)) {
		a.label(name(mode + "_pass"))
		for row := range 3 {
			a.comment("Row %d.", row)
			a.row(row, half, fetch)
		}
		a.op("SUB $1, %s", rPasses)
		a.op("CBNZ %s, %s", rPasses, name(mode+"_pass"))
		a.op("B %s", name("done"))
	}
	parents := place{rPlan, planParents + 2*quadLanes*half}

	a.comment("Four lanes hold at most four generations.")
	a.op("MOVWU %v, %s", place{rPlan, planPasses}, rPasses)
	a.op("MOVD $%d, %s", quadLanes, rLane)
	a.op("CMP %s, %s", rLane, rPasses)
	a.op("CSEL LO, %s, %s, %[1]s", rPasses, rLane)
	a.op("CMP $%d, %s", fetchDirect, rFetch)
	a.op("BEQ %s", name("direct_pass"))
	a.op("CMP $%d, %s", fetchTwo, rFetch)
	a.op("BHI %s", name("each"))

	a.comment("A parent's lane in the table is its low three bits, below its top bit.")
	a.op("FMOVD %v, F%d", parents, vParent)
	a.op("VUXTL V%d.H4, %[1]v", vParent)
	a.op("VUSHR $15, %v, %v", vParent, vScratch)
	a.op("VSLI $3, %v, %v", vScratch, vParent)
	a.move(vIndex, vBytes)
	a.mla(vIndex, vParent, vLaneSize)
	a.op("CMP $%d, %s", fetchOne, rFetch)
	a.op("BHI %s", name("two_pass"))

	product("one", func(c int) { a.lookUp(c, rFirst) })
	product("two", func(c int) { a.lookUp(c, rFirst, rSecond) })
	product("direct", func(c int) { a.load(vParent, halfOf(rFirst, c, half)) })

	a.label(name("each"))
	for i, parent := range rParents {
		a.op("MOVHU %v, %s", place{rPlan, parents.offset + 2*i}, parent)
		a.op("AND $%d, %s, %s", lanes-1, parent, rLane)
		a.op("LSR $3, %s", parent)
		a.op("MADD %s, %s, %s, %[3]s", rBlockSize, rWorlds, parent)
		a.op("ADD %s<<2, %s", rLane, parent)
	}
	product("each", func(c int) {
		a.op("FMOVS %v, F%d", halfOf(rParents[0], c, 0), vParent)
		for i := 1; i < quadLanes; i++ {
			a.op("FMOVS %v, F%d", halfOf(rParents[i], c, 0), vScratch)
			a.op("VMOV V%d.S[0], V%d.S[%d]", vScratch, vParent, i)
		}
	})
	a.label(name("done"))
}

// lookUp makes a table of column c of one or two blocks, and picks the parents from it.
func (a *neon) lookUp(c int, blocks ...string) {
	table := ""
	for i, block := range blocks {
		low := vTable + quad(2*i)
		a.op("FLDPQ %v, (F%d, F%d)", halfOf(block, c, 0), low, low+1)
		table += fmt.Sprintf(", V%d.B16, V%d.B16", low, low+1)
	}
	a.op("VTBL V%d.B16, [%s], V%d.B16", vIndex, table[len(", "):], vParent)
}

// row computes and stores one row of four worlds. All its loads come before its
// stores, because the parents may be in the block that it writes.
func (a *neon) row(row, half int, fetch func(c int)) {
	fetch(4*row + 3)
	a.move(vSums+3, vParent)
	for k := range 3 {
		fetch(4*row + k)
		a.fmla(vSums+3, vParent, vPosition+quad(k))
		multiply := a.fmla
		if k == 0 {
			multiply = a.fmul
		}
		for c := range 3 {
			multiply(vSums+quad(c), vParent, basisAt(k, c))
		}
	}
	for c := range 4 {
		a.store(halfOf(rOut, 4*row+c, half), vSums+quad(c))
	}
}
