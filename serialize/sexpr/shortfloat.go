package sexpr

import "math"

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortFloat32 converts the usual kind of number at the start of s: at most 15
// digits and no exponent. Its digits and its power of ten are then exact as
// float64s, and their quotient is rounded correctly (Clinger, 1990). For any
// other, size is 0.
func shortFloat32(s string) (x float32, size int) {
	if s == "" {
		return 0, 0
	}
	sign := 0
	if s[0] == '-' {
		sign = 1
	}
	value, size := addDigits(0, s, sign)
	digits, decimals := size-sign, 0
	if size < len(s) && s[size] == '.' {
		first := size + 1
		value, size = addDigits(value, s, first)
		decimals = size - first
	}
	if digits += decimals; digits == 0 || digits >= len(powersOfTen) || size == len(s) || !endsWord[s[size]] {
		return 0, 0
	}
	wide := float64(value) / powersOfTen[decimals]
	// Rounding again can go wrong only from halfway between two float32s.
	const dropped = 1<<29 - 1
	if math.Float64bits(wide)&dropped == dropped/2+1 {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(wide)) | uint32(sign)<<31), size
}

// addDigits appends to value the run of digits that starts at s[i], and returns where it ends.
func addDigits(value int64, s string, i int) (int64, int) {
	for ; uint(i) < uint(len(s)) && s[i]-'0' < 10; i++ {
		value = value*10 + int64(s[i]-'0')
	}
	return value, i
}
