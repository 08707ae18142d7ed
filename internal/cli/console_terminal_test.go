//go:build unix

package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/term"
)

func TestConsoleInATerminal(t *testing.T) {
	const up, left, ctrlC, ctrlD, prompt = "\x1b[A", "\x1b[D", "\x03", "\x04", "quarry> "
	project(t)
	keys, tty, err := pty.Open()
	require.NoError(t, err)
	defer keys.Close()
	defer tty.Close()
	var screen transcript
	go io.Copy(&screen, keys) //nolint:errcheck // it ends with the terminal
	before, err := term.GetState(int(tty.Fd()))
	require.NoError(t, err)
	home := t.TempDir()
	write(t, filepath.Join(home, "history"), strings.Repeat("old\n", 3000)+"streaming off\n")
	t.Setenv("QUARRY_HOME", home)
	wait := Program{Stdin: tty, Stdout: tty, Stderr: tty}.background(t, "console src")
	press := func(text, want string) {
		t.Helper()
		_, err := keys.WriteString(text)
		require.NoError(t, err)
		screen.expect(t, want)
	}

	screen.expect(t, prompt)
	press(up+"\r", "streaming off\r\nstreaming off\r\n"+prompt)
	press("lo\tR\t\r", "loaded red.material")
	press("streaming o\t", "off  on\r\n"+prompt+"streaming o")
	press(left+ctrlC+"cache\r", "cache size 512.0 MiB")
	press("nonsense\r", `there is no command "nonsense"`)
	press(up+up+up+"\r", "loaded red.material: read 0 B")

	press("info pa", prompt+"info pa")
	write(t, "src/red.material", "(material)")
	screen.expect(t, "changed red.material\r\n"+prompt+"info pa")
	press("\t\r", "RGBA8")

	press(ctrlD, prompt)
	assert.Equal(t, done, wait())
	after, err := term.GetState(int(tty.Fd()))
	require.NoError(t, err)
	assert.Equal(t, before, after)
	history, err := os.ReadFile(filepath.Join(home, "history"))
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("old\n", 999)+"streaming off\nload red.material\ncache\nnonsense\nload red.material\ninfo paint.png\n", string(history))
}

func TestCtrlCCancelsACommand(t *testing.T) {
	input, typist := io.Pipe()
	defer typist.Close()
	gaveUp := make(chan bool, 1)
	keys := listenTo(input, func() { gaveUp <- true })
	ctx, finish := keys.interruptible(t.Context())
	_, err := typist.Write([]byte{3})
	require.NoError(t, err)
	<-ctx.Done()
	assert.Empty(t, gaveUp)
	_, err = typist.Write([]byte{3})
	require.NoError(t, err)
	<-gaveUp
	assert.True(t, finish())
}
