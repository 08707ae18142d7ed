//go:build !amd64 || purego || race

package sexpr

const accelerated = false

// This lets the caller compile, and accelerated keeps it from being called.
func vectorAsm(*[4]float32, *byte, int) (_ int) { return }
