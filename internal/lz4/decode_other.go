//go:build !amd64 || purego || race

package lz4

const accelerated = false

// These let the callers compile, and accelerated keeps them from being called.
var (
	decodeOneAsm func(*cursor)
	decodeTwoAsm func(*[2]cursor)
)
