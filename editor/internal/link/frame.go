package link

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"

	"github.com/quarry/quarry/editor/internal/printable"
)

// A Frame is one message.
type Frame struct {
	Kind string
	Data []byte
}

// The kinds of frame.
const (
	Push = "PUSH"
	Move = "MOVE"
	Drop = "DROP"
	Show = "SHOW"
	Done = "DONE"
	Want = "WANT"
	List = "LIST"
	Have = "HAVE"
	Fail = "FAIL"
	beat = "BEAT"
)

const (
	longestData = math.MaxInt32
	longestText = 1 << 20
)

// longest has the most bytes of each kind of frame.
var longest = map[string]int64{
	Push: longestData, Move: longestData, Drop: longestData,
	Show: longestText, Done: longestText, Want: longestText, List: longestText, Have: longestText, Fail: longestText,
}

func checkSize(kind string, size int64) error {
	if size > longest[kind] {
		return fmt.Errorf("a %s of the live link has %d bytes, and the limit is %d", kind, size, longest[kind])
	}
	return nil
}

// Read returns the next frame. One of an unknown kind comes without its data.
func (c *Conn) Read() (Frame, error) {
	var head [8]byte
	if _, err := io.ReadFull(c.reader, head[:]); err != nil {
		return Frame{}, err
	}
	f, size := Frame{Kind: string(head[:4])}, int64(binary.LittleEndian.Uint32(head[4:]))
	if longest[f.Kind] == 0 {
		_, err := io.CopyN(io.Discard, c.reader, size)
		return f, err
	}
	if err := checkSize(f.Kind, size); err != nil {
		return f, err
	}
	// Room is made only in step with what has come, so a wrong length costs little.
	const first, growth = 1 << 20, 8
	for have := int64(0); have < size; have = int64(len(f.Data)) {
		room := make([]byte, min(size, max(first, growth*have)))
		if _, err := io.ReadFull(c.reader, room[copy(room, f.Data):]); err != nil {
			return f, err
		}
		f.Data = room
	}
	return f, nil
}

// Write sends frames, with none of another goroutine's between them.
func (c *Conn) Write(frames ...Frame) error {
	var pieces net.Buffers
	for _, f := range frames {
		if err := checkSize(f.Kind, int64(len(f.Data))); err != nil {
			return err
		}
		if pieces = append(pieces, binary.LittleEndian.AppendUint32([]byte(f.Kind), uint32(len(f.Data)))); len(f.Data) > 0 {
			pieces = append(pieces, f.Data)
		}
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := pieces.WriteTo(c.socket)
	return err
}

// Answer returns a DONE or a HAVE. It cuts short a text that might not fit a frame.
func Answer(kind string, err error) Frame {
	if err == nil {
		return Frame{Kind: kind}
	}
	text := []byte(err.Error())
	return Frame{kind, bytes.ToValidUTF8(text[:min(len(text), longestText/2)], []byte("?"))}
}

// Err is the inverse of Answer.
func (f Frame) Err() error {
	if len(f.Data) == 0 {
		return nil
	}
	return printable.Error(errors.New(string(f.Data)))
}
