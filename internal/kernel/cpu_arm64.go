//go:build !purego && !race

package kernel

// Every arm64 processor has NEON.
const (
	instructionSet = "neon"
	accelerated    = true
)
