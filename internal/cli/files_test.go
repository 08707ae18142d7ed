//go:build unix

package cli

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoCommandWritesThroughAHardLink(t *testing.T) {
	for _, c := range []struct{ outside, inside, line, written string }{
		{"s.scene", "a.scene", "fmt src/a.scene", "a.scene"},
		{"empty", "quarry.sha256", "manifest src", "quarry.sha256"},
		{"empty", "tri.obj.meta", "mv src/tri.obj src/b.obj", "b.obj.meta"},
	} {
		t.Run(c.line, func(t *testing.T) {
			besideTheRoot(t)
			require.NoError(t, os.RemoveAll("src/"+c.inside))
			require.NoError(t, os.Link("out/"+c.outside, "src/"+c.inside))
			succeeds(t, c.line)
			require.NotEqual(t, read(t, "out/"+c.outside), read(t, "src/"+c.written))
		})
	}
}

func TestALinkMadeAfterTheCheckDoesNotLeadFmtOut(t *testing.T) {
	besideTheRoot(t)
	require.NoError(t, os.Mkdir("src/in", 0o777))
	write(t, "src/in/s.scene", "(scene)")
	f, err := openInProject("src/in/s.scene")
	require.NoError(t, err)
	defer f.root.Close()
	require.NoError(t, os.RemoveAll("src/in"))
	link(t, "../out", "src/in")
	_, err = f.read()
	require.ErrorContains(t, err, "src/in/s.scene: path escapes")
	require.ErrorContains(t, f.write(nil), "src/in/s.scene: path escapes")
}

// A meddler acts whenever it is asked whether to stop, which a command does while it works.
type meddler struct {
	context.Context
	act func()
}

func (m meddler) Err() error { m.act(); return nil }

func TestALinkMadeAfterTheCheckDoesNotLeadAManifestOut(t *testing.T) {
	besideTheRoot(t)
	asked := 0
	ctx := meddler{t.Context(), func() {
		if asked++; asked == 2 { // the folder has been listed
			link(t, "../out/s.sha256", "src/quarry.sha256")
		}
	}}
	var said strings.Builder
	require.Equal(t, failed, Program{Stdout: &said, Stderr: &said}.Run(ctx, []string{"manifest", "src"}))
	require.Contains(t, said.String(), "cannot write src/quarry.sha256: path escapes")
}

func TestFmtFollowsALinkWithinTheRoot(t *testing.T) {
	besideTheRoot(t)
	write(t, "src/a.scene", "(scene  )")
	link(t, "a.scene", "src/b.scene")
	succeeds(t, "fmt src/b.scene")
	require.Equal(t, "(scene)\n", read(t, "src/a.scene"))
}
