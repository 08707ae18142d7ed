package jpeg

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// These bound the work that a small file can ask for, since a few bytes can code a scan of any size.
const (
	maxScans  = 256 // encoders write about ten
	maxPasses = 14  // over one coefficient: a first that leaves out at most 13 bits, and one for each of those
)

// A scan codes the coefficients first to last, in zigzag order, of some components.
type scan struct {
	bitReader
	components  []*component
	first, last int
	refining    bool  // it adds one bit to coefficients that are already there
	shift       uint8 // low bits that are left to later scans
	emptyRun    int32 // blocks to come that have no new coefficient
}

var errBadScan = errors.New("a scan header is damaged")

func (d *decoder) readScan(header []byte) error {
	if d.scans++; d.scans > maxScans {
		return fmt.Errorf("it exceeds the limit of %d scans", maxScans)
	}
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return errBadScan
	}
	s := scan{bitReader: bitReader{data: d.data, at: d.at}, last: 63}
	selectors, band := header[1:len(header)-3], header[len(header)-3:]
	if d.progressive {
		s.first, s.last, s.refining, s.shift = int(band[0]), int(band[1]), band[2]>>4 != 0, band[2]&15
		if s.first > s.last || s.last > 63 || (s.first == 0 && s.last > 0) || (s.first > 0 && len(selectors) > 2) {
			return errBadScan
		}
	}
	for selector := range slices.Chunk(selectors, 2) {
		if err := d.addComponent(&s, selector[0], selector[1]>>4, selector[1]&15); err != nil {
			return err
		}
	}
	if d.goal == faultsOnly && (s.first > 0 || s.refining) {
		return nil // nextSegment passes over its data
	}
	return d.readUnits(&s)
}

func (d *decoder) addComponent(s *scan, id, dcSlot, acSlot byte) error {
	for i := range d.components {
		c := &d.components[i]
		if c.id != id || slices.Contains(s.components, c) { // some writers give every component one ID
			continue
		}
		if c.quant == nil {
			c.quant = d.quant[c.quantSlot]
		}
		c.dc, c.ac, c.predictor = d.huffman[0][dcSlot&3], d.huffman[1][acSlot&3], 0
		if c.quant == nil || (c.dc == nil && s.first == 0 && !s.refining) || (c.ac == nil && s.last > 0) {
			return fmt.Errorf("component %d needs a table that the file does not define", id)
		}
		for k := s.first; k <= s.last; k++ {
			if c.passes[k]++; c.passes[k] > maxPasses {
				return fmt.Errorf("it exceeds the limit of %d scans for one coefficient", maxPasses)
			}
		}
		if s.shift == 0 {
			c.final |= math.MaxUint64 >> (63 - s.last) & (math.MaxUint64 << s.first)
		}
		s.components = append(s.components, c)
		return nil
	}
	return fmt.Errorf("a scan names component %d, which the frame does not have", id)
}

// readUnits reads a scan's data. With one component, a unit is a single block.
func (d *decoder) readUnits(s *scan) error {
	across, down := d.units()
	alone := len(s.components) == 1
	if alone {
		across, down = s.components[0].across, s.components[0].down
	}
	for unit := range across * down {
		if d.interval > 0 && unit > 0 && unit%d.interval == 0 {
			d.restart(s, unit/d.interval-1)
		}
		x, y := unit%across, unit/across
		for _, c := range s.components {
			h, v := c.h, c.v
			if alone {
				h, v = 1, 1
			}
			for row := range v {
				for column := range h {
					s.readBlock(c, x*h+column, y*v+row)
				}
			}
		}
		if s.overran() || s.damaged {
			return fmt.Errorf("the pixels are damaged or cut short at offset %d", s.at)
		}
	}
	d.at = s.at
	return nil
}

// restart moves s past the restart marker that ends its nth interval.
func (d *decoder) restart(s *scan, n int) {
	d.at = s.at
	found := d.nextMarker() == firstRestart+byte(n%8)
	s.bitReader, s.emptyRun = bitReader{data: d.data, at: d.at, damaged: !found}, 0
	for _, c := range s.components {
		c.predictor = 0
	}
}
