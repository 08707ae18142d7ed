package sexpr

import (
	"strconv"
	"strings"
)

// Float32 reads a finite number, rounded correctly.
func (r *Reader) Float32() (x float32) {
	r.Floats(&x)
	return x
}

// Floats reads a number into each of dst.
func (r *Reader) Floats(dst ...*float32) {
	for i, x := range dst {
		at := r.at
		if at < len(r.text) && r.text[at] == ' ' {
			at++
		}
		if value, size := shortFloat32(r.text[at:]); size > 0 {
			*x, r.last, r.at = value, Pos(at), at+size
			continue
		}
		if i > 0 && r.peek() == ')' {
			r.failAt(Pos(r.at), "%s needs %d numbers, and has %d", r.within(), len(dst), i)
		}
		*x = float32(r.float(32))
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
	switch r.Next() {
	case Integer, Float:
		return r.scanWord()
	case Word:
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
