package container

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
)

// The codes of blocks.
const (
	codeLibrary     = "LI\x00\x00"
	codePlaceholder = "ID\x00\x00" // stands for something that is linked from a library
	codeData        = "DATA"       // belongs to the block of another code before it
	codeDNA         = "DNA1"
	codeEnd         = "ENDB"
)

// A format is what a file's header says.
type format struct {
	order       binary.ByteOrder
	pointerSize int
	headerSize  int
	large       bool // whether blocks have the heads of Blender 5, with 64-bit sizes
}

var (
	smallHeader = regexp.MustCompile(`^BLENDER[_-][vV]\d{3}`)
	largeHeader = regexp.MustCompile(`^BLENDER17-01v\d{4}`)
)

func readHeader(data []byte) (format, error) {
	f := format{order: binary.LittleEndian, pointerSize: 8, headerSize: 12}
	switch {
	case largeHeader.Match(data):
		f.headerSize, f.large = 17, true
	case smallHeader.Match(data):
		if data[7] == '_' {
			f.pointerSize = 4
		}
		if data[8] == 'V' {
			f.order = binary.BigEndian
		}
	case hasPrefix(data, "BLENDER"):
		return f, errors.New("its header is damaged, or is that of a later Blender than Quarry knows")
	default:
		return f, errors.New("not a .blend file: it lacks Blender's signature")
	}
	return f, nil
}

// A block holds count structs of one kind, or plain bytes.
type block struct {
	code    string
	address []byte // by which pointers refer to it
	kind    uint32 // an index of the DNA's structs
	count   uint64
	body    []byte
	end     int // its offset in the file
}

func (f format) headSize() int {
	if f.large {
		return 32
	}
	return 16 + f.pointerSize
}

// blockAt returns the block at an offset. Of the last one it reads only the code, as Blender does.
func (f format) blockAt(data []byte, at int) (block, error) {
	head := data[at:]
	if hasPrefix(head, codeEnd) {
		return block{code: codeEnd}, nil
	}
	if len(head) < f.headSize() {
		return block{}, fmt.Errorf("it is cut short at byte %d", len(data))
	}
	b := block{code: string(head[:4]), address: head[8:][:f.pointerSize]}
	if f.order == binary.BigEndian && hasPrefix(head, "\x00\x00") { // a code of two letters is a number
		b.code = b.code[2:] + b.code[:2]
	}
	var size int64
	if rest := head[8+f.pointerSize:]; f.large {
		b.kind, size, b.count = f.order.Uint32(head[4:]), int64(f.order.Uint64(rest)), f.order.Uint64(rest[8:])
	} else {
		size, b.kind, b.count = int64(int32(f.order.Uint32(head[4:]))), f.order.Uint32(rest), uint64(f.order.Uint32(rest[4:]))
	}
	body := head[f.headSize():]
	if size < 0 || size > int64(len(body)) {
		return block{}, fmt.Errorf("it is cut short: the block at byte %d claims %d bytes, and %d are left", at, size, len(body))
	}
	b.body, b.end = body[:size], at+f.headSize()+int(size)
	return b, nil
}
