package obj

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

var errNotFinite = errors.New("is not a finite number")

// number reads a decimal number, with a point or a comma. It gives 0 with any error.
func number(text string) (float32, error) {
	x, err := strconv.ParseFloat(text, 32)
	if err != nil {
		if whole, fraction, found := strings.Cut(text, ","); found && fraction != "" {
			x, err = strconv.ParseFloat(whole+"."+fraction, 32)
		}
	}
	switch {
	case err == nil && x-x == 0 && !strings.Contains(text, "_"):
		return float32(x), nil
	case math.IsNaN(x) || math.IsInf(x, 0) || strings.Contains(text, "1.#") || strings.Contains(text, "nan"):
		return 0, fmt.Errorf("%.40q %w", text, errNotFinite)
	}
	return 0, fmt.Errorf("%.40q is not a number", text)
}

// numbers appends the numbers of a statement to dst, and wants at least least of
// them. If the only fault is errNotFinite, it appends them all nonetheless.
func (s statement) numbers(dst []float32, least int) ([]float32, error) {
	var fault error
	for first, rest := word(s.values()); first != ""; first, rest = word(rest) {
		x, err := number(first)
		if err != nil {
			if fault = err; !errors.Is(err, errNotFinite) {
				return nil, err
			}
		}
		dst = append(dst, x)
	}
	if len(dst) < least {
		return nil, fmt.Errorf("%q needs at least %d numbers, and has %d", s.keyword, least, len(dst))
	}
	return dst, fault
}
