package textures

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/pixels"
)

// A plane is one layer of one mip, as values that may be averaged (see [space]).
type plane struct {
	width, height int
	read          func(dst []pixels.Color, y int) // safe for concurrent use
}

// planeOf converts the rows of m, an RGBA image, as they are read.
func planeOf(m pixels.Image, s *space) plane {
	if m.Format == asset.RGBA8 && !s.normals {
		t := s.byteTable()
		return plane{m.Width, m.Height, func(dst []pixels.Color, y int) { t.enter(dst, m.Row(y)) }}
	}
	return plane{m.Width, m.Height, func(dst []pixels.Color, y int) {
		m.ReadRow(dst, y)
		s.enter(dst)
	}}
}

// halve returns the next mip. Each of its pixels is the mean of the area that it covers, so
// nothing shifts at odd sizes, nothing rings, and the result suits every wrap mode.
func (p plane) halve(parallel splitter) plane {
	width, height := max(p.width/2, 1), max(p.height/2, 1)
	out := make([]pixels.Color, width*height)
	filter := p.filterAny
	if p.width%2 == 0 && p.height%2 == 0 {
		filter = p.filterEven
	}
	parallel(height, func(lo, hi int) { filter(out, width, lo, hi) })
	return plane{width, height, func(dst []pixels.Color, y int) { copy(dst, out[y*width:][:width]) }}
}

// filterAny fills rows lo to hi of the next mip, which are zero.
func (p plane) filterAny(out []pixels.Color, width, lo, hi int) {
	row := make([]pixels.Color, p.width)
	across := make([]taps, width)
	for x := range across {
		across[x] = tapsOf(x, p.width)
	}
	for y := lo; y < hi; y++ {
		for i, down := range tapsOf(y, p.height) {
			if down > 0 {
				p.read(row, 2*y+i)
				addRow(out[y*width:][:width], row, across, down)
			}
		}
	}
}

// filterEven gives the same bits as filterAny, sooner, when each pixel is the mean of four.
func (p plane) filterEven(out []pixels.Color, width, lo, hi int) {
	upper, lower := make([]pixels.Color, p.width), make([]pixels.Color, p.width)
	for y := lo; y < hi; y++ {
		p.read(upper, 2*y)
		p.read(lower, 2*y+1)
		dst, x := out[y*width:][:width], 0
		if accelerated && width > 1 {
			halveAsm(&dst[0], &upper[0], &lower[0], width/2)
			x = width &^ 1
		}
		for ; x < width; x++ {
			a, b, c, d := &upper[2*x], &upper[2*x+1], &lower[2*x], &lower[2*x+1]
			for i := range dst[x] {
				dst[x][i] = dst[x][i] + mul(a[i], 0.25) + mul(b[i], 0.25) + mul(c[i], 0.25) + mul(d[i], 0.25)
			}
		}
	}
}

// taps are the weights of the pixels at 2i, 2i+1 and 2i+2 in pixel i of the next mip.
type taps [3]float32

func tapsOf(i, size int) taps {
	switch {
	case size == 1:
		return taps{1}
	case size%2 == 0:
		return taps{0.5, 0.5}
	}
	n := float32(size)
	return taps{float32(size/2-i) / n, float32(size/2) / n, float32(i+1) / n}
}

func addRow(dst, src []pixels.Color, across []taps, down float32) {
	for x := range dst {
		sum := &dst[x]
		r, g, b, a := sum[0], sum[1], sum[2], sum[3]
		for i := range across[x] {
			if w := mul(across[x][i], down); w > 0 {
				p := &src[2*x+i]
				r, g, b, a = r+mul(p[0], w), g+mul(p[1], w), b+mul(p[2], w), a+mul(p[3], w)
			}
		}
		sum[0], sum[1], sum[2], sum[3] = r, g, b, a
	}
}
