//go:build linux

package soak_test

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var (
	length = flag.Duration("soak", 0, "how long the soak lasts; without it, four rounds")
	seed   = flag.Uint64("soak.seed", 1, "decides the order of the soak's actions")
)

func TestSoak(t *testing.T) {
	gauges, atStart := processGauges(t, filepath.Dir(t.TempDir())), map[*gauge]int64{}
	for _, g := range gauges {
		atStart[g] = g.read()
	}
	soak(t, gauges)
	for _, g := range gauges {
		now := g.read()
		for start := time.Now(); now > atStart[g]+g.residue && time.Since(start) < patience; now = g.read() {
			time.Sleep(10 * time.Millisecond)
		}
		t.Logf("%s: %d at the start, and %d after closing", g.name, atStart[g], now)
		assert.LessOrEqual(t, now, atStart[g]+g.residue, "%s after closing", g.name)
	}
}

func soak(t *testing.T, gauges []*gauge) {
	w := newWorld(t, *seed)
	defer w.close()
	gauges = append(gauges,
		&gauge{name: "bytes of the pools", slack: 64 << 10, read: func() int64 { return int64(w.tool.Scene().Bytes()) }},
		&gauge{name: "handles", read: func() (n int64) {
			for _, count := range w.tool.Metrics().States {
				n += int64(count)
			}
			return n
		}})
	for start, round := time.Now(), 0; (round < 4 || time.Since(start) < *length) && !t.Failed(); round++ {
		if round < 4 || time.Since(start) < *length/4 { // later it would hide what a program piles up
			w.restart(round)
		}
		w.play()
		w.catchUp()
		w.rest()
		for _, g := range gauges {
			g.take()
		}
		w.counts["rounds"]++
	}
	for _, name := range slices.Sorted(maps.Keys(w.counts)) {
		t.Logf("%9d %s", w.counts[name], name)
	}
	if t.Failed() {
		return
	}
	for _, name := range []string{"events: evicted", "events: reloaded", "draws", "mips read back", "reads by other goroutines"} {
		assert.Positive(t, w.counts[name], name)
	}
	for _, g := range gauges {
		if t.Log(g); *length != 0 { // four rounds do not warm up
			assert.NoError(t, g.flat())
		}
	}
}
