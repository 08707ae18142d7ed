package sexpr

import (
	"math"
	"strconv"
	"strings"
)

// Float32 reads a finite number, rounded correctly.
func (r *Reader) Float32() float32 {
	r.peek()
	if x, size := shortFloat32(r.text[r.at:]); size > 0 {
		r.last, r.at = Pos(r.at), r.at+size
		return x
	}
	return float32(r.float(32))
}

// Floats reads a number into each of dst.
func (r *Reader) Floats(dst ...*float32) {
	for i, x := range dst {
		if i > 0 && r.peek() == ')' {
			r.failAt(Pos(r.at), "%s needs %d numbers, and has %d", r.within(), len(dst), i)
		}
		*x = r.Float32()
	}
}

// Float64 reads a finite number.
func (r *Reader) Float64() float64 { return r.float(64) }

// Int reads a whole number from least to most. It may be spelled 1000, 1000.0 or 1e3.
func (r *Reader) Int(least, most int64) int64 {
	word := r.number()
	n, err := strconv.ParseInt(string(appendCanonical(nil, word)), 10, 64)
	if err != nil || n < least || n > most {
		r.Failf("%s needs a whole number from %d to %d, not %s", r.within(), least, most, excerpt(word))
		return least
	}
	return n
}

func (r *Reader) float(bits int) float64 {
	word := r.number()
	x, err := strconv.ParseFloat(word, bits)
	if err != nil {
		r.Failf("%s is too large for a %d-bit float", excerpt(word), bits)
		return 0
	}
	return x
}

// number reads a word that is spelled as a decimal number.
func (r *Reader) number() string {
	switch kind := r.Next(); {
	case kind == Integer || kind == Float:
		return r.scanWord()
	case kind == Word:
		r.expected("a number", numberHint(r.word()))
	default:
		r.expected("a number", "")
	}
	return "0"
}

func numberHint(word string) string {
	switch bare := strings.ToLower(strings.TrimLeft(word, "+-")); {
	case bare == "nan" || bare == "inf" || bare == "infinity":
		return ": numbers must be finite"
	case strings.Contains(word, ","):
		return ": write decimals with a point, and put only spaces between numbers"
	case strings.ContainsAny(word, "−–—"):
		return ": write the minus sign as a plain -"
	}
	return ""
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortFloat32 converts the usual kind of number at the start of s: at most 15
// digits and no exponent. Its digits and its power of ten are then exact as
// float64s, and their quotient is rounded correctly (Clinger, 1990). For any
// other, size is 0.
func shortFloat32(s string) (x float32, size int) {
	if s == "" {
		return 0, 0
	}
	var sign uint32
	if s[0] == '-' {
		sign = 1
	}
	var whole int64
	i, point, digits := int(sign), 0, 0
	for ; i < len(s) && s[i]-'0' < 10; i++ {
		whole = whole*10 + int64(s[i]-'0')
	}
	if digits = i - int(sign); i < len(s) && s[i] == '.' {
		start := i + 1
		for i = start; i < len(s) && s[i]-'0' < 10; i++ {
			whole = whole*10 + int64(s[i]-'0')
		}
		point = i - start
	}
	if digits += point; digits == 0 || digits >= len(powersOfTen) || i == len(s) || !endsWord[s[i]] {
		return 0, 0
	}
	wide := float64(whole) / powersOfTen[point]
	// Rounding again can go wrong only from halfway between two float32s.
	const dropped = 1<<29 - 1
	if math.Float64bits(wide)&dropped == dropped/2+1 {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(wide)) | sign<<31), i
}

// A decimal is a number's spelling, taken apart.
type decimal struct {
	negative        bool
	whole, fraction string
	exponent        int
}

// splitNumber takes a word apart, and says whether it is an Integer, a Float or just a Word.
func splitNumber(word string) (d decimal, kind Kind) {
	digits := func() (run string) {
		rest := strings.TrimLeft(word, "0123456789")
		run, word = word[:len(word)-len(rest)], rest
		return run
	}
	if word != "" && (word[0] == '-' || word[0] == '+') {
		d.negative, word = word[0] == '-', word[1:]
	}
	d.whole, kind = digits(), Integer
	if word != "" && word[0] == '.' {
		word, kind = word[1:], Float
		d.fraction = digits()
	}
	switch {
	case d.whole == "" && d.fraction == "":
		return d, Word
	case word == "":
		return d, kind
	case word[0] == 'e' || word[0] == 'E':
		if exponent, err := strconv.ParseInt(word[1:], 10, 16); err == nil {
			d.exponent = int(exponent)
			return d, Float
		}
	}
	return d, Word
}

// appendCanonical respells a number without changing its value: with no plus
// sign, no idle zeros, and an exponent only if it is under 1e-7 or from 1e21 up.
func appendCanonical(dst []byte, number string) []byte {
	d, _ := splitNumber(number)
	digits := strings.TrimLeft(d.whole+d.fraction, "0")
	point := len(digits) - len(d.fraction) + d.exponent // how many digits precede it
	digits = strings.TrimRight(digits, "0")
	if d.negative {
		dst = append(dst, '-')
	}
	const zeros = "000000000000000000000"
	switch {
	case digits == "":
		return append(dst, '0')
	case point < -6 || point > len(zeros):
		if dst = append(dst, digits[0]); len(digits) > 1 {
			dst = append(append(dst, '.'), digits[1:]...)
		}
		return strconv.AppendInt(append(dst, 'e'), int64(point-1), 10)
	case point <= 0:
		return append(append(append(dst, "0."...), zeros[:-point]...), digits...)
	case point < len(digits):
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	return append(append(dst, digits...), zeros[:point-len(digits)]...)
}
