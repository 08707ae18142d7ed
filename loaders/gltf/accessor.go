package gltf

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/finite"
)

// A component is the type of an accessor's numbers.
type component struct {
	size   int
	signed bool
	one    float32 // what stands for 1 when normalised; 0 for a float
}

var components = map[int]component{
	5120: {1, true, math.MaxInt8},
	5121: {1, false, math.MaxUint8},
	5122: {2, true, math.MaxInt16},
	5123: {2, false, math.MaxUint16},
	5125: {4, false, math.MaxUint32},
	5126: {4, true, 0},
}

func (c component) bits(b []byte) uint32 {
	switch c.size {
	case 1:
		return uint32(b[0])
	case 2:
		return uint32(binary.LittleEndian.Uint16(b))
	}
	return binary.LittleEndian.Uint32(b)
}

func (c component) float(b []byte, normalized bool) float32 {
	bits := c.bits(b)
	if c.one == 0 {
		return math.Float32frombits(bits)
	}
	x := float32(bits)
	if unused := 32 - 8*c.size; c.signed {
		x = float32(int32(bits<<unused) >> unused)
	}
	if normalized {
		return max(x/c.one, -1)
	}
	return x
}

// A shape is the type of an accessor's elements.
type shape struct {
	name  string
	width int
}

var (
	scalar = shape{"SCALAR", 1}
	vec2   = shape{"VEC2", 2}
	vec3   = shape{"VEC3", 3}
	vec4   = shape{"VEC4", 4}
	mat4   = shape{"MAT4", 16}

	// Nothing is read as the smaller matrices, whose columns are padded.
	shapes = map[string]shape{
		"SCALAR": scalar, "VEC2": vec2, "VEC3": vec3, "VEC4": vec4, "MAT2": {"MAT2", 4}, "MAT3": {"MAT3", 9}, "MAT4": mat4,
	}
)

// An accessor is an array whose every element is known to lie within its data.
// Its min and max are not read, since they are so often wrong.
type accessor struct {
	shape
	component
	normalized bool
	count      int

	stored span // empty if the elements are zero
	sparse *sparse
}

// A span is evenly spaced elements of a view.
type span struct {
	view                  *view
	offset, stride, count int
}

func (s span) bytes() []byte {
	if s.count == 0 {
		return nil
	}
	return s.view.bytes()[s.offset:]
}

// A sparse replaces some of an accessor's elements.
type sparse struct {
	indices, values span
	index           component
	place           value // of the indices
}

// accessor returns the accessor that ref refers to, which must have one of the given shapes.
func (im *importer) accessor(ref value, allowed ...shape) *accessor {
	i := im.accessors.index(ref)
	if im.accessors.made[i] == nil {
		im.accessors.made[i] = im.planAccessor(im.accessors.items[i])
	}
	a := im.accessors.made[i]
	if !slices.Contains(allowed, a.shape) {
		var wanted []string
		for _, s := range allowed {
			wanted = append(wanted, s.name)
		}
		ref.Failf("accessor %d is %s, and should be %s", i, a.name, strings.Join(wanted, " or "))
	}
	return a
}

func (im *importer) planAccessor(v value) *accessor {
	a := &accessor{
		shape:      choice(v.Get("type"), "", shapes),
		component:  code(v.Get("componentType"), 0, components),
		normalized: v.Get("normalized").BoolOr(false),
		count:      v.Get("count").Int(),
	}
	size := a.width * a.size
	if ref := v.Get("bufferView"); ref.Exists() {
		stride := cmp.Or(im.view(ref).stride, size)
		if stride < size || stride > math.MaxUint16 {
			im.views.item(ref).Get("byteStride").Failf("%d does not suit the %d-byte elements of %s", stride, size, v.Path())
		}
		a.stored = im.span(v, a.count, size, stride)
	}
	if v := v.Get("sparse"); v.Exists() {
		a.sparse = im.planSparse(v, a.count, size)
	}
	return a
}

func (im *importer) planSparse(v value, elements, size int) *sparse {
	count, indices := v.Get("count").Int(), v.Get("indices")
	if count > elements {
		v.Failf("replaces %d of only %d elements", count, elements)
	}
	index := code(indices.Get("componentType"), 0, components)
	if index.signed {
		indices.Failf("should be unsigned integers")
	}
	return &sparse{im.span(indices, count, index.size, index.size), im.span(v.Get("values"), count, size, size), index, indices}
}

// span returns the count elements that start at the bufferView and byteOffset of v.
func (im *importer) span(v value, count, size, stride int) span {
	s := span{im.view(v.Get("bufferView")), v.Get("byteOffset").IntOr(0), stride, count}
	if end := int64(s.offset) + int64(count-1)*int64(stride) + int64(size); count > 0 && end > int64(s.view.size) {
		v.Failf("%d elements end at byte %d of a buffer view that has %d", count, end, s.view.size)
	}
	return s
}

// each calls visit with every stored element, and then with every sparse replacement.
func (a *accessor) each(visit func(i int, element []byte)) {
	data := a.stored.bytes()
	for i := range a.stored.count {
		visit(i, data[i*a.stored.stride:])
	}
	s := a.sparse
	if s == nil {
		return
	}
	indices, values := s.indices.bytes(), s.values.bytes()
	for n := range s.indices.count {
		i := s.index.bits(indices[n*s.indices.stride:])
		if int64(i) >= int64(a.count) {
			s.place.Failf("index %d is beyond the accessor's %d elements", i, a.count)
		}
		visit(int(i), values[n*s.values.stride:])
	}
}

// Whether integers are read as fractions of their range. Where glTF allows nothing
// else, they are even if the writer forgot to say so.
const (
	asDeclared  = false
	asFractions = true
)

// read writes the elements to dst, which has width numbers for each. Where the
// widths differ, it writes as many numbers as both have.
func (a *accessor) read(dst []float32, width int, fractions bool) {
	shared, normalized := min(width, a.width), fractions || a.normalized
	if a.stored.count == 0 {
		for i := range a.count {
			clear(dst[i*width:][:shared])
		}
	}
	a.each(func(i int, element []byte) {
		for n := range shared {
			dst[i*width+n] = a.float(element[n*a.size:], normalized)
		}
	})
}

// numbers returns all the numbers of a, whose size must have been reserved.
func (a *accessor) numbers(fractions bool) []float32 {
	numbers := make([]float32, a.count*a.width)
	a.read(numbers, a.width, fractions)
	return numbers
}

// floats returns the numbers of the accessor that ref refers to, which must be finite.
func (im *importer) floats(ref value, s shape, fractions bool) []float32 {
	numbers := im.accessor(ref, s).numbers(fractions)
	checkFinite(ref, numbers, s.width)
	return numbers
}

func checkFinite(ref value, numbers []float32, width int) {
	if i := finite.FirstNot(numbers); i >= 0 {
		ref.Failf("element %d of accessor %d holds %g, which is not finite", i/width, ref.Int(), numbers[i])
	}
}
