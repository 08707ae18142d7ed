//go:build linux

package soak_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/mapped"
	"github.com/quarry/quarry/internal/vmem"
)

// A gauge is something that must not grow.
type gauge struct {
	name     string
	slack    int64 // by which it may, as pools and maps reach their high-water marks
	residue  int64 // that may be left once everything is closed
	read     func() int64
	readings []int64
}

// processGauges count what the process has. Mapped files are those under a folder.
func processGauges(t *testing.T, folder string) []*gauge {
	heapSlack := int64(256 << 10)
	if !vmem.Mapped { // the pools are on the heap, and so is the one more mapping that they may take
		heapSlack += 1 << 20
	}
	return []*gauge{
		{name: "heap bytes", slack: heapSlack, residue: 1 << 20, read: heapBytes},
		{name: "pool mappings", slack: 1, read: vmem.Live},
		{name: "goroutines", read: func() int64 { return int64(runtime.NumGoroutine()) }},
		{name: "descriptors", residue: 1, read: func() int64 { // the editor's temporary file lasts as long as the process
			open, err := os.ReadDir("/proc/self/fd")
			require.NoError(t, err)
			return int64(len(open))
		}},
		{name: "mapped files", read: func() int64 {
			maps, err := os.ReadFile("/proc/self/maps")
			require.NoError(t, err)
			return int64(strings.Count(string(maps), folder))
		}},
	}
}

func heapBytes() int64 {
	runtime.GC()
	runtime.GC() // for what a sync.Pool or a cleanup has kept
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func (g *gauge) take() { g.readings = append(g.readings, g.read()) }

// quarters returns the readings after those of the first quarter, which warms up, and the last.
func (g *gauge) quarters() (second, last []int64) {
	n := len(g.readings) / 4
	return g.readings[n : 2*n], g.readings[len(g.readings)-n:]
}

// flat compares the least of the last quarter with the most of the second, since what a
// background goroutine is about to free only ever adds to a reading.
func (g *gauge) flat() error {
	second, last := g.quarters()
	if before, after := slices.Max(second), slices.Min(last); after > before+g.slack {
		return fmt.Errorf("%s have grown from %d to %d", g.name, before, after)
	}
	return nil
}

func (g *gauge) String() string {
	second, last := g.quarters()
	return fmt.Sprintf("%s: %d to %d in the second quarter, and %d to %d in the last",
		g.name, slices.Min(second), slices.Max(second), slices.Min(last), slices.Max(last))
}

func TestTheGaugesNoticeLeaks(t *testing.T) {
	folder, stop := t.TempDir(), make(chan struct{})
	defer close(stop)
	gauges, kept := processGauges(t, folder), [][]byte{}
	for range 4 {
		kept = append(kept, make([]byte, 1<<20))
		pool := vmem.Sparse(1)
		defer vmem.Free(pool)
		go func() { <-stop }()
		defer mapAFile(t, folder)()
		for _, g := range gauges {
			g.take()
		}
	}
	for _, g := range gauges {
		assert.ErrorContains(t, g.flat(), g.name+" have grown")
	}
	runtime.KeepAlive(kept)
}

func mapAFile(t *testing.T, folder string) (undo func()) {
	f, err := os.CreateTemp(folder, "")
	require.NoError(t, err)
	require.NoError(t, f.Truncate(1))
	m := mapped.Map(f, 1)
	return func() { require.NoError(t, errors.Join(m.Close(), f.Close())) }
}
