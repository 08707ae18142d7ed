package images

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zlib"
)

// plainPixels returns the RGBA8 of the commonest kind of PNG in half the time that image/png
// takes: it inflates faster, and undoes the filters meanwhile. For any other kind, and for
// any fault, it returns nil, and leaves that package to say what is wrong.
func (f *pngFile) plainPixels() []byte {
	if f.depth != 8 || f.interlaced || f.colour != pngRGBA && (f.colour != pngRGB || f.chunks["tRNS"] != nil) {
		return nil
	}
	var packed [][]byte
	for _, chunk := range f.pixels {
		end := len(chunk) - 4
		if packed = append(packed, chunk[8:end]); crc32.ChecksumIEEE(chunk[4:end]) != binary.BigEndian.Uint32(chunk[end:]) {
			return nil
		}
	}
	rows, err := zlib.NewReader(bytes.NewReader(bytes.Join(packed, nil)))
	if err != nil {
		return nil
	}
	const bandSize, bandsAhead = 64 << 10, 4
	channels := pngChannels[f.colour]
	stride := 1 + f.width*channels
	bands, result := make(chan []byte, bandsAhead), make(chan []byte)
	go func() { result <- unfilterBands(bands, f.width, f.height, channels) }()
	var ring [bandsAhead + 2][]byte // one being filled, and one being used
	for i, left := 0, f.height; left > 0 && err == nil; i = (i + 1) % len(ring) {
		count := min(left, 1+bandSize/stride)
		if ring[i] == nil {
			ring[i] = make([]byte, count*stride)
		}
		if _, err = io.ReadFull(rows, ring[i][:count*stride]); err == nil {
			bands <- ring[i][:count*stride]
		}
		left -= count
	}
	close(bands)
	pix := <-result
	if n, end := rows.Read(make([]byte, 1)); err != nil || n > 0 || end != io.EOF { // the end has the checksum
		return nil
	}
	return pix
}

// unfilterBands takes all the bands of rows, each row with its filter first. It returns nil for an unknown filter.
func unfilterBands(bands <-chan []byte, width, height, channels int) []byte {
	pix, above, at := make([]byte, width*height*4), make([]byte, width*channels), 0
	for band := range bands {
		previous := above
		for ; len(band) > 0 && pix != nil; band, at = band[1+len(above):], at+width*4 {
			row := band[1:][:len(above)]
			if !unfilter(band[0], row, previous, channels) {
				pix = nil
			} else if previous = row; channels == 4 {
				copy(pix[at:], row)
			} else {
				for x := range width {
					le.PutUint32(pix[at+x*4:], rgba(row[x*3], row[x*3+1], row[x*3+2], 0xff))
				}
			}
		}
		copy(above, previous)
	}
	return pix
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
