//go:build unix

package quarry_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry"
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// The test program is also an engine's own quarry, with one more type and its loader.
// It is that if it is given a folder to work in.
const (
	homeVariable = "QUARRY_TEST_HOME"
	roomVariable = "QUARRY_TEST_ROOM" // the size at which a file finds the disk full
)

func TestMain(m *testing.M) {
	if os.Getenv(homeVariable) == "" {
		m.Run()
		return
	}
	if room, err := strconv.ParseUint(os.Getenv(roomVariable), 10, 64); err == nil {
		must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: room}))
	}
	type Stunt struct {
		asset.Base
		Script asset.Part
		_      uint32
	}
	registry := asset.NewRegistry()
	stunts, err := asset.Register(registry, asset.Spec[Stunt]{Name: "Stunt"})
	must(err)
	quarry.Main(quarry.Options{Registry: registry, Loaders: loaders.Set{{
		Name: "stunt", Extensions: []string{".stunt"},
		Load: func(src *loaders.Source) ([]*asset.Draft, error) {
			perform(src.Name, string(src.Data))
			d, stunt := stunts.New()
			stunt.Script = d.AddPart(src.Data)
			return []*asset.Draft{d.As(src.Dep)}, nil
		},
	}}})
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// perform notes in which process a file is being loaded, and does what the file says.
func perform(file, script string) {
	home := os.Getenv(homeVariable)
	note := func(name string, pid int) {
		must(os.WriteFile(filepath.Join(home, "runs", fmt.Sprint(name, "@", pid)), nil, 0o666))
	}
	note(file, os.Getpid())
	fmt.Println("loaders may print")
	switch script {
	case "panic":
		panic("out of cheese")
	case "panic elsewhere":
		go panic("out of wine")
		time.Sleep(time.Hour)
	case "exit":
		os.Exit(3)
	case "exit once":
		if os.Mkdir(filepath.Join(home, "exited"), 0o777) == nil {
			os.Exit(3)
		}
	case "hang":
		must(os.WriteFile(filepath.Join(os.TempDir(), "half-done"), nil, 0o666))
		tool := exec.Command("sleep", "600")
		must(tool.Start())
		note("tool", tool.Process.Pid)
		_ = tool.Wait()
	case "hoard":
		for hoard := [][]byte{}; len(hoard) < 1<<10; time.Sleep(time.Millisecond) {
			hoard = append(hoard, []byte(strings.Repeat("x", 1<<20)))
		}
	case "work":
		held := strings.Repeat("x", 64<<20)
		time.Sleep(50 * time.Millisecond)
		runtime.KeepAlive(held)
	}
}

// A home is a folder with sources in src, and room for all that a build writes.
type home struct {
	t    *testing.T
	path string
	env  []string
}

func newHome(t *testing.T, sources map[string]string) *home {
	t.Parallel()
	h := &home{t: t, path: t.TempDir()}
	for _, folder := range []string{"src", "out", "runs", "tmp"} {
		require.NoError(t, os.Mkdir(h.at(folder), 0o777))
	}
	h.env = []string{homeVariable + "=" + h.path, "QUARRY_CACHE=" + h.at("cache"), "QUARRY_CACHE_LIMIT=1GiB", "TMPDIR=" + h.at("tmp"), "GORACE=atexit_sleep_ms=0"}
	for name, content := range sources {
		h.save("src/"+name, content)
	}
	return h
}

func (h *home) at(name string) string { return filepath.Join(h.path, name) }

func (h *home) save(name, content string) {
	require.NoError(h.t, os.WriteFile(h.at(name), []byte(content), 0o666))
}

func (h *home) read(name string) string {
	data, err := os.ReadFile(h.at(name))
	require.NoError(h.t, err)
	return string(data)
}

func (h *home) list(folder string) (names []string) {
	entries, _ := os.ReadDir(h.at(folder))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// runs returns the processes in which a file has been loaded.
func (h *home) runs(file string) (pids []int) {
	for _, run := range h.list("runs") {
		if number, ok := strings.CutPrefix(run, file+"@"); ok {
			pid, _ := strconv.Atoi(number)
			pids = append(pids, pid)
		}
	}
	return pids
}

// A process leads a group of its own, as a shell's job does.
type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (h *home) startProgram(program string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(h.t.Context(), program, args...)}
	p.Dir, p.Env, p.Stdout, p.Stderr = h.path, append(os.Environ(), h.env...), &p.stdout, &p.stderr
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(h.t, p.Start())
	return p
}

