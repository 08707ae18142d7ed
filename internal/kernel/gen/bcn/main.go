// Bcn writes the assembly of internal/bcn. Each kernel does the same operations as its twin in
// Go, in the same order and with nothing fused, so both give the same bits.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is a language of its own
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise

	. "github.com/quarry/quarry/internal/kernel/gen/internal/avx" //nolint:revive,staticcheck // likewise
)

func main() {
	Write(colorSums, colorExtent, colorSort, load, principal, place, flatten, bestOfTwo, bestOfThree)
}

// A colour, the package's vec, takes one 128-bit register.
const vecSize = 16

func zero() Vector {
	v := XMM()
	VXORPS(v, v, v)
	return v
}

// spread copies channel c of v to all four.
func spread(v Op, c int) Vector { return X(VPERMILPS, Imm(uint64(c)*0b01010101), v) }

// dot returns the dot product in every channel.
func dot(v Op, w Vector) Vector {
	products := X(VMULPS, v, w)
	pairs := X(VADDPS, products, X(VPERMILPS, Imm(0b10110001), products))
	return X(VADDPS, pairs, X(VPERMILPS, Imm(0b01001110), pairs))
}

// dots returns the dot products of w with the four colours from vs on.
func dots(vs Mem, w Vector) Vector {
	addNeighbours := func(a, b Vector) Vector {
		return X(VADDPS, X(VSHUFPS, Imm(0b10001000), b, a), X(VSHUFPS, Imm(0b11011101), b, a))
	}
	product := func(i int) Vector { return X(VMULPS, vs.Offset(i*vecSize), w) }
	return addNeighbours(addNeighbours(product(0), product(1)), addNeighbours(product(2), product(3)))
}

func number(name string, value float32) Mem { return Repeat(name, value) }
