package bcn

import "math"

// Summed squared errors of a block, below which a kind of mode is not worth trying.
const (
	goodForOneLine  = 8
	goodForTwoLines = 150
)

// A bc7Search holds the best encoding of a block so far.
type bc7Search struct {
	pixels points
	opaque bool
	best   bc7Block
	err    float32
}

// encodeBC7 fits one line to the whole block. While error remains it goes on to the modes
// with a separate channel, two lines and three, fitting only those whose estimate is promising.
func encodeBC7(dst []byte, src *byteBlock) {
	if string(src[:60]) == string(src[4:]) {
		flat := flatBC7([4]uint8(src[:]))
		flat.pack(dst)
		return
	}
	s := bc7Search{err: math.MaxFloat32}
	alpha := uint8(255)
	for i := range s.pixels {
		s.pixels[i] = byteVec([4]uint8(src[4*i:]))
		alpha &= src[4*i+3]
	}
	s.opaque = alpha == 255

	var whole [1]cluster
	whole[0].load(&s.pixels, wholeBlock)
	s.try(6, 0, whole[:])
	if s.err > goodForOneLine {
		s.tryPartitions(&whole[0])
	}
	if s.err > goodForOneLine {
		s.trySeparateChannel(&whole[0])
	}
	s.best.finish()
	s.best.pack(dst)
}

// flatBC7 encodes one colour exactly. In mode 5, index 1 reaches every value from the
// 7-bit endpoint below it and one nearby.
func flatBC7(color [4]uint8) bc7Block {
	b := bc7Block{mode: 5}
	for c, v := range color[:3] {
		around := grids[7][anyParity].around[v]
		b.ends[0][c], b.ends[1][c] = v, v
		if v != around[0] && v != around[1] {
			b.ends[0][c], b.ends[1][c] = around[0], around[1]
			if uint8(interpolate(int32(around[0]), int32(around[1]), weights[2][1])) != v {
				b.ends[0][c], b.ends[1][c] = around[1], around[0]
			}
		}
	}
	b.ends[0][3], b.ends[1][3] = color[3], color[3]
	for i := range b.color {
		b.color[i] = 1
	}
	return b
}

func (s *bc7Search) tryPartitions(whole *cluster) {
	var (
		finder   shapeFinder
		clusters [3]cluster
	)
	split := func(n, shape int) []cluster {
		subsets := partition(n, shape)
		for i := range n {
			clusters[i].load(&s.pixels, subsets[i].mask)
		}
		return clusters[:n]
	}
	finder.load(whole)
	if !s.opaque {
		if shape, err := finder.bestOfTwo(64, 2); err < s.err {
			s.try(7, shape, split(2, shape))
		}
		return
	}
	if shape, err := finder.bestOfTwo(64, 3); err < s.err {
		// Mode 3 has the finer endpoints, and mode 1 the finer indices.
		two := split(2, shape)
		spread := two[0].spread + two[1].spread
		if spread < 2000 {
			s.try(3, shape, two)
		}
		if spread > 200 {
			s.try(1, shape, two)
		}
	}
	if s.err > goodForTwoLines {
		if shape, err := finder.bestOfThree(64, 2); err < s.err {
			s.try(2, shape, split(3, shape))
		}
		if shape, err := finder.bestOfThree(16, 3); err < s.err {
			s.try(0, shape, split(3, shape))
		}
	}
}

// try fits a mode in which a pixel has one index.
func (s *bc7Search) try(mode, shape int, clusters []cluster) {
	m := &bc7Modes[mode]
	b := bc7Block{mode: mode, shape: shape}
	var err float32
	for i := range clusters {
		err += fitBC7(&clusters[i], (*[2][4]uint8)(b.ends[2*i:]), &b.color, precision{m.color, m.alpha, m.parity}, m.index)
		if err >= s.err {
			return
		}
	}
	s.best, s.err = b, err
}

// finish turns lines around where an anchor's index would not fit.
func (b *bc7Block) finish() {
	m := &bc7Modes[b.mode]
	colorBits, alphaBits := b.indexBits()
	subsets := partition(m.subsets, b.shape)
	for i, s := range subsets[:m.subsets] {
		from, to := &b.ends[2*i], &b.ends[2*i+1]
		turned := orient(&b.color, s, colorBits)
		if turned {
			*from, *to = *to, *from
		}
		if alphaBits > 0 && orient(&b.alpha, s, alphaBits) != turned {
			from[3], to[3] = to[3], from[3]
		}
	}
}
