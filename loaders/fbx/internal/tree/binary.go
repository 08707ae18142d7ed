package tree

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/loaders/internal/allowance"
)

// The binary encoding. A word has 32 bits before version 7500, and 64 from then on.
//
//	file    magic, 0x1a, big-endian u8, version u32, records, null record, footer
//	record  end offset word, value count word, value bytes word, name length u8,
//	        name, values, and if it has children: records, null record
//	value   type letter, then a number, or length u32 and bytes, or an array
//	array   count u32, deflated u32, stored length u32, bytes
const (
	magic       = "Kaydara FBX Binary  \x00"
	headerSize  = len(magic) + 6
	wideVersion = 7500
)

var errShort = errors.New("the data ends too soon: the file is cut short or damaged")

type binaryParser struct {
	budget
	data      []byte
	at        int
	order     binary.ByteOrder
	word      int
	allowance *allowance.Allowance
	arrays    []array // decoded last, once the limits are known to allow them all
}

func parseBinary(data []byte, b budget, a *allowance.Allowance) (*File, error) {
	if len(data) < headerSize {
		return nil, fmt.Errorf("offset %d: %w", len(data), errShort)
	}
	p := &binaryParser{budget: b, allowance: a, data: data, at: headerSize, order: binary.LittleEndian, word: 4}
	if data[len(magic)+1] != 0 {
		p.order = binary.BigEndian
	}
	f := &File{Version: int64(p.order.Uint32(data[headerSize-4:]))}
	if err := checkVersion(f.Version); err != nil {
		return nil, err
	}
	if f.Version >= wideVersion {
		p.word = 8
	}
	if b.mayOverspend(len(data)) {
		if err := p.weigh(); err != nil {
			return nil, err
		}
	}
	if err := p.children(&f.Node, len(data), 1); err != nil {
		return nil, err
	}
	return f, p.decodeArrays()
}

// take returns the next size bytes, which must lie before end.
func (p *binaryParser) take(size uint64, end int) ([]byte, error) {
	if size > uint64(end-p.at) {
		return nil, errShort
	}
	p.at += int(size)
	return p.data[p.at-int(size) : p.at], nil
}

// children reads records up to a null record, or to end.
func (p *binaryParser) children(parent *Node, end int, depth int64) error {
	for p.at < end {
		n := &Node{offset: p.at}
		head, err := p.take(uint64(3*p.word+1), end)
		if err != nil {
			return n.Errorf("%w", err)
		}
		stop, count := p.unsigned(head), p.unsigned(head[p.word:])
		if stop == 0 && head[3*p.word] == 0 {
			return nil
		}
		if err := p.record(n, stop, count, uint64(head[3*p.word]), end); err != nil {
			return n.Errorf("%w", err)
		}
		if err := p.enter(depth); err != nil {
			return n.Errorf("%w", err)
		}
		if err := p.children(n, int(stop), depth+1); err != nil {
			return err
		}
		p.at = int(stop)
		parent.Children = append(parent.Children, n)
	}
	return nil
}

// record reads the name and the values of a record that claims to run to stop.
func (p *binaryParser) record(n *Node, stop, count, nameLength uint64, end int) error {
	name, err := p.take(nameLength, end)
	if err != nil {
		return err
	}
	n.Name = raw.String(name)
	if stop > uint64(end) || stop < uint64(p.at) || count > stop-uint64(p.at) {
		return fmt.Errorf("%d values ending at offset %d do not fit before offset %d: the file is cut short or damaged", count, stop, end)
	}
	if err := p.spend(int64(count) * valueSize); err != nil {
		return err
	}
	n.Values = make([]Value, 0, count)
	for range count {
		if err := p.value(n, int(stop)); err != nil {
			return err
		}
	}
	return nil
}

// numberSizes gives the bytes of each type of number, and in lower case of an array's elements.
var numberSizes = [256]uint64{
	'B': 1, 'C': 1, 'Z': 1, 'Y': 2, 'I': 4, 'L': 8, 'F': 4, 'D': 8,
	'b': 1, 'c': 1, 'i': 4, 'l': 8, 'f': 4, 'd': 8,
}

func (p *binaryParser) value(n *Node, end int) error {
	letter, err := p.take(1, end)
	if err != nil {
		return err
	}
	kind, size := letter[0], numberSizes[letter[0]]
	switch {
	case kind == 'S' || kind == 'R':
		length, err := p.take(4, end)
		if err != nil {
			return err
		}
		size = uint64(p.order.Uint32(length))
	case size == 0:
		return fmt.Errorf("unknown type of value %q", kind)
	case kind >= 'a':
		return p.array(n, kind, end)
	}
	data, err := p.take(size, end)
	if err != nil {
		return err
	}
	switch kind {
	case 'S', 'R':
		n.Values = append(n.Values, raw.String(data))
	case 'F', 'D':
		n.Values = append(n.Values, p.float(data))
	default:
		n.Values = append(n.Values, p.integer(data))
	}
	return nil
}

// unsigned reads the word at the start of b.
func (p *binaryParser) unsigned(b []byte) uint64 {
	if p.word == 4 {
		return uint64(p.order.Uint32(b))
	}
	return p.order.Uint64(b)
}

func (p *binaryParser) integer(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(b[0])
	case 2:
		return int64(int16(p.order.Uint16(b)))
	case 4:
		return int64(int32(p.order.Uint32(b)))
	}
	return int64(p.order.Uint64(b))
}

func (p *binaryParser) float(b []byte) float64 {
	if len(b) == 4 {
		return float64(math.Float32frombits(p.order.Uint32(b)))
	}
	return math.Float64frombits(p.order.Uint64(b))
}
