package textures

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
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
