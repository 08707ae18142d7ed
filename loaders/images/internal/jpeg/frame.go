package jpeg

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A block is 8×8 quantised coefficients in row order.
type block [64]int16

type component struct {
	id, quantSlot byte
	h, v          int
	across, down  int     // blocks that hold pixels
	stride        int     // blocks in a row, with those that fill the last unit
	blocks        []block // kept between the scans of a progressive image
	samples       []byte  // nil unless pixels are wanted

	quant  *[64]int32 // as it stood at the first scan; nil until then
	final  uint64     // a bit for each coefficient that has all its precision
	passes [64]uint8  // the scans that each coefficient has been in

	dc, ac    *huffman // these and the next belong to the current scan
	predictor int32
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (d *decoder) readFrame(body []byte) error {
	if d.components != nil || len(body) < 6 || len(body) != 6+3*int(body[5]) {
		return errors.New("the frame header is damaged or repeated")
	}
	if body[0] != 8 {
		return fmt.Errorf("%d-bit samples are not supported: save it with 8 bits, or as a PNG", body[0])
	}
	if n := body[5]; n != 1 && n != 3 && n != 4 {
		return fmt.Errorf("an image cannot have %d components", n)
	}
	m := &d.image
	m.Height, m.Width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	for field := range slices.Chunk(body[6:], 3) {
		c := component{id: field[0], h: int(field[1] >> 4), v: int(field[1] & 15), quantSlot: field[2]}
		if min(c.h, c.v) < 1 || max(c.h, c.v) > 4 || c.quantSlot > 3 {
			return fmt.Errorf("a component cannot have sampling %d×%d and quantisation table %d", c.h, c.v, c.quantSlot)
		}
		m.MaxH, m.MaxV = max(m.MaxH, c.h), max(m.MaxV, c.v)
		d.components = append(d.components, c)
	}
	unitsAcross, unitsDown := d.units()
	for i := range d.components {
		c := &d.components[i]
		c.across, c.down, c.stride = ceilDiv(m.Width*c.h, 8*m.MaxH), ceilDiv(m.Height*c.v, 8*m.MaxV), unitsAcross*c.h
		if d.goal != sizeOnly && c.across*c.down/8 > len(d.data) { // a block takes at least one bit
			return errCutShort
		}
		if d.goal != pixels {
			continue
		}
		c.samples = make([]byte, c.stride*unitsDown*c.v*64)
		if d.progressive {
			c.blocks = make([]block, len(c.samples)/64)
		}
	}
	return nil
}

// units returns how many minimum coded units an interleaved scan has.
func (d *decoder) units() (across, down int) {
	return ceilDiv(d.image.Width, 8*d.image.MaxH), ceilDiv(d.image.Height, 8*d.image.MaxV)
}

// scanned reports whether each component has been in a scan.
func (d *decoder) scanned() bool {
	return d.scans > 0 && !slices.ContainsFunc(d.components, func(c component) bool { return c.quant == nil })
}

// complete reports whether no further scan could add anything.
func (d *decoder) complete() bool {
	return d.scans > 0 && !slices.ContainsFunc(d.components, func(c component) bool { return c.final != math.MaxUint64 })
}

// render turns b into the samples of the block in column x and row y.
func (c *component) render(b *block, x, y int) {
	inverseDCT(c.samples[(y*c.stride*8+x)*8:], c.stride*8, b, c.quant)
}

func (d *decoder) finish() *Image {
	for _, c := range d.components {
		for i := range c.blocks {
			c.render(&c.blocks[i], i%c.stride, i/c.stride)
		}
		d.image.Planes = append(d.image.Planes, Plane{c.samples, c.stride * 8, c.h, c.v})
	}
	image := d.image // a copy, which lets the coefficients go
	image.Model = d.model()
	return &image
}
