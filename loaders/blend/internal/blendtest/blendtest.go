// Package blendtest writes .blend files that have libraries and little else.
package blendtest

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Headers has one header of each form.
var Headers = []string{"BLENDER-v304", "BLENDER_v279", "BLENDER-V279", "BLENDER_V249", "BLENDER17-01v0502"}

// PathSize is that of each of a library's two paths.
const PathSize = 240

// The kinds of block, which are indices of Structs.
const (
	Raw = iota
	ID
	Library
	PackedFile
)

// A File is what a test may change before it calls Bytes.
type File struct {
	Header  string
	Blocks  []Block
	Structs []Struct
	Sizes   map[string]int // of types
}

// A Block is one of a file's, other than the DNA and the end.
type Block struct {
	Code        string
	Address     uint64
	Kind, Count int
	Body        []byte
}

// A Struct has members such as "char name[24]".
type Struct struct {
	Name    string
	Members []string
}

// New returns a file that links to libraries.
func New(header string, libraries ...string) *File {
	f := &File{Header: header, Blocks: []Block{{Code: "REND", Body: []byte("scene")}}, Structs: []Struct{
		{"ListBase", []string{"void *first", "void *last"}},
		{"ID", []string{"void *next", "char name[24]", "int us"}},
		{"Library", []string{"ID id", "void *filedata", "char name[240]", "char filepath[240]", "PackedFile *packedfile"}},
		{"PackedFile", []string{"int size", "int seek", "void *data"}},
	}}
	p := f.pointerSize()
	f.Sizes = map[string]int{"char": 1, "int": 4, "ListBase": 2 * p, "ID": p + 28, "Library": 3*p + 28 + 2*PathSize, "PackedFile": 8 + p}
	for _, path := range libraries {
		f.Link(path, nil)
	}
	return f
}

// Link adds a library, which may be packed, and a placeholder for something in it.
func (f *File) Link(path string, packed []byte) *File {
	const packedAt, dataAt = 16, 32
	id := func(name string) []byte { return slices.Concat(f.pointer(0), text(name, 28)) }
	body := slices.Concat(id("LIkit.blend"), f.pointer(0), text(path, PathSize), text(path, PathSize), f.pointer(packedAt))
	f.Blocks = append(f.Blocks, Block{"LI", 1, Library, 1, body})
	if packed != nil {
		f.Blocks = append(f.Blocks,
			Block{"DATA", packedAt, PackedFile, 1, slices.Concat(f.u32(len(packed)), f.u32(0), f.pointer(dataAt))},
			Block{"DATA", dataAt, Raw, 1, slices.Concat(packed, []byte{0, 0, 0})})
	}
	f.Blocks = append(f.Blocks, Block{"ID", 2, ID, 1, id("GRKit")})
	return f
}

// Bytes returns the file.
func (f *File) Bytes() []byte {
	data := []byte(f.Header)
	for _, b := range slices.Concat(f.Blocks, []Block{{Code: "DNA1", Count: 1, Body: f.DNA()}, {Code: "ENDB"}}) {
		code := text(b.Code, 4)
		if len(b.Code) == 2 && f.order() == binary.BigEndian {
			code = []byte("\x00\x00" + b.Code)
		}
		head := [][]byte{code, f.u32(len(b.Body)), f.pointer(b.Address), f.u32(b.Kind), f.u32(b.Count)}
		if len(f.Header) > 12 {
			head = [][]byte{code, f.u32(b.Kind), f.pointer(b.Address), f.pointer(uint64(len(b.Body))), f.pointer(uint64(b.Count))}
		}
		data = append(append(data, slices.Concat(head...)...), b.Body...)
	}
	return data
}

// DNA returns the body of the block that describes the Structs.
func (f *File) DNA() (data []byte) {
	names, types := []string{}, []string{"char"}
	index := func(list *[]string, item string) []byte {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
		return f.u16(slices.Index(*list, item))
	}
	structs := f.u32(len(f.Structs))
	for _, s := range f.Structs {
		structs = slices.Concat(structs, index(&types, s.Name), f.u16(len(s.Members)))
		for _, member := range s.Members {
			typ, name, _ := strings.Cut(member, " ")
			structs = slices.Concat(structs, index(&types, typ), index(&names, name))
		}
	}
	var sizes []byte
	for _, typ := range types {
		sizes = append(sizes, f.u16(f.Sizes[typ])...)
	}
	list := func(items []string) []byte { return append(f.u32(len(items)), strings.Join(items, "\x00")+"\x00"...) }
	for i, section := range [][]byte{nil, list(names), list(types), sizes, structs} {
		data = slices.Concat(data, make([]byte, -len(data)&3), []byte("SDNANAMETYPETLENSTRC"[4*i:][:4]), section)
	}
	return data
}

func (f *File) order() binary.AppendByteOrder {
	if strings.Contains(f.Header, "V") {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (f *File) pointerSize() int {
	if strings.Contains(f.Header, "_") {
		return 4
	}
	return 8
}

func (f *File) pointer(to uint64) []byte {
	if f.pointerSize() == 4 {
		return f.u32(int(to))
	}
	return f.order().AppendUint64(nil, to)
}

func (f *File) u32(n int) []byte { return f.order().AppendUint32(nil, uint32(n)) }
func (f *File) u16(n int) []byte { return f.order().AppendUint16(nil, uint16(n)) }

func text(s string, size int) []byte { return append([]byte(s), make([]byte, size-len(s))...) }
