package textures

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
	"github.com/quarry/quarry/internal/raw"
)

// A space converts between stored pixels and the values that may be averaged: linear light,
// weighted by alpha where alpha is coverage, and directions for normals.
type space struct {
	from           asset.PixelFormat
	fromSRGB, srgb bool
	covered        bool // weigh colours by alpha
	normals        bool
	opaque         bool // nothing reads alpha, so do not spend a block's bits on it
}

// leastWeight is what a colour under alpha 0 weighs: too little to tint a visible
// neighbour, but enough to survive where all its neighbours are transparent too.
const leastWeight = 1.0 / (1 << 24)

// enter converts a row of the source, in place.
func (s *space) enter(row []pixels.Color) {
	if isFloat(s.from) {
		for i := range row {
			p := &row[i]
			p[0], p[1], p[2], p[3] = finite(p[0]), finite(p[1]), finite(p[2]), finite(p[3])
		}
	}
	switch {
	case s.normals:
		for i := range row {
			s.enterNormal(&row[i])
		}
	case s.fromSRGB:
		t := srgb()
		for i := range row {
			p := &row[i]
			p[0], p[1], p[2] = t.decode(p[0]), t.decode(p[1]), t.decode(p[2])
		}
	}
	if s.covered {
		for i := range row {
			p := &row[i]
			p[3] = min(max(p[3], 0), 1)
			scaleRGB(p, p[3]+leastWeight)
		}
	}
}

// A byteTable does the work of [space.enter] for RGBA8 that is not normals, by looking it up.
type byteTable struct {
	color, alpha [256]float32
	covered      bool
}

func (s *space) byteTable() *byteTable {
	t := &byteTable{covered: s.covered}
	for i := range t.color {
		v := float32(i) / 0xff
		if t.color[i], t.alpha[i] = v, v; s.fromSRGB {
			t.color[i] = srgb().decode(v)
		}
	}
	return t
}

func (t *byteTable) enter(dst []pixels.Color, row []byte) {
	src := raw.Slice[[4]byte](row)
	dst = dst[:len(src)]
	for i := range src {
		from, to := &src[i], &dst[i]
		r, g, b, a := t.color[from[0]], t.color[from[1]], t.color[from[2]], t.alpha[from[3]]
		if t.covered {
			weight := a + leastWeight
			r, g, b = mul(r, weight), mul(g, weight), mul(b, weight)
		}
		to[0], to[1], to[2], to[3] = r, g, b, a
	}
}

func (s *space) enterNormal(p *pixels.Color) {
	if s.from != asset.BC5Signed {
		p[0], p[1], p[2] = p[0]+p[0]-1, p[1]+p[1]-1, p[2]+p[2]-1
	}
	if channelsOf(s.from) == 2 {
		p[2] = sqrt(max(1-mul(p[0], p[0])-mul(p[1], p[1]), 0))
	}
	normalize(p)
}

// leave converts a row to the values to be stored, in place.
func (s *space) leave(row []pixels.Color) {
	t := srgb()
	for i := range row {
		p := &row[i]
		if s.covered {
			scaleRGB(p, 1/(p[3]+leastWeight))
		}
		switch {
		case s.normals:
			normalize(p)
			p[0], p[1], p[2] = (p[0]+1)/2, (p[1]+1)/2, (p[2]+1)/2
		case s.srgb:
			p[0], p[1], p[2] = t.encode(p[0]), t.encode(p[1]), t.encode(p[2])
		}
		if s.opaque {
			p[3] = 1
		}
	}
}

// write stores row, which it may change, as row y of an RGBA image.
func (s *space) write(m pixels.Image, row []pixels.Color, y int) {
	if accelerated && m.Format == asset.RGBA8 && !s.normals && m.Width%2 == 0 {
		var encoded *float32
		if s.srgb {
			encoded = &srgb().encoded[0]
		}
		leaveAsm(&m.Row(y)[0], &row[:m.Width][0], m.Width/2, encoded, s.covered, s.opaque)
		return
	}
	s.leave(row)
	m.WriteRow(row, y)
}

// normalize gives p unit length. Where directions have cancelled out, it points straight up.
func normalize(p *pixels.Color) {
	length := sqrt(mul(p[0], p[0]) + mul(p[1], p[1]) + mul(p[2], p[2]))
	if length < 1.0/64 {
		p[0], p[1], p[2] = 0, 0, 1
		return
	}
	scaleRGB(p, 1/length)
}

func scaleRGB(p *pixels.Color, by float32) {
	p[0], p[1], p[2] = mul(p[0], by), mul(p[1], by), mul(p[2], by)
}

// finite keeps NaN, whose bits differ between machines, out of the arithmetic.
func finite(v float32) float32 {
	const most = 1e37
	if v != v {
		return 0
	}
	return min(max(v, -most), most)
}
