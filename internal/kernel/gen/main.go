// Gen writes the kernel package's assembly. It is a module of its own, so that
// programs that use Quarry do not depend on avo.
package main

import (
	"flag"
	"log"
	"path/filepath"
)

// The layout of the kernel package's types, in bytes.
const (
	cacheLine     = 64
	lanes         = 8
	column        = 4 * lanes
	localsSize    = 10 * column
	worldsSize    = 12 * column
	boxesSize     = 6 * column
	transformSize = 10 * 4

	planParents = 0
	planFirst   = 16
	planSecond  = 20
	planFetch   = 24
	planPasses  = 28
	planSize    = 32
)

// The columns of a block of locals.
const (
	position = 0
	rotation = 3
	scale    = 7
)

// The values of a plan's fetch.
const (
	fetchDirect = iota
	fetchSame
	fetchOne
	fetchWindow
	fetchTwo
	fetchHalves
	fetchEach
)

func main() {
	dir := flag.String("dir", "..", "the folder of the kernel package")
	frame := flag.Bool("frame", false, "write frame_amd64.s instead: avo writes one file in a run")
	flag.Parse()
	if *frame {
		if err := writeFrame(filepath.Join(*dir, "frame_amd64.s")); err != nil {
			log.Fatal(err)
		}
		return
	}
	if err := writeNEON(filepath.Join(*dir, "neon_arm64.s")); err != nil {
		log.Fatal(err)
	}
	if err := writeAVX2(filepath.Join(*dir, "avx2_amd64.s")); err != nil {
		log.Fatal(err)
	}
}
