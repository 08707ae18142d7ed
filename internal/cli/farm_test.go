package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// service starts a command that runs until interrupted. It returns the first line of its
// output, and a function that interrupts it and returns its messages.
func service(t *testing.T, line string) (first string, stop func() string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	output, stdout := io.Pipe()
	var stderr strings.Builder
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- Program{Stdout: stdout, Stderr: &stderr}.Run(ctx, strings.Fields(line))
	}()
	stop = sync.OnceValue(func() string {
		cancel()
		assert.Equal(t, done, <-status, stderr.String())
		return stderr.String()
	})
	t.Cleanup(func() { stop() })
	first, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(first), stop
}

func TestFarm(t *testing.T) {
	project(t)
	write(t, "token", "\uFEFFsesame\r\n")
	first, stopFarm := service(t, "farm --listen 127.0.0.1:0 --dir store --farm-token-file token")
	url := strings.TrimPrefix(first, "serving ")
	build := func() cookResult {
		t.Setenv("QUARRY_CACHE", t.TempDir())
		r := quarry(t, "build", "src", "--profile", "editor", "-o", "farm.pak", "--json", "--farm", url)
		require.Equal(t, done, r.status, r.stderr)
		require.Equal(t, read(t, "game.pak"), read(t, "farm.pak"))
		return decode[cookResult](t, r.stdout)
	}

	t.Setenv("QUARRY_FARM_TOKEN", "wrong")
	fails(t, "build src -o farm.pak --farm "+url, failed, "refused the credentials")
	fails(t, "worker --farm "+url, failed, "refused the credentials")

	t.Setenv("QUARRY_FARM_TOKEN", "sesame")
	t.Setenv("QUARRY_CACHE", t.TempDir())
	_, stopWorker := service(t, "worker --farm "+url)
	cold := build()
	require.Empty(t, cold.Warnings)
	write(t, "src/new.lua", "")
	require.Contains(t, succeeds(t, "build src/new.lua -o new.pak --farm "+url), "from 1 source (1 converted by the farm)")
	require.NoError(t, os.Remove("src/new.lua"))
	require.Contains(t, stopWorker(), "paint.png: ")
	warm := build()
	require.Equal(t, [2]int{0, cold.Converted}, [2]int{warm.Converted, warm.Cached})

	require.Empty(t, stopFarm())
	alone := build()
	require.Equal(t, []string{"farm " + url + ": it cannot be reached: nothing listens there; building locally"}, alone.Warnings)
	require.Equal(t, cold.Converted, alone.Converted)
}

func TestFarmUsage(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "empty", "\n")
	fails(t, "worker", badUsage, "--farm=URL")
	fails(t, "worker nats://me:sesame@host", badUsage, "unexpected argument nats://***@host")
	fails(t, "farm --dir store --listen 127.0.0.1:0 --farm-token-file empty", failed, "empty: it is empty")
	fails(t, "farm --dir store --listen 127.0.0.1:0 --cache-limit 0", badUsage, "--cache-limit")
}
