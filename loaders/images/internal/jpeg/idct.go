package jpeg

// cosN is √2·cos(Nπ/16), with cosBits of fraction.
const (
	cosBits = 13

	cos1, cos2, cos3, cos5, cos6, cos7 = 11363, 10703, 9633, 6436, 4433, 2260
)

// inverseDCT writes the 8×8 samples of b to dst.
func inverseDCT(dst []byte, stride int, b *block, quant *[64]int32) {
	const kept = 4 // bits of fraction between the passes

	var columns [8][8]int
	for y := range 8 {
		in, steps := (*[8]int16)(b[y*8:]), (*[8]int32)(quant[y*8:])
		if *in == [8]int16{} {
			continue
		}
		var row [8]int
		for x := range row {
			row[x] = int(in[x]) * int(steps[x])
		}
		transform(&row, 0, cosBits-kept)
		for x, value := range &row {
			columns[x][y] = value
		}
	}
	for x := range columns {
		transform(&columns[x], 128, cosBits+kept+3) // each pass has scaled by √8
		for y, value := range &columns[x] {
			dst[y*stride+x] = byte(min(max(value, 0), 255))
		}
	}
}

// transform is the inverse DCT in one dimension, split into its even and odd
// halves. It drops shift bits, rounding, and adds bias.
func transform(v *[8]int, bias int, shift uint) {
	base := v[0]<<cosBits + bias<<shift + 1<<(shift-1)
	sum, difference := base+v[4]<<cosBits, base-v[4]<<cosBits
	outer, inner := v[2]*cos2+v[6]*cos6, v[2]*cos6-v[6]*cos2
	even0, even1, even2, even3 := sum+outer, difference+inner, difference-inner, sum-outer

	odd0 := v[1]*cos1 + v[3]*cos3 + v[5]*cos5 + v[7]*cos7
	odd1 := v[1]*cos3 - v[3]*cos7 - v[5]*cos1 - v[7]*cos5
	odd2 := v[1]*cos5 - v[3]*cos1 + v[5]*cos7 + v[7]*cos3
	odd3 := v[1]*cos7 - v[3]*cos5 + v[5]*cos3 - v[7]*cos1

	shift &= 63
	v[0], v[7] = (even0+odd0)>>shift, (even0-odd0)>>shift
	v[1], v[6] = (even1+odd1)>>shift, (even1-odd1)>>shift
	v[2], v[5] = (even2+odd2)>>shift, (even2-odd2)>>shift
	v[3], v[4] = (even3+odd3)>>shift, (even3-odd3)>>shift
}
