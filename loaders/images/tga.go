package images

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

const tgaHeaderSize = 18

// The TGA image types, and the bit that is added for run lengths.
const (
	tgaIndexed = 1
	tgaColour  = 2
	tgaGrey    = 3
	tgaRuns    = 8
)

// The fields of a TGA's descriptor byte.
const (
	tgaAlphaBits   = 0x0f
	tgaRightToLeft = 0x10
	tgaTopDown     = 0x20
	tgaInterleaved = 0xc0
)

// What the extension area of a TGA can say of its alpha. Lower values mean that there is none.
const (
	tgaAlphaKept          = 2
	tgaAlphaPremultiplied = 4
)

type tgaHeader struct {
	kind, descriptor              byte
	runs                          bool
	width, height, depth          int
	firstColour, colours, mapBits int
	mapAt, pixelsAt               int
}

// mayBeTGA reports whether data starts with a sound header. That is too little to be sure of.
func mayBeTGA(data []byte) bool {
	_, err := readTGAHeader(data)
	return err == nil
}

func readTGAHeader(data []byte) (h tgaHeader, err error) {
	if len(data) < tgaHeaderSize {
		return h, cutShort(data, "the header")
	}
	word := func(at int) int { return int(le.Uint16(data[at:])) }
	h = tgaHeader{
		kind: data[2] &^ tgaRuns, runs: data[2]&tgaRuns != 0, mapAt: tgaHeaderSize + int(data[0]),
		width: word(12), height: word(14), depth: int(data[16]), descriptor: data[17],
	}
	if data[1] == 1 {
		h.firstColour, h.colours, h.mapBits = word(3), word(5), int(data[7])
	}
	h.pixelsAt = h.mapAt + h.colours*((h.mapBits+7)/8)
	isColour := func(depth int) bool { return depth == 15 || depth == 16 || depth == 24 || depth == 32 }
	switch {
	case data[1] > 1 || h.kind < tgaIndexed || h.kind > tgaGrey:
		return h, fmt.Errorf("offset 1: there is no image type %d with colour map type %d", data[2], data[1])
	case h.kind == tgaColour && !isColour(h.depth), h.kind != tgaColour && h.depth != 8 && h.depth != 16:
		return h, fmt.Errorf("offset 16: image type %d cannot have %d-bit pixels", data[2], h.depth)
	case h.kind == tgaIndexed && !isColour(h.mapBits):
		return h, fmt.Errorf("offset 7: a colour map cannot have %d-bit entries", h.mapBits)
	case h.descriptor&tgaInterleaved != 0:
		return h, errors.New("offset 17: interleaved rows are not supported")
	}
	return h, nil
}

func decodeTGA(data []byte, limits asset.Limits) (*asset.Draft, error) {
	h, err := readTGAHeader(data)
	if err != nil {
		return nil, err
	}
	if err := checkSize(h.width, h.height, asset.RGBA8, limits); err != nil {
		return nil, err
	}
	stored, err := h.pixels(data)
	if err != nil {
		return nil, err
	}
	alpha := tgaAlphaKind(data)
	declared := h.descriptor&tgaAlphaBits != 0 && alpha >= tgaAlphaKept
	c, layout := newCanvas(h.width, h.height, asset.RGBA8), h.layout(declared)
	if h.kind == tgaIndexed {
		colours := make([]uint32, h.colours)
		layout.converter()(raw.Bytes(colours), data[h.mapAt:])
		if err := h.lookUp(raw.Slice[uint32](c.pix), stored, colours); err != nil {
			return nil, err
		}
	} else {
		layout.converter()(c.pix, stored)
	}
	// Many writers declare an alpha bit that they leave 0, or fill an alpha byte that they do not declare.
	if !declared || layout == bgra5551 {
		c.showIfInvisible()
	}
	if alpha == tgaAlphaPremultiplied {
		unpremultiply(c.pix)
	}
	if h.descriptor&tgaTopDown == 0 {
		c.flip()
	}
	if h.descriptor&tgaRightToLeft != 0 {
		for y := range c.height {
			slices.Reverse(raw.Slice[uint32](c.row(y)))
		}
	}
	return c.draft(asset.SRGB), nil
}

// layout describes the pixels, or the entries of the colour map.
func (h *tgaHeader) layout(hasAlpha bool) maskLayout {
	depth := h.depth
	if h.kind == tgaIndexed {
		depth = h.mapBits
	}
	switch {
	case depth == 8:
		return grey8
	case h.kind == tgaGrey:
		return greyAlpha8
	case depth == 24:
		return bgr8
	case depth == 32:
		return bgra8
	case depth == 16 && hasAlpha:
		return bgra5551
	}
	return bgr555
}

// pixels returns the stored pixels with their runs expanded, once it has seen that all are there.
func (h *tgaHeader) pixels(data []byte) ([]byte, error) {
	rest, total := data[min(h.pixelsAt, len(data)):], h.width*h.height*((h.depth+7)/8)
	if !h.runs && len(rest) >= total {
		return rest, nil
	}
	if !h.runs || !h.expand(nil, rest, total) {
		return nil, cutShort(data, "the pixels")
	}
	pixels := make([]byte, total)
	h.expand(pixels, rest, total)
	return pixels, nil
}

// expand reports whether packets hold total bytes of pixels, and writes those to dst unless it is nil.
// A run may cross rows.
func (h *tgaHeader) expand(dst, packets []byte, total int) bool {
	size := (h.depth + 7) / 8
	for at := 0; at < total; {
		if len(packets) == 0 {
			return false
		}
		end := min(at+(int(packets[0]&0x7f)+1)*size, total)
		stored := end - at
		if packets[0] >= 0x80 {
			stored = size
		}
		if len(packets) <= stored {
			return false
		}
		for ; dst != nil && at < end; at += stored {
			copy(dst[at:], packets[1:1+stored])
		}
		at, packets = end, packets[1+stored:]
	}
	return true
}

func (h *tgaHeader) lookUp(dst []uint32, indices []byte, colours []uint32) error {
	for i := range dst {
		index := int(indices[i])
		if h.depth == 16 {
			index = int(le.Uint16(indices[i*2:]))
		}
		if index < h.firstColour || index-h.firstColour >= len(colours) {
			return fmt.Errorf("pixel %d has colour %d, and the map holds %d from %d on", i, index, len(colours), h.firstColour)
		}
		dst[i] = colours[index-h.firstColour]
	}
	return nil
}

// tgaAlphaKind returns the last byte of the extension area, which a footer points to.
func tgaAlphaKind(data []byte) byte {
	const footerSize, areaSize = 26, 495
	if footer := len(data) - footerSize; footer > 0 && hasAt(data, footer+8, "TRUEVISION-XFILE.") {
		if area := int64(le.Uint32(data[footer:])); area > 0 && area+areaSize <= int64(footer) {
			return data[area+areaSize-1]
		}
	}
	return tgaAlphaKept
}

func unpremultiply(pix []byte) {
	for pixel := range slices.Chunk(pix, 4) {
		if alpha := int(pixel[3]); alpha > 0 {
			for i, value := range pixel[:3] {
				pixel[i] = byte(min((int(value)*255+alpha/2)/alpha, 255))
			}
		}
	}
}
