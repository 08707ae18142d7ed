package cli

import (
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
)

// liveProject is project, with a home of its own for histories and journals.
func liveProject(t *testing.T) {
	t.Setenv("QUARRY_HOME", t.TempDir())
	project(t)
}

// piped runs quarry console, with arguments that are split at spaces, on a script.
func piped(t *testing.T, args, script string) reply {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Program{Stdin: strings.NewReader(script), Stdout: &stdout, Stderr: &stderr}.Run(t.Context(), strings.Fields("console "+args))
	return reply{status, stdout.String(), stderr.String()}
}

// A transcript is what a command that is still running has written.
type transcript struct {
	mu   sync.Mutex
	text string // that no expectation has passed yet
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += string(p)
	return len(p), nil
}

// expect waits for a text, and returns what came between the last one and it.
func (s *transcript) expect(t *testing.T, want string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(2 * time.Millisecond) {
		s.mu.Lock()
		before, after, found := strings.Cut(s.text, want)
		if found {
			s.text = after
		}
		s.mu.Unlock()
		if found {
			return before
		}
		require.False(t, time.Now().After(deadline), "%q never came, only %q", want, before)
	}
}

// background runs a command line until the test ends, and returns a way to wait for its status.
func (p Program) background(t *testing.T, line string) (wait func() int) {
	wait = sync.OnceValue(func() int { return p.Run(t.Context(), strings.Fields(line)) })
	go wait()
	t.Cleanup(func() { wait() })
	return wait
}

func TestConsoleReadsAPipe(t *testing.T) {
	liveProject(t)
	const script = "# paks and sources look the same\nwait\nwhy paint.png\n\nunload hall.scene\ngc\ncache\nquit\nnever reached\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(script)
	require.NoError(t, err)
	want := piped(t, "game.pak --scene hall.scene", script)
	require.Equal(t, reply{done, want.stdout, ""}, want)
	assert.Contains(t, want.stdout, "paint.png is held by\n  red.material\n    node hall.scene › right\n")
	assert.Contains(t, want.stdout, "cache size 512.0 MiB, with 0 B in memory\n")
	for _, saved := range []string{script, "\ufeff" + strings.ReplaceAll(script, "\n", "\r\n"), wide} {
		assert.Equal(t, want, piped(t, "src --scene hall.scene", saved))
	}
}

func TestConsoleGoesOnAfterAFailure(t *testing.T) {
	liveProject(t)
	const script = "load pant.png\nstreaming"
	complaint := `there is no asset "pant.png": did you mean "paint.png"?`
	for _, source := range []string{"game.pak", "src"} {
		assert.Equal(t, reply{failed, "streaming on\n", "stdin:1: " + complaint + "\n1 command failed\n"}, piped(t, source, script))
	}
	assert.Equal(t, []exchange{{"load pant.png", "", []string{complaint}}, {"streaming", "streaming on\n", []string{}}},
		decode[[]exchange](t, piped(t, "game.pak --json", script).stdout))
}

func TestLiveCommandsRefuseBadArguments(t *testing.T) {
	liveProject(t)
	write(t, "empty.pak", "")
	write(t, "src/notes.xyz", "")
	for _, command := range []string{"console ", "inspect "} {
		fails(t, command+"nowhere", failed, "nowhere: ")
		fails(t, command+"src/notes.xyz", failed, "notes.xyz")
		fails(t, command+". --root src", failed, "outside the root")
		fails(t, command+"empty.pak", failed, "empty.pak")
		fails(t, command+"src src/hall.scene", badUsage, "give one folder that holds them")
		fails(t, command+"game.pak --budget 0", badUsage, "--budget")
		fails(t, command+"game.pak --scene hal.scene", failed, `did you mean "hall.scene"?`)
	}
	fails(t, "inspect game.pak --listen 0.0.0.0:0", badUsage, "with --host")
	fails(t, "inspect game.pak --listen seven", failed, "--listen")
}

func TestConsoleReloadsWhileItWaitsForInput(t *testing.T) {
	liveProject(t)
	stdin, keys := io.Pipe()
	defer keys.Close()
	var screen transcript
	wait := Program{Stdin: stdin, Stdout: &screen, Stderr: &screen}.background(t, "console src")
	enter := func(line, want string) {
		_, err := io.WriteString(keys, line+"\n")
		require.NoError(t, err)
		screen.expect(t, want)
	}
	enter("load red.material", "loaded red.material")
	write(t, "src/red.material", "(material (roughness 0.25))")
	screen.expect(t, "changed red.material\n")
	write(t, "src/red.material", "(material (roughness")
	screen.expect(t, "red.material:1:")
	enter("info red.material", "roughness     0.25\n")

	enter("hot reload off", "hot reload off\n")
	write(t, "src/red.material", "(material (roughness 0.75))")
	enter("info red.material", "roughness     0.25\n")
	enter("scan", "changed red.material\n")
	enter("info red.material", "roughness     0.75\n")
	require.NoError(t, keys.Close())
	assert.Equal(t, done, wait())
}

func TestConsoleEditsReachAnotherGame(t *testing.T) {
	liveProject(t)
	var served, screen transcript
	Program{Stdout: &served, Stderr: io.Discard}.background(t, "watch src")
	served.expect(t, "serving")
	game := dbtest.Open(t, db.Options{})
	follower, err := editor.Follow(game, "src", editor.FollowOptions{})
	require.NoError(t, err)
	defer follower.Close()
	red, err := game.Load(t.Context(), "red.material")
	require.NoError(t, err)

	stdin, keys := io.Pipe()
	defer keys.Close()
	Program{Stdin: stdin, Stdout: &screen, Stderr: &screen}.background(t, "console src")
	_, err = io.WriteString(keys, "set red.material roughness 0.25\n")
	require.NoError(t, err)
	screen.expect(t, "1 unsaved file")
	require.Eventually(t, func() bool {
		game.Update()
		return db.Get(game, asset.MaterialType, red).Roughness == 0.25
	}, time.Minute, 2*time.Millisecond)
}

func TestConsoleKeepsUnsavedEdits(t *testing.T) {
	liveProject(t)
	first := piped(t, "src", "move hall.scene left 7 0 0\n")
	assert.Equal(t, done, first.status)
	assert.Contains(t, first.stderr, `warning: hall.scene is not saved: in the next console, "recover" brings back its edits`)
	second := piped(t, "src", "save")
	assert.Equal(t, "there is nothing to save\n", second.stdout)
	assert.Contains(t, second.stderr, "warning: an earlier run left unsaved edits")
	assert.Equal(t, hall, read(t, "src/hall.scene"))

	assert.Equal(t, "recovered hall.scene\nsaved hall.scene\n", piped(t, "src", "recover\nsave").stdout)
	assert.Equal(t, strings.Replace(hall, "10 0 0", "7 0 0", 1), read(t, "src/hall.scene"))
}
