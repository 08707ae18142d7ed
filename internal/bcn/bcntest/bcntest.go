// Package bcntest makes and compares the images on which the block encoders are measured.
package bcntest

import "math"

// Photo returns an opaque RGBA8 image with the traits of a photograph: detail at every scale,
// more of it in brightness than in hue, objects with sharp edges, some smooth and some
// textured, and sensor noise. It is the same on every machine.
func Photo(width, height int) []byte {
	rgba := make([]byte, 0, 4*width*height)
	for y := range height {
		for x := range width {
			object := uint32(clouds(x, y, 1, 6, 2) >> 6)
			tone := hash(int(object), 0, 2)
			texture := int(tone >> 24 & 3)
			luma := 128 + int(int8(tone))/3 + clouds(x, y, 3+object, 6, 2)/4 + texture*clouds(x, y, 4, 2, 0)/16
			red := int(int8(tone>>8))/5 + clouds(x, y, 5+object, 5, 1)/10
			blue := int(int8(tone>>16))/5 + clouds(x, y, 6+object, 5, 1)/10
			grain := hash(x, y, 7)
			for c, v := range [3]int{luma + red, luma - (red+blue)/2, luma + blue} {
				rgba = append(rgba, uint8(min(max(v+int(grain>>(8*c)&1), 0), 255)))
			}
			rgba = append(rgba, 255)
		}
	}
	return rgba
}

// clouds sums value noise whose cells are from 2^coarse down to 2^fine pixels wide, each
// octave half as strong as the last. The result lies within ±256.
func clouds(x, y int, seed uint32, coarse, fine int) (sum int) {
	for shift := coarse; shift >= fine; shift-- {
		size := 1 << shift
		corner := func(dx, dy int) int { return int(int8(hash(x>>shift+dx, y>>shift+dy, seed<<4+uint32(shift)))) }
		fx, fy := x%size, y%size
		top, bottom := corner(0, 0)*(size-fx)+corner(1, 0)*fx, corner(0, 1)*(size-fx)+corner(1, 1)*fx
		sum += (top*(size-fy) + bottom*fy) >> (shift + coarse)
	}
	return sum
}

func hash(x, y int, seed uint32) uint32 {
	h := uint32(x)*0x9e3779b1 ^ uint32(y)*0x85ebca6b ^ seed*0xc2b2ae35
	h = (h ^ h>>16) * 0x7feb352d
	h = (h ^ h>>15) * 0x846ca68b
	return h ^ h>>16
}

// PSNR returns the peak signal-to-noise ratio, in decibels, of the first channels of two RGBA8 images.
func PSNR(a, b []byte, channels int) float64 {
	var squares int64
	for i := range a {
		if miss := int64(a[i]) - int64(b[i]); i%4 < channels {
			squares += miss * miss
		}
	}
	return 10 * math.Log10(255*255*float64(len(a)/4*channels)/float64(squares))
}
