package bcn

// A channelFit is a channel block and its squared error.
type channelFit struct {
	block uint64
	err   int
}

// encodeChannel writes one channel of src as a channel block. The values 0 and 255 stay
// exact, so that what is clear or solid in an alpha channel remains so.
func encodeChannel(dst []byte, src *byteBlock, channel int) {
	var values [16]int
	least, most := 255, 0
	for i := range values {
		v := int(src[4*i+channel&3])
		values[i], least, most = v, min(least, v), max(most, v)
	}
	if least == most {
		le.PutUint64(dst, uint64(least)*0x101)
		return
	}
	best, low, high := fitEight(&values, least, most)
	if least == 0 {
		low = 0
	}
	if most == 255 {
		high = 255
	}
	if best.err > 0 && low < high && (low != least || high != most) {
		if fit, _, _ := fitEight(&values, low, high); fit.err < best.err {
			best = fit
		}
	}
	// Six values suit blocks whose outliers lie near the ends of the range.
	if margin := (most - least) / 14; best.err > 0 && (least <= margin || most >= 255-margin) {
		if fit := fitSix(&values, margin); fit.err < best.err {
			best = fit
		}
	}
	le.PutUint64(dst, best.block)
}

// fitEight spreads eight values from low to high. It also returns the ends that would,
// by least squares, best serve the steps that the pixels took.
func fitEight(values *[16]int, low, high int) (fit channelFit, betterLow, betterHigh int) {
	const indexOfStep = 0o02345671
	span := high - low
	scale := (7<<16 + span/2) / span
	var sum, steps, squares, weighted int
	for i := 15; i >= 0; i-- {
		v := values[i] - low
		step := min(max((v*scale+1<<15)>>16, 0), 7)
		miss := v - (step*span+3)*9363>>16 // 9363/65536 is a seventh
		fit.block = fit.block<<3 | uint64(indexOfStep)>>uint(3*step&63)&7
		fit.err += miss * miss
		sum, steps, squares, weighted = sum+v, steps+step, squares+step*step, weighted+step*v
	}
	fit.block = fit.block<<16 | uint64(low)<<8 | uint64(high)
	det := 16*squares - steps*steps
	if det == 0 {
		return fit, low, high
	}
	slope := (16*weighted - steps*sum) << 8 / det
	start := low<<12 + sum<<8 - slope*steps + 1<<11
	return fit, int(clampByte(start >> 12)), int(clampByte((start + 7*16*slope) >> 12))
}

// fitSix spreads six values over the pixels that are more than margin away from 0 and 255.
func fitSix(values *[16]int, margin int) (fit channelFit) {
	const indexOfStep = 0o154320
	low, high := 255, 0
	for _, v := range values {
		if v > margin && v < 255-margin {
			low, high = min(low, v), max(high, v)
		}
	}
	high = max(low, high)
	span := high - low
	scale := 5 << 16 / max(span, 1)
	for i := 15; i >= 0; i-- {
		v := values[i]
		step := min(max(((v-low)*scale+1<<15)>>16, 0), 5)
		miss := v - low - (step*span+2)/5
		index, err := uint64(indexOfStep>>(3*step)&7), miss*miss
		if v*v < err {
			index, err = 6, v*v
		}
		if (255-v)*(255-v) < err {
			index, err = 7, (255-v)*(255-v)
		}
		fit.block, fit.err = fit.block<<3|index, fit.err+err
	}
	fit.block = fit.block<<16 | uint64(high)<<8 | uint64(low)
	return fit
}
