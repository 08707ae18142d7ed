package bcn

// A colour block, which is all of BC1 and half of BC2 and BC3, is two RGB565 endpoints
// and sixteen 2-bit indices. Indices 0 and 1 are the endpoints, and 2 and 3 lie a third
// and two thirds of the way. In BC1 alone, if the first endpoint is not the greater,
// index 2 is the midpoint and 3 is transparent black.

func decodeColors(dst *byteBlock, src []byte, isBC1 bool) {
	first, second := le.Uint16(src), le.Uint16(src[2:])
	palette := [4][4]byte{from565(first), from565(second)}
	for c := range 4 {
		a, b := int(palette[0][c]), int(palette[1][c])
		if isBC1 && first <= second {
			palette[2][c] = byte((a + b + 1) / 2)
		} else {
			palette[2][c], palette[3][c] = byte((2*a+b+1)/3), byte((a+2*b+1)/3)
		}
	}
	picks := le.Uint32(src[4:])
	for i := range 16 {
		*(*[4]byte)(dst[4*i:]) = palette[picks>>(2*i)&3]
	}
}

func from565(c uint16) [4]byte {
	return [4]byte{widen(int(c>>11), 5), widen(int(c>>5&63), 6), widen(int(c&31), 5), 255}
}
