package bcn

// trySeparateChannel fits modes 4 and 5, in which one channel has a line of its own.
func (s *bc7Search) trySeparateChannel(whole *cluster) {
	rotation := strayChannel(whole)
	others := whole.scatter.rotated(rotation)
	loneSpread := others.a.a
	others.r.a, others.g.a, others.b.a, others.a = 0, 0, 0, vec{}
	_, spread := others.principal()

	var three, one cluster
	for _, b := range [...]bc7Block{{mode: 5}, {mode: 4}, {mode: 4, selector: 1}} {
		colorBits, alphaBits := b.indexBits()
		estimate := others.trace() - spread
		if s.opaque { // at the edge of a sprite, values crowd at the endpoints and need few indices
			estimate += mul(spread, coarseness[colorBits]) + mul(loneSpread, coarseness[alphaBits])
		}
		if b.mode == 4 {
			estimate += 40 // for its coarse endpoints
		}
		if estimate >= s.err {
			continue
		}
		if three.n == 0 {
			s.separate(&three, &one, rotation)
		}
		m := &bc7Modes[b.mode]
		var lone [2][4]uint8
		err := fitBC7(&three, (*[2][4]uint8)(b.ends[:]), &b.color, precision{color: m.color}, colorBits) +
			fitBC7(&one, &lone, &b.alpha, precision{color: m.color, alpha: m.alpha}, alphaBits)
		if err < s.err {
			b.rotation, b.ends[0][3], b.ends[1][3] = rotation, lone[0][3], lone[1][3]
			s.best, s.err = b, err
		}
	}
}

// strayChannel returns the rotation that separates the channel which the block's line serves
// worst. Alpha that varies is always the one, so that its 0 and 255 can stay exact.
func strayChannel(whole *cluster) (rotation int) {
	if whole.scatter.a.a > 0 {
		return 0
	}
	rest := whole.scatter.across(whole.axis, whole.spread)
	along := [3]float32{whole.axis.r, whole.axis.g, whole.axis.b}
	var most float32
	for c, stray := range [3]float32{rest.r.r, rest.g.g, rest.b.b} {
		// A channel that leads the line has pulled it close, and strays more than it seems to.
		if stray /= 1.01 - mul(along[c], along[c]); stray > most {
			rotation, most = c+1, stray
		}
	}
	return rotation
}

// separate loads the channel that a rotation names into one, as alpha, and the others into three.
func (s *bc7Search) separate(three, one *cluster, rotation int) {
	var rest, lone points
	for i, p := range s.pixels {
		rest[i] = p.rotated(rotation)
		lone[i].a, rest[i].a = rest[i].a, 255
	}
	three.load(&rest, wholeBlock)
	one.load(&lone, wholeBlock)
}

// rotated returns v with alpha and the channel that a block's rotation names exchanged.
func (v vec) rotated(rotation int) vec {
	switch rotation {
	case 1:
		v.r, v.a = v.a, v.r
	case 2:
		v.g, v.a = v.a, v.g
	case 3:
		v.b, v.a = v.a, v.b
	}
	return v
}

func (s *scatter) rotated(rotation int) scatter {
	t := scatter{s.r.rotated(rotation), s.g.rotated(rotation), s.b.rotated(rotation), s.a.rotated(rotation)}
	row := [4]*vec{&t.a, &t.r, &t.g, &t.b}[rotation]
	*row, t.a = t.a, *row
	return t
}
