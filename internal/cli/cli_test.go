package cli

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

func TestBadUsage(t *testing.T) {
	for line, message := range map[string]string{
		"": "expected one of", "biuld": `did you mean "build"`, "build a": "--output", "build -o a.pak": "<src>",
		"build a -o a.pak --jobs=-1": "--jobs", "build a -o a.pak --profile dektop": `did you mean "desktop"`,
		"run": "quarry run --help", "run a.pak --budget lots": "is not a size", "run a.pak --budget 0": "--budget", "run a.pak --frames x": "--frames",
		"ls": "<pak>", "ls a b": "unexpected argument", "info": "<pak>", "verify --fast a": "unknown flag", "check": "<src>", "fmt": "<file>",
		"export a.pak": "--output", "export a.pak -o a.gif": "must be one of",
	} {
		fails(t, line, badUsage, message)
	}
}

func TestBadPaks(t *testing.T) {
	project(t)
	whole := read(t, "game.pak")
	write(t, "short.pak", whole[:len(whole)/2])
	write(t, "empty.pak", "")
	write(t, "text.pak", strings.Repeat("not a pak\n", 50))
	for _, command := range []string{"run", "ls", "info", "verify", "export -o a.obj", "check", "ls game.pak --base"} {
		for _, file := range []string{"short.pak", "empty.pak", "text.pak", "gone.pak"} {
			fails(t, command+" "+file, failed, file)
		}
	}
}

func TestInterruption(t *testing.T) {
	project(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"build src -o new.pak", "run game.pak", "export game.pak hall.scene -o new.obj", "fmt src/red.material"} {
		var output strings.Builder
		require.Equal(t, failed, Program{Stdout: &output, Stderr: &output}.Run(ctx, strings.Fields(line)))
		require.Equal(t, "quarry: interrupted\n", output.String())
	}
	entries, _ := os.ReadDir(".")
	require.Len(t, entries, 2)
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	const name = "a\x1b[2Jb"
	drafts := dbtest.Text(t, name+".scene", `(scene (transform #"a\x1b[2Jb" (light point)))`)
	drafts[0].Props = drafts[0].Props.With(name, name)
	path := dbtest.Pak(t, pak.Raw, drafts...)
	for _, args := range [][]string{
		{"ls", path}, {"info", path}, {"info", path, name + ".scene"}, {"info", path, name}, {"export", path, "-o", "a.wav"},
		{"run", path, "--scene", name}, {"ls", name}, {"check", name}, {"fmt", name}, {name},
	} {
		r := quarry(t, args...)
		require.Contains(t, r.stdout+r.stderr, `a\x1b[2Jb`, args)
		require.NotContains(t, r.stdout+r.stderr, "\x1b", args)
	}
}

func TestProgressShowsOnATerminalAfterASecond(t *testing.T) {
	shown := func(terminal bool, work time.Duration) string {
		var screen strings.Builder
		synctest.Test(t, func(*testing.T) {
			p := startProgress(Program{Stderr: &screen, Terminal: terminal}, "build")
			p.set(3, 7, "a.glb")
			time.Sleep(work)
			p.stop()
		})
		return screen.String()
	}
	require.Contains(t, shown(true, 2*time.Second), "3/7 a.glb")
	require.Empty(t, shown(true, 900*time.Millisecond))
	require.Empty(t, shown(false, 2*time.Second))
}
