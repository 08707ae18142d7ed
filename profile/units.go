package profile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Bytes is an amount of memory. As text it is a number and a unit: 64MiB, 1.5GB, 4096.
type Bytes int64

// The binary multiples.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// String returns b rounded for people to read, as in "1.5 GiB".
func (b Bytes) String() string {
	if b < KiB {
		return fmt.Sprintf("%d B", int64(b))
	}
	amount, prefixes := float64(b)/float64(KiB), "KMGTPE"
	for amount >= float64(KiB) {
		amount, prefixes = amount/float64(KiB), prefixes[1:]
	}
	return fmt.Sprintf("%.1f %ciB", amount, prefixes[0])
}

// MarshalText spells b exactly, in the largest unit that divides it.
func (b Bytes) MarshalText() ([]byte, error) { return []byte(byteUnits.format(int64(b))), nil }

// UnmarshalText reads a number and, in any case, an optional unit.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := byteUnits.parse(string(text))
	*b = Bytes(n)
	return err
}

type unit struct {
	name string
	size int64
}

// units are the ways to spell one kind of amount, the smallest first.
type units struct {
	example string
	known   []unit
}

var (
	byteUnits = units{"a size such as 64MiB", []unit{
		{"", 1}, {"B", 1}, {"kB", 1e3}, {"KiB", int64(KiB)}, {"MB", 1e6}, {"MiB", int64(MiB)},
		{"GB", 1e9}, {"GiB", int64(GiB)}, {"TB", 1e12}, {"TiB", int64(TiB)},
	}}
	rateUnits = units{"a bit rate such as 100Mbps", []unit{{"", 1}, {"bps", 1}, {"kbps", 1e3}, {"Mbps", 1e6}, {"Gbps", 1e9}}}
	timeUnits = units{"a time such as 16.7ms", []unit{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}}
)

func (u units) parse(text string) (int64, error) {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	i := slices.IndexFunc(u.known, func(k unit) bool { return strings.EqualFold(k.name, text[len(number):]) })
	number = strings.TrimSpace(number)
	if n, err := strconv.ParseInt(number, 10, 64); err == nil && i >= 0 && n >= 0 && n <= math.MaxInt64/u.known[i].size {
		return n * u.known[i].size, nil // a float would round a large one
	}
	if x, err := strconv.ParseFloat(number, 64); err == nil && i >= 0 {
		if x = math.Round(x * float64(u.known[i].size)); x >= 0 && x < math.MaxInt64 {
			return int64(x), nil
		}
	}
	return 0, fmt.Errorf("%q is not %s", text, u.example)
}

func (u units) format(n int64) string {
	best := u.known[0]
	for _, k := range u.known {
		if n != 0 && n%k.size == 0 {
			best = k
		}
	}
	return strconv.FormatInt(n/best.size, 10) + best.name
}
