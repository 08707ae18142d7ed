package link

import (
	"errors"
	"net"
	"os"
	"time"
)

// A hub may take minutes to cook a file. Beats tell that from one that has been suspended.
const (
	pulse       = time.Second
	missedBeats = 10
)

// Follows reports whether the hub sends such a client batches, and beats.
func (f Flags) Follows() bool { return f&(Following|Asking) != 0 }

// Beat sends beats until done is closed or the connection ends.
func (c *Conn) Beat(done <-chan struct{}) {
	for tick := time.Tick(pulse); ; {
		select {
		case <-done:
			return
		case <-tick:
			if c.Write(Frame{Kind: beat}) != nil {
				return
			}
		}
	}
}

// A wary reader fails once the hub has been silent for too long.
type wary struct{ socket net.Conn }

// Read waits one beat at a time, so that this program's own stay in a debugger counts as only one.
func (w wary) Read(p []byte) (n int, err error) {
	for range missedBeats {
		if err = w.socket.SetReadDeadline(time.Now().Add(pulse)); err == nil {
			n, err = w.socket.Read(p)
		}
		if n > 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return n, err
}
