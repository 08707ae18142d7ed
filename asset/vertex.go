package asset

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/quarry/quarry/internal/half"
)

// Semantic is what a vertex attribute means.
type Semantic uint8

// The semantics.
const (
	Position Semantic = iota
	Normal            // the zero vector where the source had none
	Tangent           // XYZ, and in W the sign of the bitangent; zero where the source had none
	UV                // with the origin at the top left
	Color             // linear
	Joints            // positions in the skin's list of joints
	Weights
)

// String returns the name in lower case.
func (s Semantic) String() string {
	if s > Weights {
		return fmt.Sprintf("Semantic(%d)", uint8(s))
	}
	return [...]string{"position", "normal", "tangent", "uv", "color", "joints", "weights"}[s]
}

// Component is how each number of a vertex attribute is stored.
type Component uint8

// The component types. Unorm covers 0 to 1, and Snorm -1 to 1.
const (
	Float32 Component = iota
	Float16
	Unorm16
	Snorm16
	Uint16
	Unorm8
	Snorm8
	Uint8
)

// Size returns the bytes of one number.
func (c Component) Size() int {
	switch {
	case c == Float32:
		return 4
	case c <= Uint16:
		return 2
	}
	return 1
}

// An Attribute is one field of an interleaved vertex.
type Attribute struct {
	Semantic  Semantic
	Set       uint8 // which of several UV, colour, joint or weight sets
	Component Component
	Width     uint8  // numbers in the field, 1 to 4
	Offset    uint32 // in the vertex, a multiple of 4
}

// Read returns the attribute of one vertex, with zero beyond its width.
func (a Attribute) Read(vertex []byte) (v [4]float32) {
	for i := range int(a.Width) {
		v[i] = a.Component.read(vertex[int(a.Offset)+i*a.Component.Size():])
	}
	return v
}

func (c Component) read(b []byte) float32 {
	le := binary.LittleEndian
	switch c {
	case Float16:
		return half.Float32(le.Uint16(b))
	case Unorm16:
		return float32(le.Uint16(b)) / math.MaxUint16
	case Snorm16:
		return max(float32(int16(le.Uint16(b)))/math.MaxInt16, -1)
	case Uint16:
		return float32(le.Uint16(b))
	case Unorm8:
		return float32(b[0]) / math.MaxUint8
	case Snorm8:
		return max(float32(int8(b[0]))/math.MaxInt8, -1)
	case Uint8:
		return float32(b[0])
	}
	return math.Float32frombits(le.Uint32(b))
}

func (c Component) write(b []byte, x float32) {
	le := binary.LittleEndian
	switch c {
	case Float32:
		le.PutUint32(b, math.Float32bits(x))
	case Float16:
		le.PutUint16(b, half.From(x))
	case Unorm16:
		le.PutUint16(b, uint16(nearest(x*math.MaxUint16, 0, math.MaxUint16)))
	case Snorm16:
		le.PutUint16(b, uint16(nearest(x*math.MaxInt16, -math.MaxInt16, math.MaxInt16)))
	case Uint16:
		le.PutUint16(b, uint16(nearest(x, 0, math.MaxUint16)))
	case Unorm8:
		b[0] = uint8(nearest(x*math.MaxUint8, 0, math.MaxUint8))
	case Snorm8:
		b[0] = uint8(nearest(x*math.MaxInt8, -math.MaxInt8, math.MaxInt8))
	case Uint8:
		b[0] = uint8(nearest(x, 0, math.MaxUint8))
	}
}

// nearest rounds x to an integer from lo to hi, and NaN to zero.
func nearest(x float32, lo, hi float64) int32 {
	if x != x {
		return 0
	}
	return int32(math.Round(min(max(float64(x), lo), hi)))
}
