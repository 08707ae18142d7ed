package link

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/editor/internal/stock"
)

func TestAClientLetsAHubFinishWithItsOldConnection(t *testing.T) {
	t.Setenv("QUARRY_HOME", t.TempDir())
	root := t.TempDir()
	hub, err := Listen(root)
	require.NoError(t, err)
	defer hub.Close()
	admitted := make(chan *Conn, 2)
	go func() {
		for socket, err := hub.Accept(); err == nil; socket, err = hub.Accept() {
			if conn, err := hub.Admit(socket); err == nil {
				admitted <- conn
			}
		}
	}()
	shown := make(chan stock.Changes, 1)
	client := Join(ClientOptions{Path: root, Flags: Asking, Receive: func(c stock.Changes) { shown <- c }})
	defer client.Close()

	old := <-admitted
	_, err = io.WriteString(old.socket, Done+"\xff\xff\xff\xff") // too long, so it gives up as it does after silence
	require.NoError(t, err)
	_, err = old.Read()
	require.ErrorIs(t, err, io.EOF)

	next := <-admitted
	defer next.Close()
	require.NoError(t, next.Write(Frame{Kind: Show}))
	require.NoError(t, old.Write(Frame{Push, make([]byte, 16<<20)})) // more than the sockets hold
	require.Empty(t, shown)
	old.Close()
	<-shown
}
