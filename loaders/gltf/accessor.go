package gltf

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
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

	data   []byte // nil if the elements are zero
	stride int

	sparseAt     []int // the elements that sparseValues replace
	sparseValues []byte
}

// accessor returns the accessor that ref refers to, which must have one of the given shapes.
func (im *importer) accessor(ref value, allowed ...shape) *accessor {
	i := im.accessors.index(ref)
	if im.accessors.made[i] == nil {
		im.accessors.made[i] = im.readAccessor(im.accessors.items[i])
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

func (im *importer) readAccessor(v value) *accessor {
	a := &accessor{
		shape:      choice(v.Get("type"), "", shapes),
		component:  code(v.Get("componentType"), 0, components),
		normalized: v.Get("normalized").BoolOr(false),
		count:      v.Get("count").Int(),
	}
	size := a.width * a.size
	if view := v.Get("bufferView"); view.Exists() {
		stride := im.views.item(view).Get("byteStride")
		if a.stride = stride.IntOr(0); a.stride == 0 {
			a.stride = size
		}
		if a.stride < size || a.stride > math.MaxUint16 {
			stride.Failf("%d does not suit the %d-byte elements of %s", a.stride, size, v.Path())
		}
		a.data = im.elements(v, a.count, size, a.stride)
	}
	if sparse := v.Get("sparse"); sparse.Exists() {
		im.readSparse(a, sparse)
	}
	return a
}

func (im *importer) readSparse(a *accessor, v value) {
	count, indices, size := v.Get("count").Int(), v.Get("indices"), a.width*a.size
	index := code(indices.Get("componentType"), 0, components)
	if index.signed {
		indices.Failf("should be unsigned integers")
	}
	data := im.elements(indices, count, index.size, index.size)
	a.sparseValues = im.elements(v.Get("values"), count, size, size)
	im.reserve(v, count, 8)
	a.sparseAt = make([]int, count)
	for i := range a.sparseAt {
		at := index.bits(data[i*index.size:])
		if int64(at) >= int64(a.count) {
			indices.Failf("index %d is beyond the accessor's %d elements", at, a.count)
		}
		a.sparseAt[i] = int(at)
	}
}

// elements returns the bytes that start at the bufferView and byteOffset of v, and hold count elements.
func (im *importer) elements(v value, count, size, stride int) []byte {
	data, offset := im.view(v.Get("bufferView")), v.Get("byteOffset").IntOr(0)
	if count == 0 {
		return nil
	}
	if end := int64(offset) + int64(count-1)*int64(stride) + int64(size); end > int64(len(data)) {
		v.Failf("%d elements end at byte %d of a buffer view that has %d", count, end, len(data))
	}
	return data[offset:]
}

// each calls visit with every stored element, and then with every sparse replacement.
func (a *accessor) each(visit func(i int, element []byte)) {
	if a.data != nil {
		for i := range a.count {
			visit(i, a.data[i*a.stride:])
		}
	}
	for n, i := range a.sparseAt {
		visit(i, a.sparseValues[n*a.width*a.size:])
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
	if a.data == nil {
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

// floats returns all the numbers of the accessor that ref refers to, which must be finite.
func (im *importer) floats(ref value, s shape, fractions bool) []float32 {
	a := im.accessor(ref, s)
	im.reserve(ref, a.count, 4*a.width)
	numbers := make([]float32, a.count*a.width)
	a.read(numbers, a.width, fractions)
	checkFinite(ref, numbers, a.width)
	return numbers
}

func checkFinite(ref value, numbers []float32, width int) {
	if i := slices.IndexFunc(numbers, notFinite); i >= 0 {
		ref.Failf("element %d of accessor %d holds %g, which is not finite", i/width, ref.Int(), numbers[i])
	}
}

func notFinite(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }
