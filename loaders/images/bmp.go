package images

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// The sizes of a BMP's file header, and of the info headers that follow it.
const (
	bmpFileHeader = 14
	bmpCore       = 12 // OS/2 1.x, with 16-bit sides and 3-byte colours
	bmpOS2Short   = 16
	bmpInfo       = 40
	bmpWithMasks  = 52
	bmpWithAlpha  = 56
	bmpOS2        = 64
	bmpV4         = 108
	bmpV5         = 124
)

// The BMP compression methods.
const (
	bmpPlain = iota
	bmpRuns8
	bmpRuns4
	bmpMasks
	bmpJPEG
	bmpPNG
	bmpAlphaMasks
)

func isBMP(head []byte) bool {
	sizes := []uint32{bmpCore, bmpOS2Short, bmpInfo, bmpWithMasks, bmpWithAlpha, bmpOS2, bmpV4, bmpV5}
	return hasAt(head, 0, "BM") && len(head) >= bmpFileHeader+4 && slices.Contains(sizes, le.Uint32(head[bmpFileHeader:]))
}

type bmpHeader struct {
	width, height, depth int
	topDown              bool
	method               uint32
	layout               maskLayout // if depth is over 8
	colours              palette    // otherwise
	pixelsAt             int
}

func readBMPHeader(data []byte) (*bmpHeader, error) {
	size := int(le.Uint32(data[bmpFileHeader:]))
	end := bmpFileHeader + size
	if len(data) < end {
		return nil, cutShort(data, "the header")
	}
	var info [bmpV5]byte // fields that a short header lacks are zero
	copy(info[:], data[bmpFileHeader:end])
	h := &bmpHeader{
		width: int(int32(le.Uint32(info[4:]))), height: int(int32(le.Uint32(info[8:]))),
		depth: int(le.Uint16(info[14:])), method: le.Uint32(info[16:]),
	}
	entrySize := 4
	if size == bmpCore {
		h.width, h.height, h.depth, entrySize = int(le.Uint16(info[4:])), int(le.Uint16(info[6:])), int(le.Uint16(info[10:])), 3
	}
	if h.height < 0 {
		h.height, h.topDown = -h.height, true
	}
	switch {
	case size == bmpOS2 && h.method > bmpRuns4:
		return nil, fmt.Errorf("offset 30: OS/2 compression method %d is not supported", h.method)
	case size == bmpInfo && h.method == bmpMasks:
		end += copy(info[bmpInfo:bmpWithMasks], data[end:])
	case size == bmpInfo && h.method == bmpAlphaMasks:
		end += copy(info[bmpInfo:bmpWithAlpha], data[end:])
	}
	entries := 0
	if h.depth <= 8 {
		entries = 1 << h.depth
		if used := le.Uint32(info[32:]); used > 0 {
			entries = int(min(used, 256))
		}
	}
	h.pixelsAt = int(min(int64(le.Uint32(data[10:])), int64(len(data))))
	if h.pixelsAt < end { // some writers leave it 0
		h.pixelsAt = min(end+entries*entrySize, len(data))
	}
	for i := range h.colours {
		h.colours[i] = opaque
		if entry := data[min(end+i*entrySize, h.pixelsAt):h.pixelsAt]; i < entries && len(entry) >= 3 {
			h.colours[i] = rgba(entry[2], entry[1], entry[0], 255)
		}
	}
	return h, h.chooseLayout(info[bmpInfo:])
}

func (h *bmpHeader) chooseLayout(masks []byte) error {
	switch plain := h.method == bmpPlain; {
	case plain && h.depth == 16:
		h.layout = bgr555
	case plain && h.depth == 24:
		h.layout = bgr8
	case plain && h.depth == 32:
		h.layout = bgra8
	case plain && slices.Contains([]int{1, 2, 4, 8}, h.depth):
	case h.method == bmpRuns8 && h.depth == 8, h.method == bmpRuns4 && h.depth == 4:
	case h.method == bmpJPEG, h.method == bmpPNG:
	case (h.method == bmpMasks || h.method == bmpAlphaMasks) && slices.Contains([]int{16, 24, 32}, h.depth):
		h.layout.size = h.depth / 8
		for c := range h.layout.masks {
			h.layout.masks[c] = le.Uint32(masks[c*4:])
		}
		h.layout.masks[3] &= 1<<h.depth - 1 // some writers set it whatever the depth
		return h.layout.check()
	default:
		return fmt.Errorf("offset 28: %d-bit pixels with compression method %d are not supported", h.depth, h.method)
	}
	return nil
}

