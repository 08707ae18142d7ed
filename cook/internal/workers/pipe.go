package workers

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/wire"
)

// A parent and its child take turns:
//
//	parent: Setup     child: greeting
//	parent: Order     child: report with a Question
//	parent: Answer    child: report with a Question, or with the end of the order
//
// An Answer's Data follows it in a frame of its own, so that neither side copies it.
const greeting = "quarry worker 2"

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
	out *bufio.Writer
	// trusted is the most memory that a length is given before its bytes have come.
	trusted int64
}

func newPipe(in io.Reader, out io.Writer) pipe {
	return pipe{bufio.NewReader(in), bufio.NewWriter(out), 64 << 20}
}

func (p pipe) send(value any) error { return p.sendFrames(wire.Marshal(value)) }

func (p pipe) sendAnswer(a inputs.Answer) error {
	data := a.Data
	a.Data = nil
	return p.sendFrames(wire.Marshal(a), data)
}

func (p pipe) sendFrames(frames ...[]byte) error {
	for _, frame := range frames { // Flush reports any failure
		_, _ = p.out.Write(binary.LittleEndian.AppendUint64(p.out.AvailableBuffer(), uint64(len(frame))))
		_, _ = p.out.Write(frame)
	}
	return p.out.Flush()
}

func (p pipe) next() ([]byte, error) {
	var length int64
	if err := binary.Read(p.in, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	frame := bytes.NewBuffer(make([]byte, 0, min(max(length, 0), p.trusted)+bytes.MinRead))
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

func receiveAnswer(next func() ([]byte, error)) (inputs.Answer, error) {
	a, err := receive[inputs.Answer](next)
	if err == nil {
		a.Data, err = next()
	}
	a.Data = slices.Clip(a.Data)
	return a, err
}
