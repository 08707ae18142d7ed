package images

// An axis maps pixels to samples, of which there are have for every per pixels.
type axis struct{ pixels, have, per int }

func (a axis) samples() int { return (a.pixels*a.have + a.per - 1) / a.per }

// A tap places a pixel between two samples, with the weight of the second in 256ths.
type tap struct{ first, second, weight int32 }

// tap takes each sample to lie at the centre of the pixels that it covers.
func (a axis) tap(pixel int) tap {
	position := max((2*pixel+1)*a.have*128/a.per-128, 0)
	return tap{int32(position >> 8), int32(min(position>>8+1, a.samples()-1)), int32(position & 255)}
}

// upsample returns a function that gives each row of a plane at the size of the
// image, interpolating linearly. A row is valid until the next call.
func upsample(samples []byte, stride int, across, down axis) func(y int) []byte {
	if across.have == across.per && down.have == down.per {
		return func(y int) []byte { return samples[y*stride:][:across.pixels] }
	}
	taps := make([]tap, across.pixels)
	for x := range taps {
		taps[x] = across.tap(x)
	}
	blend, row := make([]int32, across.samples()), make([]byte, across.pixels)
	return func(y int) []byte {
		t := down.tap(y)
		upper, lower := samples[int(t.first)*stride:][:len(blend)], samples[int(t.second)*stride:][:len(blend)]
		for x := range blend {
			blend[x] = int32(upper[x])*(256-t.weight) + int32(lower[x])*t.weight
		}
		for x, t := range taps {
			// Ties go up and down by turns, or colours would drift.
			row[x] = byte((blend[t.first]*(256-t.weight) + blend[t.second]*t.weight + 1<<15 - int32(x&1)) >> 16)
		}
		return row
	}
}

// A colourMatrix turns BT.601 YCbCr into RGB. Its factors have 16 bits of fraction.
type colourMatrix struct{ black, luma, redCr, greenCb, greenCr, blueCb int32 }

var (
	fullRange    = colourMatrix{0, 65536, 91881, 22554, 46802, 116130}
	limitedRange = colourMatrix{16, 76309, 104597, 25675, 53279, 132201} // luma 16 to 235, chroma 16 to 240
)

// convert fills a row with opaque RGBA8.
func (m colourMatrix) convert(dst, luma, cb, cr []byte) {
	clamp := func(v int32) byte { return byte(min(max(v>>16, 0), 255)) }
	cb, cr = cb[:len(luma)], cr[:len(luma)]
	for x := range luma {
		y, u, v := (int32(luma[x])-m.black)*m.luma+1<<15, int32(cb[x])-128, int32(cr[x])-128
		le.PutUint32(dst[x*4:], rgba(clamp(y+m.redCr*v), clamp(y-m.greenCb*u-m.greenCr*v), clamp(y+m.blueCb*u), 255))
	}
}

// interleave fills a row with opaque RGBA8.
func interleave(dst, r, g, b []byte) {
	for x := range r {
		le.PutUint32(dst[x*4:], rgba(r[x], g[x], b[x], 255))
	}
}
