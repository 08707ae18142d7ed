package textures

import "github.com/quarry/quarry/internal/pixels"

// An alphaTest compares one channel with a cutoff. Averaging changes the share of pixels that
// pass, so foliage thins out with distance, unless each mip is adjusted to the share of the
// largest (Castaño, "Computing Alpha Mipmaps", 2010).
type alphaTest struct {
	channel int
	cutoff  float32
}

// lastBin is a multiple of 255, so that each 8-bit value has a bin of its own.
const lastBin = 255 * 16

type histogram [lastBin + 1]int

func binOf(v float32) int { return int(pixels.Unorm(v, lastBin)) }

// take counts off n items from the top. It returns the bin that has the last of them, and how
// many come from that bin.
func (h *histogram) take(n int) (bin, fromBin int) {
	for bin = lastBin; h[bin] == 0 || h[bin] < n; bin-- {
		n -= h[bin]
	}
	return bin, n
}

// tieBreak ranks equal pixels, by the R2 low-discrepancy sequence. A regular pattern such as
// a fence averages to a single value, and would otherwise either vanish or turn solid.
func tieBreak(x, y int) int {
	return int(uint64(uint32(x)*0xc13fa9a9+uint32(y)*0x91e10da5) * (lastBin + 1) >> 32)
}

// scan calls visit with the tested channel of each pixel.
func (t alphaTest) scan(p plane, visit func(v float32, x, y int)) {
	row := make([]pixels.Color, p.width)
	for y := range p.height {
		p.read(row, y)
		for x := range row {
			visit(row[x][t.channel], x, y)
		}
	}
}

// coverage returns the share of p's pixels that pass, once they are stored in 8 bits.
func (t alphaTest) coverage(p plane) float64 {
	passing := 0
	t.scan(p, func(v float32, _, _ int) {
		if float32(pixels.Unorm(v, 255))/255 >= t.cutoff {
			passing++
		}
	})
	return float64(passing) / float64(p.width*p.height)
}

// A remap moves a channel's values so that those in the bins above one pass an alpha test, and
// those below it fail. It keeps their order, and leaves 0 and 1 alone.
type remap struct {
	alphaTest
	bin, tie int // in that bin, the pixels whose tieBreak is at least tie pass
}

// remapFor returns the remap that gives p the wanted coverage, or nil if it has that already.
func (t alphaTest) remapFor(p plane, coverage float64) *remap {
	count := func(share float64) int { return int(mul(share, float64(p.width*p.height)) + 0.5) }
	if count(coverage) == count(t.coverage(p)) {
		return nil
	}
	var values, ties histogram
	t.scan(p, func(v float32, _, _ int) { values[binOf(v)]++ })
	bin, wanted := values.take(count(coverage))
	if wanted == 0 {
		return &remap{t, bin, lastBin + 1}
	}
	t.scan(p, func(v float32, x, y int) {
		if binOf(v) == bin {
			ties[tieBreak(x, y)]++
		}
	})
	tie, _ := ties.take(wanted)
	return &remap{t, bin, tie}
}

func (r *remap) apply(row []pixels.Color, y int) {
	// A gap on each side of the cutoff keeps the error of compression from crossing it.
	const gap = 1.0 / 16
	fail, pass := max(r.cutoff-gap, 0), min(r.cutoff+gap, 1)
	for x := range row {
		v := &row[x][r.channel]
		switch bin := binOf(*v); {
		case bin > r.bin:
			*v = 1 - mul(1-pass, float32(lastBin-bin)/float32(lastBin-r.bin))
		case bin < r.bin:
			*v = mul(fail, float32(bin)/float32(r.bin))
		case tieBreak(x, y) >= r.tie:
			*v = pass
		default:
			*v = fail
		}
	}
}
