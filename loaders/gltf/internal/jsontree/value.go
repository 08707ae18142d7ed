package jsontree

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"strconv"

	"github.com/quarry/quarry/internal/raw"
)

// Kind is the type of a value.
type Kind uint8

// The kinds. A null counts as absent.
const (
	Absent Kind = iota
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "true or false", "a number", "a string", "an array", "an object"}[k]
}

// A Value is a value in the text, or a member that an object lacks. Its methods
// fail, as [Value.Failf] does, if it is not of the kind that they read. An absent
// value reads as an empty array or object, and the methods that end in Or give
// it a default.
type Value struct {
	tree    *tree
	at      uint32 // its token, or that of the object that lacks it
	lacked  bool
	lacking string // the key that the object lacks
}

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if v.lacked {
		return Absent
	}
	switch v.tree.text[v.tree.tokens[v.at].start] {
	case 'n':
		return Absent
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Exists reports whether v is there and is not null.
func (v Value) Exists() bool { return v.Kind() != Absent }

// Literal returns v as it is written, in place.
func (v Value) Literal() []byte {
	if v.lacked {
		return nil
	}
	t := v.tree.tokens[v.at]
	return v.tree.text[t.start:t.end]
}

func (v Value) expect(want Kind) {
	switch got := v.Kind(); got {
	case want:
	case Absent:
		v.Failf("is missing")
	default:
		v.Failf("is %v, and should be %v", got, want)
	}
}

// inside returns the range of the tokens within an array or an object.
func (v Value) inside(want Kind) (first, end uint32) {
	if !v.Exists() {
		return 0, 0
	}
	v.expect(want)
	return v.at + 1, v.tree.tokens[v.at].next
}

// Items yields the items of an array with their positions.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		at, end := v.inside(Array)
		for i := 0; at < end && yield(i, Value{tree: v.tree, at: at}); i++ {
			at = v.tree.tokens[at].next
		}
	}
}

// Len counts the items of an array.
func (v Value) Len() (n int) {
	for range v.Items() {
		n++
	}
	return n
}

// List returns the items of an array.
func (v Value) List() []Value {
	list := make([]Value, v.Len())
	for i, item := range v.Items() {
		list[i] = item
	}
	return list
}

// Text returns a string.
func (v Value) Text() string {
	v.expect(String)
	return string(v.unquote())
}

// TextOr returns a string, or otherwise if v is absent.
func (v Value) TextOr(otherwise string) string {
	if !v.Exists() {
		return otherwise
	}
	return v.Text()
}

func (v Value) unquote() []byte {
	quoted := v.Literal()
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	v.Check(json.Unmarshal(quoted, &s))
	return []byte(s)
}

// BoolOr returns a boolean, or otherwise if v is absent.
func (v Value) BoolOr(otherwise bool) bool {
	if !v.Exists() {
		return otherwise
	}
	v.expect(Bool)
	return v.Literal()[0] == 't'
}

// Float64 returns a number, which is finite.
func (v Value) Float64() float64 { return v.number(64) }

// Float returns a number that is finite as a float32.
func (v Value) Float() float32 { return float32(v.number(32)) }

// FloatOr is Float, or otherwise if v is absent.
func (v Value) FloatOr(otherwise float32) float32 {
	if !v.Exists() {
		return otherwise
	}
	return v.Float()
}

// longestNumber has room for any float64 in full, and keeps a number quick to read again and again.
const longestNumber = 1100

func (v Value) number(bits int) float64 {
	v.expect(Number)
	if len(v.Literal()) > longestNumber {
		v.Failf("is a number of over %d digits", longestNumber)
	}
	x, err := strconv.ParseFloat(raw.String(v.Literal()), bits)
	if err != nil {
		v.Failf("%.40s is not finite as a %d-bit number", v.Literal(), bits)
	}
	return x
}

// Fill copies an array of exactly len(dst) numbers to dst. If v is absent, dst is left as it is.
func (v Value) Fill(dst []float32) {
	if n := v.Len(); v.Exists() && n != len(dst) {
		v.Failf("has %d numbers, and should have %d", n, len(dst))
	}
	for i, item := range v.Items() {
		dst[i] = item.Float()
	}
}

// maxInt is above any real size, and low enough that a sum, or a product with a
// 16-bit number, cannot overflow an int64.
const maxInt = min(1<<40, math.MaxInt)

// Int returns a whole number from 0 to 2^40, however it is spelled: 10, 10.0 or 1e1.
func (v Value) Int() int {
	x := v.Float64()
	switch {
	case x < 0 || x != math.Trunc(x):
		v.Failf("is %.40s, and should be a whole number from 0 up", v.Literal())
	case x > maxInt:
		v.Failf("%.40s is too large", v.Literal())
	}
	return int(x)
}

// IntOr is Int, or otherwise if v is absent.
func (v Value) IntOr(otherwise int) int {
	if !v.Exists() {
		return otherwise
	}
	return v.Int()
}
