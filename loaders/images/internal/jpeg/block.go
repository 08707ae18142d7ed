package jpeg

// zigzag gives the place in a block of each coefficient, in the order of the file.
var zigzag = func() (order [64]uint8) {
	n := 0
	for diagonal := range uint8(15) {
		for step := range diagonal + 1 {
			x, y := step, diagonal-step
			if diagonal%2 == 1 {
				x, y = y, x
			}
			if x < 8 && y < 8 {
				order[n], n = y*8+x, n+1
			}
		}
	}
	return order
}()

// readBlock reads what the scan holds of the block in column x and row y.
func (s *scan) readBlock(c *component, x, y int) {
	if c.blocks == nil { // a baseline scan, or a DC scan that is skimmed
		var b block
		s.readDC(&b, c)
		s.readAC(&b, c.ac, 1)
		s.emptyRun = 0
		if c.samples != nil {
			c.render(&b, x, y)
		}
		return
	}
	switch b := &c.blocks[y*c.stride+x]; {
	case s.first == 0 && s.refining:
		b[0] |= int16(s.take(1) << s.shift)
	case s.first == 0:
		s.readDC(b, c)
	case s.refining:
		s.refineAC(b, c.ac)
	case s.emptyRun > 0:
		s.emptyRun--
	default:
		s.readAC(b, c.ac, s.first)
	}
}

func (s *scan) readDC(b *block, c *component) {
	size := s.symbol(c.dc)
	s.damaged = s.damaged || size > 15
	c.predictor += s.signed(size & 15)
	b[0] = int16(c.predictor << s.shift)
}

// An AC symbol is a run of zeros and the size of the coefficient after them.
// With size 0, a run of 15 is sixteen zeros, and a shorter one ends the block.
func (s *scan) acSymbol(h *huffman) (run, size uint8, end bool) {
	symbol := s.symbol(h)
	return symbol >> 4, symbol & 15, symbol&15 == 0 && symbol != 0xf0
}

func (s *scan) readAC(b *block, h *huffman, first int) {
	for k := first; k <= s.last; k++ {
		run, size, end := s.acSymbol(h)
		if end {
			s.emptyRun = 1<<run + s.take(run) - 1
			return
		}
		if k += int(run); k <= s.last {
			b[zigzag[k&63]&63] = int16(s.signed(size) << s.shift)
		} else if size > 0 {
			s.damaged = true
		}
	}
}

// refineAC adds one bit of precision to a band, as in section G.1.2.3.
func (s *scan) refineAC(b *block, h *huffman) {
	k := s.first
	for ; s.emptyRun == 0 && k <= s.last; k++ {
		run, size, end := s.acSymbol(h)
		if end {
			s.emptyRun = 1<<run + s.take(run)
			break
		}
		var value int16
		if size > 0 {
			value = int16(s.signed(1) << s.shift)
		}
		if k = s.correct(b, k, int(run)); k <= s.last {
			b[zigzag[k]] = value
		} else if size > 0 {
			s.damaged = true
		}
	}
	if s.emptyRun > 0 {
		s.correct(b, k, len(b))
		s.emptyRun--
	}
}

// correct reads a bit for each non-zero coefficient from k on. It passes the
// given number of zeros, and returns the position of the next.
func (s *scan) correct(b *block, k, zeros int) int {
	for bit := int16(1) << s.shift; k <= s.last; k++ {
		switch value := &b[zigzag[k&63]&63]; {
		case *value == 0:
			if zeros--; zeros < 0 {
				return k
			}
		case s.take(1) == 0:
		case *value > 0:
			*value += bit
		default:
			*value -= bit
		}
	}
	return k
}
