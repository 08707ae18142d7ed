// Package tree parses both encodings of FBX 7 into one tree of named records,
// without knowing what any of them means.
package tree

import (
	"bytes"
	"fmt"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// A File is a parsed document. Its strings may share the memory of the input.
type File struct {
	Node    // unnamed; its children are the file's sections
	Version int64
	ASCII   bool
}

// A Node is one record: a name, some values or one array, and nested records.
// A nil *Node reads as empty, so lookups can be chained.
type Node struct {
	Name     string
	Values   []Value
	Children []*Node

	ints   []int64 // an array is in one of these two
	floats []float64

	line, offset int // the line is 0 in a binary file
}

// A Value is an int64, a float64 or a string, which may hold any bytes.
type Value any

// Sniff reports whether head is surely the start of an FBX file.
func Sniff(head []byte) bool {
	return bytes.HasPrefix(head, []byte(magic)) || banner.Match(head)
}

// Parse reads a binary or an ASCII file. All that it decodes counts against one Bytes
// limit, and the arrays of a binary file against the allowance too.
func Parse(data []byte, limits asset.Limits, a *allowance.Allowance) (*File, error) {
	if bytes.HasPrefix(data, []byte(magic)) {
		return parseBinary(data, budget{limits: limits}, a)
	}
	return parseASCII(data, budget{limits: limits})
}

func checkVersion(version int64) error {
	if version < 7000 || version >= 8000 {
		return fmt.Errorf("FBX version %d is not supported: export the file again as FBX 7 (any of FBX 2011 to 2020), or as glTF", version)
	}
	return nil
}

// Child returns the first child with the given name, or nil.
func (n *Node) Child(name string) *Node {
	for _, c := range n.All() {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// All returns the children.
func (n *Node) All() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Value returns value i, or nil.
func (n *Node) Value(i int) Value {
	if n == nil || i >= len(n.Values) {
		return nil
	}
	return n.Values[i]
}

// Text returns value i if it is a string.
func (n *Node) Text(i int) string {
	s, _ := n.Value(i).(string)
	return s
}

// Float returns value i, and whether it is a number.
func (n *Node) Float(i int) (float64, bool) {
	switch v := n.Value(i).(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

// Int returns value i without its fraction, or 0 if it is no number.
func (n *Node) Int(i int) int64 {
	if v, ok := n.Value(i).(int64); ok {
		return v
	}
	x, _ := n.Float(i)
	return whole(x)
}

// Len returns the length of the array, or else the number of values.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return max(len(n.ints), len(n.floats), len(n.Values))
}

// Integral reports whether the array was written as integers.
func (n *Node) Integral() bool { return n != nil && len(n.ints) > 0 }

// Floats returns the array, or else the values, as floats. Do not change them.
func (n *Node) Floats() []float64 {
	switch {
	case n == nil:
		return nil
	case n.floats != nil:
		return n.floats
	case n.ints != nil:
		return convert(n.ints, func(i int64) float64 { return float64(i) })
	}
	floats := make([]float64, len(n.Values))
	for i := range floats {
		floats[i], _ = n.Float(i)
	}
	return floats
}

// Ints is Floats for integers.
func (n *Node) Ints() []int64 {
	if n.Integral() {
		return n.ints
	}
	return convert(n.Floats(), whole)
}

// Errorf returns an error that gives the record's name and its place in the file.
func (n *Node) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if n.Name != "" {
		err = fmt.Errorf("%s: %w", names.Printable(n.Name), err)
	}
	if n.line > 0 {
		return &loaders.Error{Line: n.line, Err: err}
	}
	return fmt.Errorf("offset %d: %w", n.offset, err)
}

// whole converts x alike on every machine: what no int64 holds becomes the largest one.
func whole(x float64) int64 {
	if math.Abs(x) < math.MaxInt64 {
		return int64(x)
	}
	return math.MaxInt64
}

func convert[A, B any](from []A, f func(A) B) []B {
	to := make([]B, len(from))
	for i, x := range from {
		to[i] = f(x)
	}
	return to
}

// A budget counts the memory that parsing takes.
type budget struct {
	limits asset.Limits
	spent  int64
}

// What the budget is charged, in bytes.
const elementSize, valueSize = 8, 32

var nodeSize = int64(raw.Size[Node]())

func (b *budget) spend(size int64) error {
	b.spent += size
	if err := b.limits.CheckBytes(b.spent); err != nil {
		return fmt.Errorf("the decoded size of the file: %w", err)
	}
	return nil
}

// enter accounts for a record at the given depth.
func (b *budget) enter(depth int64) error {
	if err := b.limits.CheckDepth(depth); err != nil {
		return fmt.Errorf("the nesting of records: %w", err)
	}
	return b.spend(nodeSize)
}
