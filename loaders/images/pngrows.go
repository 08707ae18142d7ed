package images

import (
	"encoding/binary"
	"hash/adler32"

	"github.com/quarry/quarry/loaders/images/internal/inflate"
)

// plainPixels returns the RGBA8 of the commonest kind of PNG in under half the time that image/png
// takes: it inflates faster, and undoes the filters meanwhile. For any other kind, and for
// any fault, it returns nil, and leaves that package to say what is wrong.
func (f *pngFile) plainPixels() []byte {
	const plainMethods = "\x00\x00\x00" // of compressing, filtering and interlacing
	if f.depth != 8 || !hasAt(f.chunks["IHDR"], 10, plainMethods) || f.colour != pngRGBA && (f.colour != pngRGB || f.chunks["tRNS"] != nil) {
		return nil
	}
	stream := f.deflated()
	if stream == nil {
		return nil
	}
	rows, progress := make([]byte, f.inflatedSize()), make(chan int, 64)
	var read int
	var ok bool
	go func() {
		defer close(progress)
		read, ok = inflate.Into(rows, stream, func(written int) { progress <- written })
	}()
	pix, sum := unfilterRows(rows, progress, f.width, pngChannels[f.colour])
	if !ok || read+4 != len(stream)-inflate.Padding || binary.BigEndian.Uint32(stream[read:]) != sum {
		return nil
	}
	return pix
}

// deflated returns the zlib stream after its header, padded, or nil if it is damaged.
func (f *pngFile) deflated() []byte {
	size := inflate.Padding
	for _, chunk := range f.pixels {
		size += len(chunk)
	}
	stream := make([]byte, 0, size)
	for _, chunk := range f.pixels {
		body, intact := pngBody(chunk)
		if !intact {
			return nil
		}
		stream = append(stream, body...)
	}
	const plainDeflate, mask = 0x0800, 0x8f20 // the method, with a window that is allowed and no dictionary
	if stream = stream[:len(stream)+inflate.Padding]; binary.BigEndian.Uint16(stream)&mask != plainDeflate || binary.BigEndian.Uint16(stream)%31 != 0 {
		return nil
	}
	return stream[2:]
}

// unfilterRows reads rows, each with its filter first, as progress says that they are there.
// It returns their pixels, or nil for an unknown filter, and their checksum.
func unfilterRows(rows []byte, progress <-chan int, width, channels int) (pix []byte, checksum uint32) {
	stride, y, sum := 1+width*channels, 0, adler32.New()
	pix = make([]byte, len(rows)/stride*width*4)
	row, above := make([]byte, stride-1), make([]byte, stride-1)
	for written := range progress {
		for ; (y+1)*stride <= written && pix != nil; y, row, above = y+1, above, row {
			filtered, out := rows[y*stride:][:stride], pix[y*width*4:]
			_, _ = sum.Write(filtered) // a hash never fails
			copy(row, filtered[1:])
			switch {
			case !unfilter(filtered[0], row, above, channels):
				pix = nil
			case channels == 4:
				copy(out, row)
			default:
				for x := range width {
					le.PutUint32(out[x*4:], rgba(row[x*3], row[x*3+1], row[x*3+2], 0xff))
				}
			}
		}
	}
	return pix, sum.Sum32()
}

func unfilter(filter byte, row, above []byte, channels int) (known bool) {
	const sub, up, average, paeth = 1, 2, 3, 4
	above = above[:len(row)]
	switch filter {
	case sub:
		for i := channels; i < len(row); i++ {
			row[i] += row[i-channels]
		}
	case up:
		for i := range row {
			row[i] += above[i]
		}
	case average:
		for i := range channels {
			row[i] += above[i] / 2
		}
		for i := channels; i < len(row); i++ {
			row[i] += byte((int(row[i-channels]) + int(above[i])) / 2)
		}
	case paeth:
		for i := range channels {
			row[i] += above[i]
		}
		for i := channels; i < len(row); i++ {
			row[i] += byte(nearest(int(row[i-channels]), int(above[i]), int(above[i-channels])))
		}
	}
	return filter <= paeth
}

// nearest is Paeth's predictor: whichever neighbour is nearest to left + above - corner.
func nearest(left, above, corner int) int {
	abs := func(x int) int { return max(x, -x) }
	best, distance := left, abs(above-corner)
	if d := abs(left - corner); d < distance {
		best, distance = above, d
	}
	if abs(left+above-2*corner) < distance {
		best = corner
	}
	return best
}
