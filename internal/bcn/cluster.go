package bcn

import "math/bits"

// A line runs between two endpoints.
type line struct{ a, b vec }

// A cluster is the pixels of one subset, to which BC6H and BC7 fit a line.
// The assembly knows its layout, and a placement's.
type cluster struct {
	n       int
	pixel   [16]uint8 // where each is in the block
	offsets points    // from the mean
	mean    vec
	scatter scatter
	axis    vec     // the principal one
	spread  float32 // the part of the scatter's trace that lies along the axis
	extent  line    // the stretch of the axis that the pixels cover
}

// load takes the pixels in mask, which is not 0.
func (c *cluster) load(pixels *points, mask uint16) {
	if accelerated {
		loadAsm(c, pixels, uint64(mask))
		return
	}
	var sum vec
	n := 0
	for ; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros16(mask) & 15
		c.pixel[n&15], c.offsets[n&15] = uint8(i), pixels[i]
		sum = sum.add(pixels[i])
		n++
	}
	count := float32(n)
	mean := vec{sum.r / count, sum.g / count, sum.b / count, sum.a / count} // exact for a constant channel
	var r vec
	var gg, gb, ga, bb, ba, aa float32
	offsets := c.offsets[:n]
	for i := range offsets {
		p := offsets[i].sub(mean)
		offsets[i] = p
		r = r.add(p.times(p.r))
		gg, gb, ga = gg+mul(p.g, p.g), gb+mul(p.g, p.b), ga+mul(p.g, p.a)
		bb, ba, aa = bb+mul(p.b, p.b), ba+mul(p.b, p.a), aa+mul(p.a, p.a)
	}
	c.n, c.mean = n, mean
	c.scatter = scatter{r, vec{r.g, gg, gb, ga}, vec{r.b, gb, bb, ba}, vec{r.a, ga, ba, aa}}
	c.axis, c.spread = c.scatter.principal()

	// Integers give the least and the most without a branch.
	axis, least, most := c.axis.times(64), int32(0), int32(0)
	for i := range offsets {
		at := int32(offsets[i].dot(axis))
		least, most = min(least, at), max(most, at)
	}
	axis = c.axis.times(1.0 / 64)
	c.extent = line{mean.add(axis.times(float32(least))), mean.add(axis.times(float32(most)))}
}

// A placement describes where a cluster's pixels were put on a line, as weights from 0 to 1.
type placement struct {
	mean    float32 // of the weights
	squares float32 // their summed squares, about that mean
	moment  vec     // the sum of the offsets, each times its weight
	err     float32 // the summed squared error, leaving aside the decoder's rounding
}

// A stop is one of the points that an index can pick on a line.
type stop struct {
	weight float32
	index  uint8
}

// stops gives, by the bits of an index, the stop nearest to each 128th of a line.
var stops = func() (all [5][128]stop) {
	for bits := 2; bits <= 4; bits++ {
		w, index := weights[bits], 0
		for at := range all[bits] {
			if index+1 < len(w) && int32(at) >= w[index]+w[index+1] {
				index++
			}
			all[bits][at] = stop{float32(w[index]) / 64, uint8(index)}
		}
	}
	return all
}()

// place sets the index of each of the cluster's pixels to the nearest stop on l.
func (c *cluster) place(picks *indices, l line, indexBits int) (placed placement) {
	table := &stops[indexBits]
	if accelerated {
		placeAsm(&placed, c, picks, &l, table)
		return placed
	}
	direction, toMean := l.b.sub(l.a), c.mean.sub(l.a)
	length := direction.norm()
	scaled := direction.times(128 / (length + 1.0/1024))
	start := toMean.dot(scaled)
	var sum, squares float32
	var moment vec
	for i := range c.offsets[:c.n] {
		p := c.offsets[i]
		s := table[min(max(int(p.dot(scaled)+start), 0), 127)]
		picks[c.pixel[i]&15] = s.index
		sum, squares, moment = sum+s.weight, squares+mul(s.weight, s.weight), moment.add(p.times(s.weight))
	}
	n := float32(c.n)
	mean := sum / n
	squares -= mul(sum, mean)
	shift := toMean.sub(direction.times(mean))
	err := c.scatter.trace() - mul(2, direction.dot(moment)) + mul(length, squares) + mul(n, shift.norm())
	return placement{mean, squares, moment, err}
}

// solve returns the line that serves p best, by least squares.
func (c *cluster) solve(p *placement) line {
	if p.squares < 1.0/1024 {
		return line{c.mean, c.mean}
	}
	direction := p.moment.times(1 / p.squares)
	a := c.mean.sub(direction.times(p.mean))
	return line{a, a.add(direction)}
}

// leverage returns how far the second endpoint should move, against the first, to make up
// for a unit of error in the first.
func (c *cluster) leverage(p *placement) float32 {
	if p.squares < 1.0/1024 {
		return 1
	}
	sum := mul(float32(c.n), p.mean)
	squares := p.squares + mul(sum, p.mean)
	return (sum - squares) / squares
}

// orient clears the top bit of a subset's anchor index, which has no place in a block, by
// reversing the subset's indices. It reports whether it did, so that the endpoints must be swapped.
func orient(picks *indices, s subset, indexBits int) bool {
	if picks[s.anchor]>>(indexBits-1) == 0 {
		return false
	}
	last := uint8(1<<indexBits - 1)
	for i := range picks {
		picks[i] ^= last & -uint8(s.mask>>i&1)
	}
	return true
}