func decodeBMP(data []byte, limits asset.Limits) (*asset.Draft, error) {
	h, err := readBMPHeader(data)
	if err != nil {
		return nil, err
	}
	read := h.readRows
	switch h.method {
	case bmpJPEG:
		return decodeJPEG(data[h.pixelsAt:], limits)
	case bmpPNG:
		return decodePNG(data[h.pixelsAt:], limits)
	case bmpRuns8, bmpRuns4:
		read = h.readRuns
	}
	if err := checkSize(h.width, h.height, h.layout.format(), limits); err != nil {
		return nil, err
	}
	c := read(data[h.pixelsAt:])
	if c == nil {
		return nil, cutShort(data, "the pixels")
	}
	if !h.topDown {
		c.flip()
	}
	if h.method == bmpPlain && h.depth == 32 { // the fourth byte is reserved, yet often holds alpha
		c.showIfInvisible()
	}
	return c.draft(asset.SRGB), nil
}

// readRows returns nil if there are too few pixels. The last row may lack its padding.
func (h *bmpHeader) readRows(pixels []byte) *canvas {
	stride := (h.width*h.depth + 31) / 32 * 4
	if len(pixels) < stride*(h.height-1)+(h.width*h.depth+7)/8 {
		return nil
	}
	convert := func(dst, src []byte) { h.colours.expand(dst, src, h.depth) }
	if h.depth > 8 {
		convert = h.layout.converter()
	}
	c := newCanvas(h.width, h.height, h.layout.format())
	for y := range c.height {
		convert(c.row(y), pixels[y*stride:])
	}
	return c
}

// readRuns returns nil if the codes stop before the image does. Pixels that
// they pass over take the first colour, and those beyond a row's end are dropped.
func (h *bmpHeader) readRuns(codes []byte) *canvas {
	if !h.walkRuns(codes, func(int, int, int, []byte) {}) {
		return nil
	}
	c := newCanvas(h.width, h.height, asset.RGBA8)
	pixels := raw.Slice[uint32](c.pix)
	for i := range pixels {
		pixels[i] = h.colours[0]
	}
	h.walkRuns(codes, func(x, y, count int, indices []byte) {
		for i := range min(count, h.width-x) {
			bit := i * h.depth
			pixels[y*h.width+x+i] = h.colours[indices[bit/8%len(indices)]<<(bit%8)>>(8-h.depth)]
		}
	})
	return c
}

// walkRuns calls put for each run, whose indices repeat as needed. It reports whether the codes reach the image's end.
func (h *bmpHeader) walkRuns(codes []byte, put func(x, y, count int, indices []byte)) bool {
	const endOfRow, endOfImage, move = 0, 1, 2
	x, y := 0, 0
	for y < h.height-1 || (y == h.height-1 && x < h.width) {
		if len(codes) < 2 {
			return false
		}
		count, operand, rest := int(codes[0]), int(codes[1]), codes[2:]
		literal := (operand*h.depth + 7) / 8
		switch {
		case count > 0:
			put(x, y, count, codes[1:2])
			x += count
		case operand == endOfRow:
			x, y = 0, y+1
		case operand == endOfImage:
			y = h.height
		case operand == move && len(rest) >= 2:
			x, y, rest = x+int(rest[0]), y+int(rest[1]), rest[2:]
		case operand != move && len(rest) >= literal:
			put(x, y, operand, rest)
			x, rest = x+operand, rest[min(literal+literal%2, len(rest)):]
		default:
			return false
		}
		codes = rest
	}
	return true
}
