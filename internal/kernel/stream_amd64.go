//go:build !purego && !race

package kernel

import (
	"math"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

// CacheBlocks returns how many blocks fit the processor's cache. An update of more
// than that is faster by [Stream].
func CacheBlocks() int {
	if !accelerated {
		return math.MaxInt
	}
	return max(cpuid.CPU.Cache.L3, 16<<20) / int(unsafe.Sizeof(Locals{})+unsafe.Sizeof(Worlds{})+unsafe.Sizeof(Plan{}))
}

// Stream is Update that also writes each new block to copies, past the cache. That
// spares reading the old ones from memory. Copies must be aligned to a cache line.
func Stream(copies, worlds []Worlds, at int, locals []Locals, plans []Plan) {
	if !accelerated {
		streamGo(copies, worlds, at, locals, plans)
		return
	}
	for i := 0; i < len(plans); i += chunk {
		streamChunk(copies[i:], worlds, at+i, locals[i:], plans[i:min(i+chunk, len(plans))])
	}
	fence()
}

//go:noinline
func streamChunk(copies, worlds []Worlds, at int, locals []Locals, plans []Plan) {
	_, _, _ = copies[len(plans)-1], worlds[at+len(plans)-1], locals[len(plans)-1]
	streamAsm(&worlds[0], &worlds[at], &locals[0], &plans[0], len(plans), &copies[0])
}

//go:noescape
func streamAsm(worlds, out *Worlds, locals *Locals, plans *Plan, blocks int, copies *Worlds)

// fence orders the stores that went past the cache before all later ones.
func fence()
