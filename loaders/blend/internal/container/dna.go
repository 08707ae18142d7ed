package container

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// The dna describes the structs of the Blender that wrote a file.
type dna struct {
	pointerSize  int
	names, types []string
	sizes        []int // by type
	structs      map[string]declaration
}

// A declaration is a struct as the DNA has it.
type declaration struct {
	kind    uint32
	size    int
	members []member
}

// A member is a pair of indices, of the types and of the names.
type member struct{ typ, name int }

var errDNA = errors.New("its DNA is malformed")

func readDNA(data []byte, f format) (*dna, error) {
	r := &dnaReader{format: f, data: data}
	d := &dna{pointerSize: f.pointerSize, structs: map[string]declaration{}}
	r.section("SDNA")
	d.names, d.types = r.strings("NAME"), r.strings("TYPE")
	r.section("TLEN")
	for range d.types {
		d.sizes = append(d.sizes, int(f.order.Uint16(r.take(2))))
	}
	r.section("STRC")
	for kind := range r.count() {
		typ := r.below(len(d.types))
		s := declaration{kind: uint32(kind)}
		for n := r.below(math.MaxInt16); n > 0 && !r.failed; n-- {
			s.members = append(s.members, member{r.below(len(d.types)), r.below(len(d.names))})
		}
		if r.failed {
			break
		}
		if _, ok := d.structs[d.types[typ]]; ok {
			return nil, fmt.Errorf("its DNA has the struct %q twice", d.types[typ])
		}
		s.size = d.sizes[typ]
		d.structs[d.types[typ]] = s
	}
	if r.failed || !d.isUsual() {
		return nil, errDNA
	}
	return d, nil
}

// isUsual reports whether what Blender takes for granted holds.
func (d *dna) isUsual() bool {
	_, charIsStruct := d.structs["char"]
	cloth, hasCloth := d.structs["ClothSimSettings"]
	return d.structs["ListBase"].size == 2*d.pointerSize && // by which it knows a pointer's size
		d.types[0] == "char" && d.sizes[0] == 1 && !charIsStruct &&
		(!hasCloth || len(cloth.members) >= 5) // it may mend the fifth, without looking
}

// A layout is where a struct has its fields.
type layout struct {
	declaration
	fields map[string]field // by the name without its brackets, as in "*next"
}

type field struct {
	typ          string
	offset, size int
	isText       bool // an array of char
	pointersOnly bool // whether only pointers and an ID come before it
}

func (f field) in(body []byte) []byte { return body[f.offset:][:f.size] }

func (f field) text(body []byte) string {
	text, _, _ := bytes.Cut(f.in(body), []byte{0})
	return string(text)
}

var memberName = regexp.MustCompile(`^(\**[A-Za-z_]\w*)(?:\[([1-9]\d{0,3})\])?$`)

// layout works out a struct, none of whose members may be a function or have two dimensions.
func (d *dna) layout(name string) (layout, error) {
	l := layout{d.structs[name], map[string]field{}}
	unusual := fmt.Errorf("its DNA does not have the struct %s as Blender writes it", name)
	offset, pointersOnly := 0, true
	for _, m := range l.members {
		parts := memberName.FindStringSubmatch(d.names[m.name])
		if parts == nil {
			return l, unusual
		}
		f := field{typ: d.types[m.typ], offset: offset, size: d.sizes[m.typ], pointersOnly: pointersOnly}
		isPointer := strings.HasPrefix(parts[1], "*")
		if isPointer {
			f.size = d.pointerSize
		}
		if length, err := strconv.Atoi(parts[2]); err == nil {
			f.size, f.isText = f.size*length, m.typ == 0 && !isPointer
		}
		_, isRepeated := l.fields[parts[1]]
		if offset += f.size; isRepeated || offset > math.MaxInt16 {
			return l, unusual
		}
		l.fields[parts[1]], pointersOnly = f, pointersOnly && (isPointer || f.typ == "ID")
	}
	if offset == 0 || offset != l.size {
		return l, unusual
	}
	return l, nil
}

// A dnaReader returns zeros once it has failed.
type dnaReader struct {
	format
	data   []byte
	at     int
	failed bool
}

func (r *dnaReader) take(n int) []byte {
	if r.failed = r.failed || n > len(r.data)-r.at; r.failed {
		return make([]byte, n)
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *dnaReader) section(name string) {
	r.take(-r.at & 3)
	r.require(string(r.take(4)) == name)
}

// count reads the length of a list, whose items are known by signed 16-bit indices.
func (r *dnaReader) count() int {
	n := r.order.Uint32(r.take(4))
	if r.require(n <= math.MaxInt16); r.failed {
		return 0
	}
	return int(n)
}

func (r *dnaReader) below(limit int) int {
	n := int(r.order.Uint16(r.take(2)))
	r.require(n < limit)
	return n
}

func (r *dnaReader) strings(section string) (list []string) {
	r.section(section)
	for n := r.count(); n > 0 && !r.failed; n-- {
		text, _, _ := bytes.Cut(r.data[r.at:], []byte{0})
		list = append(list, string(text))
		r.take(len(text) + 1)
	}
	return list
}

func (r *dnaReader) require(ok bool) { r.failed = r.failed || !ok }
