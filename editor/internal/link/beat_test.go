package link

import (
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAFollowerOutwaitsABusyHubButNotASilentOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock is not the real one
		near, far := net.Pipe()
		defer near.Close()
		listener, suspended := &Listener{secret: []byte("secret")}, make(chan struct{})
		time.AfterFunc(time.Minute+pulse/2, func() { close(suspended) })
		go func() {
			if hub, err := listener.Admit(far); err == nil {
				hub.Beat(suspended)
			}
		}()
		start := time.Now()
		follower, err := greet(near, listener.secret, Asking)
		for err == nil {
			_, err = follower.Read()
		}
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		require.Equal(t, 70*time.Second, time.Since(start))
	})
}
