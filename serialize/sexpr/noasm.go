//go:build !amd64 || purego || race

package sexpr

const accelerated = false

func vectorAsm(*[4]float32, *byte, int) int { panic("unreachable") }
