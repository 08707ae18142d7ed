//go:build unix

package quarry_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook/farm"
	"github.com/quarry/quarry/internal/dbtest"
)

func eventually(t *testing.T, condition func() bool, message string) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond, message)
}

func requireGone(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, func() bool {
			state, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // in a container, nobody may reap an orphan
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(state), ") Z ")
		}, "a process is left")
	}
}

func (h *home) requireNoLitter() {
	h.t.Helper()
	require.Equal(h.t, []string{"game.pak"}, h.list("out"))
	require.Empty(h.t, append(h.list("tmp"), h.list("cache/v1/tmp")...))
}

func TestACrashFailsOneSourceAfterOneRetry(t *testing.T) {
	const awkward = "d $(touch x) 'q'.stunt"
	h := newHome(t, map[string]string{
		"a.stunt": "panic", "b.stunt": "panic elsewhere", "c.stunt": "hoard", awkward: "exit", "e.gltf": "{", "f.stunt": "exit once", "g.stunt": "bow",
	})
	h.save("my.profile", "(profile)")
	r := h.build(1, "--memory-limit 200MiB --profile my.profile")
	require.Equal(t, [2]int{2, 5}, [2]int{r.Converted, r.Failed}, r.Errors)
	for i, want := range []string{
		`^a.stunt: its converter crashed: out of cheese, at .*/quarry_test.go:\d+; to reproduce it: `,
		`^b.stunt: its converter crashed \(exit status 2\): panic: out of wine; to reproduce it: `,
		`^c.stunt: its converter passed the memory limit of 200 MiB; to reproduce it: .* --memory-limit=200MiB$`,
		`^d .*: its converter crashed \(exit status 3\): loaders may print; to reproduce it: `,
		`^e.gltf:[^;]*$`,
	} {
		require.Regexp(t, want, r.Errors[i])
	}
	require.Len(t, r.Warnings, 1)
	require.Regexp(t, `^f.stunt: its converter crashed .*; it was tried again$`, r.Warnings[0])
	for file, tries := range map[string]int{"a.stunt": 2, "b.stunt": 2, "c.stunt": 2, awkward: 2, "f.stunt": 2, "g.stunt": 1} {
		require.Len(t, h.runs(file), tries, file)
		requireGone(t, h.runs(file)...)
	}
	require.Empty(t, h.list("out"))

	_, command, _ := strings.Cut(r.Errors[3], "to reproduce it: ")
	again := h.startProgram("sh", "-c", "cd tmp && "+command)
	require.Equal(t, 1, again.status())
	require.Contains(t, again.stderr.String(), r.Errors[3])
	require.Empty(t, h.list("tmp"))
}

func TestAHangFailsAtTheTimeLimit(t *testing.T) {
	h := newHome(t, map[string]string{"a.stunt": "hang"})
	r := h.build(1, "--time-limit 300ms")
	require.Regexp(t, `^a.stunt: its converter ran past the time limit of 300ms; to reproduce it: .* --time-limit=300ms$`, r.Errors[0])
	requireGone(t, append(h.runs("a.stunt"), h.runs("tool")...)...)
	require.Empty(t, h.list("tmp"))
}

func TestASourceThatIsTooMuchForAWorkerIsConvertedHere(t *testing.T) {
	h := newHome(t, map[string]string{"a.stunt": "work", "b.stunt": "panic"})
	server, err := farm.Serve(t.Context(), farm.ServerOptions{Dir: h.at("farm"), Address: "127.0.0.1:0"})
	require.NoError(t, err)
	defer server.Close()
	self, err := os.Executable()
	require.NoError(t, err)
	h.save("ready", "")
	worker := h.startProgram("sh", "-c", `exec "$0" worker --farm "$1" --no-cache --memory-limit 64MiB >ready`, self, server.URL())
	eventually(t, func() bool { return h.read("ready") != "" }, "the worker never joins")

	r := h.build(1, "--farm "+server.URL())
	require.Equal(t, []string{"a.stunt: its converter passed the memory limit of 64 MiB; that was on the farm, so it was converted here"}, r.Warnings)
	require.Len(t, r.Errors, 1)
	require.Regexp(t, `^b.stunt: its converter crashed: out of cheese.*; to reproduce it: `, r.Errors[0])
	require.NoError(t, worker.Process.Signal(syscall.SIGINT))
	require.Zero(t, worker.status())
}

