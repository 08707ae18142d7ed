//go:build !amd64 || purego || race

package kernel

import "math"

// CacheBlocks has no limit here, where Stream has no assembly and gains nothing.
func CacheBlocks() int { return math.MaxInt }

// Stream is Update that also writes each new block to copies.
func Stream(copies, worlds []Worlds, at int, locals []Locals, plans []Plan) {
	streamGo(copies, worlds, at, locals, plans)
}
