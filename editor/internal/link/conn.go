// Package link speaks the protocol of docs/live-link.md, and is its client.
package link

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"sync"
	"time"
)

// Flags are what a client asks of the hub.
type Flags uint32

// The flags.
const (
	Transient Flags = 1 << iota // its changes end when it leaves, and not with their files
	Following                   // it is sent the changes of others
	Asking                      // it is sent those, and the cooked files that it asks for
)

const (
	greeting = "QUARRYL1"
	patience = 5 * time.Second // for a handshake
	nonce    = 32
)

var errStranger = errors.New("the other side does not have the secret")

// A Conn is a connection whose other side has proved that it is the same user's.
type Conn struct {
	Flags Flags

	socket  net.Conn
	reader  *bufio.Reader
	writing sync.Mutex
}

func proof(secret []byte, side string, client, hub []byte) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write(slices.Concat([]byte(side), client, hub))
	return mac.Sum(nil)
}

// shake runs one side of a handshake, and closes the socket if that fails.
func shake(socket net.Conn, side func(c *Conn, own []byte) error) (*Conn, error) {
	c, own := &Conn{socket: socket, reader: bufio.NewReader(socket)}, make([]byte, nonce)
	rand.Read(own)
	if err := errors.Join(socket.SetDeadline(time.Now().Add(patience)), side(c, own), socket.SetDeadline(time.Time{})); err != nil {
		socket.Close()
		return nil, err
	}
	return c, nil
}

// exchange writes some bytes, and then reads so many.
func (c *Conn) exchange(out []byte, n int) ([]byte, error) {
	if _, err := c.socket.Write(out); err != nil {
		return nil, err
	}
	in := make([]byte, n)
	_, err := io.ReadFull(c.reader, in)
	return in, err
}

func greet(socket net.Conn, secret []byte, flags Flags) (*Conn, error) {
	return shake(socket, func(c *Conn, client []byte) error {
		answer, err := c.exchange(append([]byte(greeting), client...), nonce+sha256.Size)
		if err != nil {
			return err
		}
		hub := answer[:nonce]
		if !hmac.Equal(answer[nonce:], proof(secret, "hub", client, hub)) {
			return errStranger
		}
		c.Flags = flags
		_, err = c.exchange(binary.LittleEndian.AppendUint32(proof(secret, "client", client, hub), uint32(flags)), 0)
		return err
	})
}

// Admit runs the hub's side of the handshake, on a socket from Accept.
func (l *Listener) Admit(socket net.Conn) (*Conn, error) {
	return shake(socket, func(c *Conn, hub []byte) error {
		hello, err := c.exchange(nil, len(greeting)+nonce)
		client, ok := bytes.CutPrefix(hello, []byte(greeting))
		if err != nil || !ok {
			return errors.Join(err, errStranger)
		}
		answer, err := c.exchange(slices.Concat(hub, proof(l.secret, "hub", client, hub)), sha256.Size+4)
		if err != nil || !hmac.Equal(answer[:sha256.Size], proof(l.secret, "client", client, hub)) {
			return errors.Join(err, errStranger)
		}
		c.Flags = Flags(binary.LittleEndian.Uint32(answer[sha256.Size:]))
		return nil
	})
}

// Close ends the reads and writes that are under way.
func (c *Conn) Close() { c.socket.Close() }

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
)

const longestFrame = math.MaxInt32 + 1

// Read returns the next frame.
func (c *Conn) Read() (Frame, error) {
	var head [8]byte
	if _, err := io.ReadFull(c.reader, head[:]); err != nil {
		return Frame{}, err
	}
	size := int64(binary.LittleEndian.Uint32(head[4:]))
	if size > longestFrame {
		return Frame{}, fmt.Errorf("a %q frame cannot have %d bytes", head[:4], size)
	}
	var data bytes.Buffer
	data.Grow(int(min(size, 64<<20)) + bytes.MinRead) // a wrong length must not cost gigabytes
	_, err := io.CopyN(&data, c.reader, size)
	return Frame{string(head[:4]), data.Bytes()}, err
}

// Write sends frames, with none of another goroutine's between them.
func (c *Conn) Write(frames ...Frame) error {
	var pieces net.Buffers
	for _, f := range frames {
		if int64(len(f.Data)) > longestFrame {
			return fmt.Errorf("%d bytes are too many for the live link", len(f.Data))
		}
		pieces = append(pieces, binary.LittleEndian.AppendUint32([]byte(f.Kind), uint32(len(f.Data))), f.Data)
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := pieces.WriteTo(c.socket)
	return err
}

// Answer returns a DONE or a HAVE.
func Answer(kind string, err error) Frame {
	if err == nil {
		return Frame{Kind: kind}
	}
	return Frame{kind, bytes.ToValidUTF8([]byte(err.Error()), []byte("?"))}
}

// Err is the inverse of Answer.
func (f Frame) Err() error {
	if len(f.Data) == 0 {
		return nil
	}
	return errors.New(string(f.Data))
}