func TestASignalLeavesNothingBehind(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 1, syscall.SIGTERM: 1, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			h := newHome(t, map[string]string{"a.stunt": "bow", "b.stunt": "hang"})
			h.save("out/game.pak", "")
			p := h.start(buildLine)
			eventually(t, func() bool { return h.runs("tool") != nil }, "the loader never starts")
			require.NoError(t, syscall.Kill(-p.Process.Pid, signal))
			require.Equal(t, status, p.status(), p.stderr.String())
			require.NotContains(t, p.stderr.String(), "crashed")
			requireGone(t, append(append(h.runs("a.stunt"), h.runs("b.stunt")...), h.runs("tool")...)...)
			require.Empty(t, h.read("out/game.pak"))
			if signal == syscall.SIGKILL { // where files must have names, it takes the next build to tidy up
				h.save("src/b.stunt", "wave")
				h.build(0, "")
			}
			h.requireNoLitter()
		})
	}
}

// edited returns a project whose pak is out of date, and what that pak is and should become.
func edited(t *testing.T) (h *home, old, want string) {
	h = newHome(t, map[string]string{"level.scene": `(scene (transform "t" (prefab "level.glb")))`})
	level, err := os.ReadFile("testdata/demo/level.glb")
	require.NoError(t, err)
	h.save("src/level.glb", string(level))
	h.save("src/quarry.project", "(texture (compression none))")
	h.build(0, "--no-cache")
	for i := range 12 {
		h.save(fmt.Sprintf("src/%d.stunt", i), string(dbtest.Bytes(uint64(i), 20<<10*(1+i))))
	}
	h.run(0, "build src -o want.pak --no-cache")
	return h, h.read("out/game.pak"), h.read("want.pak")
}

// recovers requires a build with whatever the cache holds to be right, and then starts afresh.
func (h *home) recovers(old, want string) {
	h.t.Helper()
	require.Empty(h.t, h.build(0, "").Warnings)
	require.True(h.t, h.read("out/game.pak") == want, "the next build is wrong")
	h.requireNoLitter()
	h.save("out/game.pak", old)
	eventually(h.t, func() bool { return os.RemoveAll(h.at("cache")) == nil }, "something goes on writing to the cache")
}

func TestABuildMayBeKilledAtAnyMoment(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs many builds")
	}
	h, old, want := edited(t)
	start := time.Now()
	h.build(0, "")
	whole := time.Since(start)
	h.recovers(old, want)

	const moments = 16
	for moment := range time.Duration(moments) {
		p := h.start(buildLine)
		time.Sleep(whole * (1 + moment) / moments)
		_ = p.Process.Kill()
		p.status()
		left := h.read("out/game.pak")
		require.True(t, left == old || left == want, "the pak is damaged")
		h.recovers(old, want)
	}
}

// A limit on the size of files fails a write part of the way through, as a full disk does.
func TestAFullDiskLeavesTheOldPak(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs many builds")
	}
	h, old, want := edited(t)
	for _, room := range []int{0, 500, 60 << 10, len(want) - 1} {
		h.env = append(h.env, fmt.Sprint(roomVariable, "=", room))
		_, stderr := h.run(1, buildLine)
		require.Regexp(t, `out/game.pak: file too large`, stderr)
		require.True(t, h.read("out/game.pak") == old, "the pak is damaged")
		h.requireNoLitter()
		h.env = h.env[:len(h.env)-1]
		h.recovers(old, want)
	}
}
