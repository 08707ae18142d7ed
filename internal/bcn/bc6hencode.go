package bcn

import "math"

// halfSteps is how many stretched values a step of a half's bits spans.
const halfSteps = 64.0 / 31

// A bc6hSearch holds the best encoding of a block so far.
type bc6hSearch struct {
	best bc6hBlock
	err  float32
}

// encodeBC6H fits one line to the block and, unless that is within about 0.2% of each value, two.
func encodeBC6H(dst []byte, src *halfBlock) {
	var pixels points
	for i := range pixels {
		pixels[i] = vec{r: stretchHalf(src[8*i:]), g: stretchHalf(src[8*i+2:]), b: stretchHalf(src[8*i+4:])}
	}
	s := bc6hSearch{err: math.MaxFloat32}
	var clusters [2]cluster
	clusters[0].load(&pixels, wholeBlock)
	s.try(0, clusters[:1])
	if s.err > 48*9*halfSteps*halfSteps {
		var finder shapeFinder
		finder.load(&clusters[0])
		if shape, err := finder.bestOfTwo(32, 3); err < s.err {
			clusters[0].load(&pixels, ^twoSubsets[shape].mask)
			clusters[1].load(&pixels, twoSubsets[shape].mask)
			s.try(shape, clusters[:])
		}
	}
	s.best.pack(dst)
}

// stretchHalf returns the middle of the stretched values that decode to the half in src.
func stretchHalf(src []byte) float32 {
	const infinity = 0x7c00
	h := le.Uint16(src)
	if h > infinity { // NaN or negative
		h = 0
	}
	return mul(float32(min(h, infinity-1)), halfSteps) + 0.5
}

// try fits a line to each cluster, and stores them in the most precise mode that can hold them.
func (s *bc6hSearch) try(shape int, clusters []cluster) {
	b := bc6hBlock{shape: shape}
	subsets, indexBits := partition(len(clusters), shape), 5-len(clusters)
	var lines [2]line
	for i := range clusters {
		placed := clusters[i].place(&b.picks, clusters[i].extent, indexBits)
		l := clusters[i].solve(&placed)
		// Turning a line changes the differences that are stored, so it comes before choosing a mode.
		if orient(&b.picks, subsets[i], indexBits) {
			l.a, l.b = l.b, l.a
		}
		lines[i] = l
	}
	for i := range bc6hModes {
		if b.mode = &bc6hModes[i]; b.mode.subsets != len(clusters) {
			continue
		}
		for n, l := range lines[:len(clusters)] {
			b.setEnd(2*n, l.a)
			b.setEnd(2*n+1, l.b)
		}
		if !b.fits() {
			continue
		}
		var err float32
		for n := range clusters {
			err += clusters[n].place(&b.picks, line{b.end(2 * n), b.end(2*n + 1)}, indexBits).err
			if orient(&b.picks, subsets[n], indexBits) {
				from, to := (*[3]int32)(b.ends[6*n:]), (*[3]int32)(b.ends[6*n+3:])
				*from, *to = *to, *from
			}
		}
		if b.fits() {
			if err < s.err {
				s.best, s.err = b, err
			}
			return
		}
	}
}

func (b *bc6hBlock) setEnd(n int, want vec) {
	for c, v := range [3]float32{want.r, want.g, want.b} {
		b.ends[3*n+c] = int32(min(max(int(v+0.5), 0), 0xffff) >> (16 - b.mode.bits))
	}
}

func (b *bc6hBlock) end(n int) vec {
	channel := func(c int) float32 { return float32(stretch(b.ends[3*n+c], b.mode.bits, 16)) }
	return vec{r: channel(0), g: channel(1), b: channel(2)}
}

// fits reports whether the mode has room for the endpoints' differences from the first.
func (b *bc6hBlock) fits() bool {
	m := b.mode
	for i := 3; i < 6*m.subsets && m.relative(); i++ {
		if d := b.ends[i] - b.ends[i%3]; d != signExtend(d, m.rest[i%3]) {
			return false
		}
	}
	return true
}
