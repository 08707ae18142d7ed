// Package blendertest runs Python in a background Blender that has installed the add-on's zip.
package blendertest

import (
	"bufio"
	"bytes"
	"context"
	_ "embed" // for driver.py
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/blender"
	"github.com/quarry/quarry/internal/blenderapp"
	"github.com/quarry/quarry/internal/testenv"
)

//go:embed driver.py
var driver []byte

// A Blender is one process. It takes about a second to start, so share it.
type Blender struct {
	Path string // of the program

	cmd     *exec.Cmd
	orders  io.WriteCloser
	replies *bufio.Reader
}

// Start returns a Blender that lasts as long as t, and can import the modules in ./testdata.
// Under -short it skips the test.
func Start(t testing.TB) *Blender {
	t.Helper()
	if testing.Short() {
		t.Skip("Blender is too slow for -short")
	}
	path, err := blenderapp.Find()
	if err != nil {
		testenv.Missing(t, "blender")
	}
	home := t.TempDir()
	var archive bytes.Buffer
	require.NoError(t, blender.WriteZip(&archive))
	zip, script := filepath.Join(home, "quarry.zip"), filepath.Join(home, "driver.py")
	require.NoError(t, os.WriteFile(script, driver, 0o666))
	require.NoError(t, os.WriteFile(zip, archive.Bytes(), 0o666))

	ctx, stop := context.WithCancel(context.Background())
	b := &Blender{Path: path, cmd: blenderapp.Command(ctx, path, "--python", script, "--", zip)}
	b.cmd.Env = append(b.cmd.Env, "BLENDER_USER_RESOURCES="+home, "TMPDIR="+home, "PYTHONDONTWRITEBYTECODE=1")
	b.orders, err = b.cmd.StdinPipe()
	require.NoError(t, err)
	output, err := b.cmd.StdoutPipe()
	require.NoError(t, err)
	b.cmd.Stderr, b.replies = b.cmd.Stdout, bufio.NewReader(output)
	require.NoError(t, b.cmd.Start())
	t.Cleanup(func() {
		stop()
		_ = b.cmd.Wait() // it was killed
	})
	return b
}

// Do runs Python, in which args is a list, and fails the test if that or any handler raises.
// Names last from one call to the next. A margin of tabs is ignored.
func (b *Blender) Do(t testing.TB, code string, args ...any) { t.Helper(); b.run(t, code, args) }

// Get is Do for code that ends in an expression, whose value it returns through JSON.
func Get[T any](t testing.TB, b *Blender, code string, args ...any) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(b.run(t, code, args), &value))
	return value
}

func (b *Blender) run(t testing.TB, code string, args []any) json.RawMessage {
	t.Helper()
	sent := json.NewEncoder(b.orders).Encode([]any{code, args})
	var said strings.Builder
	for {
		line, err := b.replies.ReadString('\n')
		if value, ok := strings.CutPrefix(line, "reply "); ok {
			if strings.Contains(said.String(), "Traceback (most recent call last)") {
				t.Fatal(said.String())
			}
			return json.RawMessage(value)
		}
		said.WriteString(line)
		require.NoError(t, err, "Blender has ended (%v):\n%s", sent, &said)
	}
}
