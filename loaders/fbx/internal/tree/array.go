package tree

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
)

// maxDeflation is the most that deflate can shrink anything by.
const maxDeflation = 1032

// An array is one of a binary file that has been found, but not decoded.
type array struct {
	node     *Node
	stored   []byte
	count    int
	kind     byte
	deflated bool
}

func (p *binaryParser) array(n *Node, kind byte, end int) error {
	head, err := p.take(12, end)
	if err != nil {
		return err
	}
	count, encoding := uint64(p.order.Uint32(head)), p.order.Uint32(head[4:])
	data, err := p.take(uint64(p.order.Uint32(head[8:])), end)
	if err != nil || count == 0 {
		return err
	}
	if err := p.spend(int64(count) * elementSize); err != nil {
		return err
	}
	switch size, stored := count*numberSizes[kind], uint64(len(data)); {
	case encoding > 1:
		return fmt.Errorf("unknown array encoding %d", encoding)
	case (encoding == 0 && size != stored) || size > stored*maxDeflation:
		return fmt.Errorf("%d bytes cannot hold an array of %d", stored, count)
	}
	p.arrays = append(p.arrays, array{n, data, int(count), kind, encoding == 1})
	return p.allowance.Data(int64(count) * elementSize)
}

func (p *binaryParser) decodeArrays() error {
	var z inflater
	for _, a := range p.arrays {
		var err error
		if a.kind == 'f' || a.kind == 'd' {
			a.node.floats, err = decode(&z, a, p.float)
		} else {
			a.node.ints, err = decode(&z, a, p.integer)
		}
		if err != nil {
			return a.node.Errorf("the deflated array of %d is damaged: %w", a.count, err)
		}
	}
	return nil
}

func decode[T any](z *inflater, a array, read func([]byte) T) ([]T, error) {
	numbers, size := make([]T, 0, a.count), int(numberSizes[a.kind])
	take := func(data []byte) {
		for ; len(data) > 0; data = data[size:] {
			numbers = append(numbers, read(data[:size]))
		}
	}
	if !a.deflated {
		take(a.stored)
		return numbers, nil
	}
	err := z.inflate(a.stored, int64(a.count)*int64(size), take)
	return numbers, err
}

// An inflater keeps its memory from one array to the next.
type inflater struct {
	reader io.ReadCloser
	piece  []byte
}

// inflate hands exactly size bytes to take, in pieces that hold whole numbers.
func (z *inflater) inflate(data []byte, size int64, take func([]byte)) (err error) {
	if reused, ok := z.reader.(zlib.Resetter); ok {
		err = reused.Reset(bytes.NewReader(data), nil)
	} else {
		z.reader, err = zlib.NewReader(bytes.NewReader(data))
		z.piece = make([]byte, 16<<10)
	}
	if err != nil {
		return err
	}
	for size > 0 {
		piece := z.piece[:min(size, int64(len(z.piece)))]
		if _, err := io.ReadFull(z.reader, piece); err != nil {
			return err
		}
		take(piece)
		size -= int64(len(piece))
	}
	// Only reading to the end verifies the checksum.
	switch _, err := io.ReadFull(z.reader, z.piece[:1]); {
	case err == nil:
		return errors.New("it holds more than that")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}
