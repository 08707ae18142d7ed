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

func binOf(v float32) int { return int(pixels.Unorm(v, lastBin)) }

// survey returns the histogram of the channel, and how many pixels pass once stored in 8 bits.
func (t alphaTest) survey(p plane) (histogram []int, passing int) {
	histogram = make([]int, lastBin+1)
	row := make([]pixels.Color, p.width)
	for y := range p.height {
		p.read(row, y)
		for i := range row {
			v := row[i][t.channel]
			histogram[binOf(v)]++
			if float32(pixels.Unorm(v, 255))/255 >= t.cutoff {
				passing++
			}
		}
	}
	return histogram, passing
}

// coverage returns the share of p's pixels that pass.
func (t alphaTest) coverage(p plane) float64 {
	_, passing := t.survey(p)
	return float64(passing) / float64(p.width*p.height)
}

// A remap moves a channel's values so that those in the bins above one pass an alpha test, and
// those below it fail. It keeps their order, and leaves 0 and 1 alone.
type remap struct {
	alphaTest
	bin   int
	share uint64 // of the pixels in that bin that pass, out of 2^32
}

// remapFor returns the remap that gives p the wanted coverage, or nil if it has that already.
func (t alphaTest) remapFor(p plane, coverage float64) *remap {
	histogram, passing := t.survey(p)
	wanted := int(mul(coverage, float64(p.width*p.height)) + 0.5)
	if wanted == passing {
		return nil
	}
	bin := lastBin
	for ; histogram[bin] == 0 || histogram[bin] < wanted; bin-- {
		wanted -= histogram[bin]
	}
	return &remap{t, bin, uint64(wanted) << 32 / uint64(histogram[bin])}
}

func (r *remap) apply(row []pixels.Color, y int) {
	// The gap around the cutoff keeps rounding, and most compression error, from crossing it.
	const gap = 3.0 / 255
	fail, pass := max(r.cutoff-gap, 0), min(r.cutoff+gap, 1)
	for x := range row {
		v := &row[x][r.channel]
		// A regular pattern, such as a fence, averages to one value, so ties are dithered.
		// The factors are those of the R2 low-discrepancy sequence.
		threshold := uint64(uint32(x)*0xc13fa9a9 + uint32(y)*0x91e10da5)
		switch bin := binOf(*v); {
		case bin > r.bin:
			*v = 1 - mul(1-pass, float32(lastBin-bin)/float32(lastBin-r.bin))
		case bin < r.bin:
			*v = mul(fail, float32(bin)/float32(r.bin))
		case threshold < r.share:
			*v = pass
		default:
			*v = fail
		}
	}
}
