// Package avx has what the generators of AVX2 kernels share.
package avx

import (
	"encoding/binary"
	"slices"

	. "github.com/mmcloughlin/avo/build" //nolint:revive // avo is a language of its own
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"
)

// A Vector is a register of 128 or 256 bits.
type Vector = reg.VecVirtual

// Write runs each of the kernels' generators, and writes their code to the file that -out names.
func Write(kernels ...func()) {
	ConstraintExpr("!purego,!race")
	for _, kernel := range kernels {
		kernel()
	}
	Generate()
}

// Argument loads a function's argument into a new register.
func Argument(name string) reg.Register { return Load(Param(name), GP64()) }

// Address returns where an argument or a result is, for the AVX instructions that Load and Store do not use.
func Address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// At addresses the byte at an offset from base.
func At(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

// X runs an instruction whose result goes to a new register of 128 bits. As everywhere in
// Go's assembly, the operands are in the reverse of Intel's order: VSUBPS a, b gives b - a.
func X(instruction any, operands ...Op) Vector { return into(XMM(), instruction, operands) }

// Y is X for 256 bits.
func Y(instruction any, operands ...Op) Vector { return into(YMM(), instruction, operands) }

// R is X for a general register of 32 bits, whose upper half is then zero.
func R(instruction any, operands ...Op) reg.GPVirtual { return into(GP32(), instruction, operands) }

func into[T Op](result T, instruction any, operands []Op) T {
	switch o := slices.Concat(operands, []Op{result}); emit := instruction.(type) {
	case func(a, b Op):
		emit(o[0], o[1])
	case func(a, b, c Op):
		emit(o[0], o[1], o[2])
	case func(a, b, c, d Op):
		emit(o[0], o[1], o[2], o[3])
	default:
		emit.(func(...Op))(o...)
	}
	return result
}

var constants = map[string]Mem{}

// Table returns read-only data, which is declared when its name first comes up.
// Its size must be a multiple of 8.
func Table[T any](name string, values ...T) Mem {
	if _, known := constants[name]; !known {
		data, err := binary.Append(nil, binary.LittleEndian, values)
		if err != nil {
			panic(err)
		}
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for at := 0; at < len(data); at += 8 {
			DATA(at, U64(binary.LittleEndian.Uint64(data[at:])))
		}
	}
	return constants[name]
}

// Repeat returns a Table that fills 256 bits with a pattern.
func Repeat[T any](name string, pattern ...T) Mem {
	return Table(name, slices.Repeat(pattern, 32/binary.Size(pattern))...)
}
