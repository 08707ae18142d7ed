package bcn

// BC6H interpolates the bits of halves as if they were integers, after stretching their
// finite range over 16 bits. Its lines are therefore straight in roughly logarithmic space.

// A bc6hBlock is the fields of a block, with the endpoints as values of mode.bits bits.
type bc6hBlock struct {
	mode  *bc6hMode
	shape int
	ends  [12]int32 // red, green and blue of two for each subset
	picks indices
}

// unpack reads a block, and reports whether its mode is one of those defined.
func (b *bc6hBlock) unpack(src []byte, signed bool) bool {
	q := loadBits(src)
	code := q.read(2)
	if code >= 2 {
		code |= q.read(3) << 2
	}
	for i := range bc6hModes {
		if bc6hModes[i].code == code {
			b.mode = &bc6hModes[i]
		}
	}
	m := b.mode
	if m == nil {
		return false
	}
	for _, r := range m.layout {
		b.ends[r.field] |= int32(q.read(int(r.n))) << r.from
	}
	for i, v := range b.ends {
		if i >= 3 && m.relative() {
			v = (b.ends[i%3] + signExtend(v, m.rest[i%3])) & (1<<m.bits - 1)
		}
		if signed {
			v = signExtend(v, m.bits)
		}
		b.ends[i] = v
	}
	b.shape = q.read(m.shapeBits())
	q.readIndices(&b.picks, m.indexBits(), anchors(partition(m.subsets, b.shape)))
	return true
}

// pack is the inverse of unpack. The top bit of each anchor's index must be 0.
func (b *bc6hBlock) pack(dst []byte) {
	var q bitQueue
	m := b.mode
	q.write(m.code, m.codeBits())
	for _, r := range m.layout {
		v := b.ends[r.field]
		if r.field >= 3 && m.relative() {
			v -= b.ends[r.field%3]
		}
		q.write(int(v>>r.from), int(r.n))
	}
	q.write(b.shape, m.shapeBits())
	q.writeIndices(&b.picks, m.indexBits(), anchors(partition(m.subsets, b.shape)))
	q.store(dst)
}

func signExtend(v int32, bits int) int32 { return v << (32 - bits) >> (32 - bits) }

// stretch extends an unsigned value of the given width to full bits.
func stretch(v int32, bits, full int) int32 {
	switch {
	case bits == full || v == 0:
		return v
	case v >= 1<<bits-1:
		return 1<<full - 1
	}
	return (2*v + 1) << (full - 1 - bits)
}

func decodeBC6H(dst *halfBlock, src []byte, signed bool) {
	var b bc6hBlock
	if !b.unpack(src, signed) {
		for i := range 16 {
			putHalves(dst, i, 0, 0, 0)
		}
		return
	}
	m := b.mode
	for i, v := range b.ends {
		switch {
		case !signed:
			b.ends[i] = stretch(v, m.bits, 16)
		case v < 0:
			b.ends[i] = -stretch(-v, m.bits-1, 15)
		default:
			b.ends[i] = stretch(v, m.bits-1, 15)
		}
	}
	subsets := partition(m.subsets, b.shape)
	for i, pick := range b.picks {
		ends := b.ends[6*subsetOf(&subsets, i):]
		var rgb [3]uint16
		for c := range rgb {
			rgb[c] = shrinkToHalf(interpolate(ends[c], ends[3+c], weights[m.indexBits()][pick]), signed)
		}
		putHalves(dst, i, rgb[0], rgb[1], rgb[2])
	}
}

func shrinkToHalf(v int32, signed bool) uint16 {
	switch {
	case !signed:
		return uint16(v * 31 >> 6)
	case v < 0:
		return 0x8000 | uint16(-v*31>>5)
	}
	return uint16(v * 31 >> 5)
}
