package kernel

import "unsafe"

// A Plan tells the update where the parents of a block's eight lanes are.
type Plan struct {
	parents [Lanes]uint16 // positions among the worlds; inSecond marks those in the second block
	first   uint32        // the offset in bytes of the block of the first parent
	second  uint32        // and of the last
	fetch   uint32
	passes  uint32
}

// The ways to fetch a block's parents. NEON takes the second as the third, and the
// last two as one.
const (
	fetchDirect = iota // they are the lanes of one block, in order
	fetchSame          // they are all one node: broadcast it
	fetchOne           // they lie in one block: permute it
	fetchWindow        // they lie among eight in a row, across two blocks: blend those and permute
	fetchTwo           // they lie in any two: permute both and blend
	fetchHalves        // each is four places before its child, as in a level of that width
	fetchEach          // they lie anywhere: load them one by one
)

// inSecond is also the most worlds that plans can address.
const inSecond = 1 << 15

// Set plans the block at worlds[at]. The parents are in rising order, and each
// comes before its child.
//
// A level narrower than a block puts parents and children in the same block. The
// kernel then repeats its multiplication, and each pass settles one generation.
func (p *Plan) Set(at int, parents *[Lanes]uint16) {
	const blockBytes = uint32(unsafe.Sizeof(Worlds{}))
	first, last := parents[0]/Lanes, parents[Lanes-1]/Lanes
	*p = Plan{parents: *parents, first: uint32(first) * blockBytes, second: uint32(last) * blockBytes, passes: 1}
	if int(last) == at {
		var generation [Lanes]uint32
		for i, parent := range parents {
			if int(parent/Lanes) == at {
				generation[i] = generation[parent%Lanes] + 1
			}
			p.passes = max(p.passes, generation[i]+1)
		}
	}
	const half = Lanes / 2
	consecutive := true
	for i, parent := range parents {
		consecutive = consecutive && parent == parents[0]+uint16(i)
	}
	switch {
	case parents[0] == parents[Lanes-1]:
		p.fetch = fetchSame
	case first == last && consecutive:
		p.fetch = fetchDirect
	case first == last:
		p.fetch = fetchOne
	case consecutive && int(parents[half]) == at*Lanes:
		p.fetch = fetchHalves
	default:
		p.setAcross(first, last)
	}
}

// setAcross chooses the fetch for parents that lie in several blocks, from first to last.
func (p *Plan) setAcross(first, last uint16) {
	parents := p.parents
	if p.fetch = fetchTwo; parents[Lanes-1]-parents[0] < Lanes {
		p.fetch = fetchWindow
	}
	for i, parent := range parents {
		switch parent / Lanes {
		case first:
		case last:
			p.parents[i] |= inSecond
		default:
			p.parents, p.fetch = parents, fetchEach
			return
		}
	}
}
