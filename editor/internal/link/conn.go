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
	"io"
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
	version  = 1               // of the protocol
	greeting = "QUARRYL1"      // which ends with that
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
	if len(out) > 0 {
		if _, err := c.socket.Write(out); err != nil {
			return nil, err
		}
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
		if c.Flags = flags; flags.Follows() {
			c.reader.Reset(wary{socket})
		}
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

// hangUp ends the writing, even what is under way. The hub closes its end once it has read the rest.
func (c *Conn) hangUp() {
	if socket, ok := c.socket.(*net.TCPConn); ok {
		_, _ = socket.SetWriteDeadline(time.Now()), socket.CloseWrite() // they fail only if it has ended already
	}
}

// drain waits for the hub to close its end, or to fall silent.
func (c *Conn) drain() { _, _ = c.reader.WriteTo(io.Discard) }

func (c *Conn) sameHub(other *Conn) bool {
	return c.socket.RemoteAddr().String() == other.socket.RemoteAddr().String()
}

// Close ends the reads and writes that are under way.
func (c *Conn) Close() { c.socket.Close() }
