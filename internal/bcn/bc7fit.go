package bcn

// A precision says how a BC7 mode stores endpoints. Without bits, alpha is 255.
type precision struct {
	color, alpha int
	parity       parity
}

// fitBC7 finds endpoints and indices for a cluster, and returns their error.
func fitBC7(c *cluster, ends *[2][4]uint8, picks *indices, p precision, indexBits int) float32 {
	placed := c.place(picks, c.extent, indexBits)
	want, alphaVaries := c.solve(&placed), c.scatter.a.a > 0
	if alphaVaries {
		c.pinAlpha(&want)
	}
	*ends = p.round(want, c.leverage(&placed))
	got := line{byteVec(ends[0]), byteVec(ends[1])}
	err := c.place(picks, got, indexBits).err
	if alphaVaries {
		err += c.haze(got, picks, indexBits)
	}
	return err
}

// Small errors in alpha show most at its ends: a clear pixel reveals a colour that was
// meant to be hidden, and a solid one lets the background through.

// pinAlpha stretches l's alpha to 0 and to 255 if the cluster has such pixels.
func (c *cluster) pinAlpha(l *line) {
	low, high := &l.a.a, &l.b.a
	if *low > *high {
		low, high = high, low
	}
	for _, p := range c.offsets[:c.n] {
		switch alpha := p.a + c.mean.a; {
		case alpha < 0.5:
			*low = 0
		case alpha > 254.5:
			*high = 255
		}
	}
}

// haze returns a penalty for the clear and solid pixels that l does not keep so.
func (c *cluster) haze(l line, picks *indices, indexBits int) (penalty float32) {
	for i, p := range c.offsets[:c.n] {
		if alpha := p.a + c.mean.a; alpha < 0.5 || alpha > 254.5 {
			miss := float32(interpolate(int32(l.a.a), int32(l.b.a), weights[indexBits][picks[c.pixel[i]]])) - alpha
			penalty += mul(mul(16, miss), miss)
		}
	}
	return penalty
}

// round returns storable endpoints near want. The second makes up for the error in the first's colour.
func (p precision) round(want line, leverage float32) (ends [2][4]uint8) {
	second := func(first [4]uint8) vec {
		miss := want.a.sub(byteVec(first))
		miss.a = 0
		return want.b.add(miss.times(leverage))
	}
	switch p.parity {
	case noParity:
		ends[0], _ = p.nearest(want.a, anyParity)
		ends[1], _ = p.nearest(second(ends[0]), anyParity)
	case perEndpoint:
		ends[0] = p.nearestOfEither(want.a)
		ends[1] = p.nearestOfEither(second(ends[0]))
	case perSubset:
		var least float32
		for low := range 2 {
			a, missA := p.nearest(want.a, low)
			b, missB := p.nearest(second(a), low)
			if low == 0 || missA+missB < least {
				ends, least = [2][4]uint8{a, b}, missA+missB
			}
		}
	}
	return ends
}

// nearestOfEither picks the better parity, except that alphas of 0 and 255 stay exact.
func (p precision) nearestOfEither(want vec) [4]uint8 {
	if p.alpha > 0 && want.a > 254.5 {
		odd, _ := p.nearest(want, 1)
		return odd
	}
	even, missEven := p.nearest(want, 0)
	odd, missOdd := p.nearest(want, 1)
	if missEven <= missOdd || p.alpha > 0 && want.a < 0.5 {
		return even
	}
	return odd
}

// nearest returns the endpoint with the given low bit that is nearest to want, and its squared distance.
func (p precision) nearest(want vec, low int) (end [4]uint8, miss float32) {
	extra := min(int(p.parity), 1)
	color := &grids[p.color+extra][low]
	r, g, b, a := color.round(want.r), color.round(want.g), color.round(want.b), uint8(255)
	if p.alpha > 0 {
		a = grids[p.alpha+extra][low].round(want.a)
	}
	return [4]uint8{r, g, b, a}, vec{float32(r), float32(g), float32(b), float32(a)}.sub(want).norm()
}
