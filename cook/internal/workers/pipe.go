package workers

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"time"

	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/wire"
)

// A parent and its child take turns:
//
//	parent: Setup     child: greeting
//	parent: Order     child: report with a Question
//	parent: Answer    child: report with a Question, or with the end of the order
const greeting = "quarry worker 1"

// Setup is what a child is told first.
type Setup struct {
	Cache   string
	Jobs    int // goroutines for one conversion
	Timeout time.Duration
	Memory  int64
	Scratch string // the child's own temporary folder, which it makes; a Pool fills it in
}

// A report has one of its fields.
type report struct {
	Question *inputs.Question
	Outcome  *Outcome
	Refusal  string // the child lacks the loader
}

// A pipe carries values, each after its length.
type pipe struct {
	in  *bufio.Reader
	out io.Writer
}

func (p pipe) send(value any) error {
	var length [8]byte
	frame := wire.Marshal(length, value)
	binary.LittleEndian.PutUint64(frame, uint64(len(frame)-len(length)))
	_, err := p.out.Write(frame)
	return err
}

func (p pipe) next() ([]byte, error) {
	var length int64
	if err := binary.Read(p.in, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	const trusted = 64 << 20 // beyond this, memory is taken only as the bytes come
	frame := bytes.NewBuffer(make([]byte, 0, min(max(length, 0), trusted)+bytes.MinRead))
	_, err := io.CopyN(frame, p.in, length)
	return frame.Bytes(), err
}

func receive[T any](next func() ([]byte, error)) (value T, err error) {
	frame, err := next()
	if err != nil {
		return value, err
	}
	return wire.Unmarshal[T](frame)
}