// start runs a command line, which is split at spaces.
func (h *home) start(line string) *process {
	self, err := os.Executable()
	require.NoError(h.t, err)
	return h.startProgram(self, strings.Fields(line)...)
}

func (p *process) status() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

// run requires a command line to end with the given status.
func (h *home) run(status int, line string) (stdout, stderr string) {
	h.t.Helper()
	p := h.start(line)
	require.Equal(h.t, status, p.status(), p.stderr.String())
	return p.stdout.String(), p.stderr.String()
}

const buildLine = "build src -o out/game.pak"

type result struct {
	Converted, Cached, Failed int
	Warnings, Errors          []string
	Converters, Conversions   []map[string]any
}

func (h *home) build(status int, flags string) (r result) {
	h.t.Helper()
	stdout, _ := h.run(status, buildLine+" --json "+flags)
	require.NoError(h.t, json.Unmarshal([]byte(stdout), &r), stdout)
	return r
}

func TestAnEnginesOwnMainIsTheWholeProgram(t *testing.T) {
	h := newHome(t, map[string]string{"a.stunt": "bow", "b.stunt": "wave", "c.txt": "text"})
	p := h.start(buildLine + " --jobs 1")
	require.Zero(t, p.status(), p.stderr.String())
	require.Regexp(t, `^out/game.pak: 3 assets, .* from 3 sources\n$`, p.stdout.String()+p.stderr.String())
	require.Len(t, h.runs("a.stunt"), 1)
	require.NotEqual(t, p.Process.Pid, h.runs("a.stunt")[0])
	require.Equal(t, h.runs("a.stunt"), h.runs("b.stunt"), "a child serves one source after another")

	listing, _ := h.run(0, "ls out/game.pak")
	require.Regexp(t, `Stunt .* a\.stunt`, listing)
	h.run(0, "verify out/game.pak")

	p = h.start("build src -o here.pak --in-process --no-cache")
	require.Zero(t, p.status(), p.stderr.String())
	require.Contains(t, h.runs("a.stunt"), p.Process.Pid)
	require.Equal(t, h.read("out/game.pak"), h.read("here.pak"))
}

func TestABuildExplainsItselfAndItsCosts(t *testing.T) {
	h := newHome(t, map[string]string{"a.stunt": "work", "b.stunt": "bow"})
	r := h.build(0, "")
	require.Len(t, r.Conversions, 2)
	require.GreaterOrEqual(t, r.Conversions[0]["wall_seconds"], r.Conversions[1]["wall_seconds"])
	stunt := r.Converters[0]
	require.Subset(t, stunt, map[string]any{"converter": "stunt", "sources": 2.0, "cached": 0.0, "input_bytes": 7.0})
	for figure, least := range map[string]float64{"wall_seconds": 0.05, "cpu_seconds": 0.001, "peak_bytes": 64 << 20, "output_bytes": 7} {
		require.Greater(t, stunt[figure], least, figure)
	}

	h.save("src/b.stunt", "wave")
	stdout, _ := h.run(0, buildLine+" --explain --stats")
	require.Regexp(t, `^b.stunt: it changed\nconverter +wall .*\nstunt .* 1 of 2\n\nslowest +wall .*\nb.stunt .* MiB .*\nout/game.pak: .* \(1 cached\)\n$`, stdout)
	require.Len(t, h.runs("a.stunt"), 1)
}

func TestTheCacheCommand(t *testing.T) {
	h := newHome(t, map[string]string{"a.stunt": "bow"})
	h.build(0, "--no-cache")
	require.NoDirExists(t, h.at("cache"))
	h.build(0, "")
	stdout, _ := h.run(0, "cache")
	require.Regexp(t, `cache: [1-9] files, .* of 1.0 GiB\n$`, stdout)
	stdout, _ = h.run(0, "cache prune --cache-limit 4KiB")
	require.Regexp(t, `^removed [1-9] files?, .*\n.*: 1 file, `, stdout)
	h.env = append(h.env, "QUARRY_CACHE_LIMIT=")
	stdout, _ = h.run(0, "cache clear")
	require.Regexp(t, `: 0 files, 0 B of 10.0 GiB\n$`, stdout)
	require.Equal(t, 1, h.build(0, "").Converted)
}
