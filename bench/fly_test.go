package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/bench/internal/world"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

const (
	flyBudget     = 256 << 20
	flyMostMemory = flyBudget*5/4 + 32<<20
	flyRadius     = 2 // cells around the camera that are wanted
	flyFrame      = 4 * time.Millisecond
	framesPerCell = 6
)

// BenchmarkFly flies a camera over every cell of a world ten times the budget.
// docs/streaming.md describes its metrics.
func BenchmarkFly(b *testing.B) {
	for _, variant := range []struct {
		name  string
		codec pak.Codec
	}{{"compressed", pak.LZ4}, {"mapped", pak.Raw}} {
		b.Run(variant.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "world.pak")
			side, err := world.Write(path, variant.codec, 10*flyBudget)
			require.NoError(b, err)
			overtaken := loadsBeforeCritical(b, variant.codec)

			var updates []time.Duration
			resetPeakResident(b)
			for b.Loop() {
				updates = append(updates, fly(b, path, side)...)
			}
			peak := peakResident(b)
			slices.Sort(updates)
			p99 := updates[len(updates)*99/100]
			b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
			b.ReportMetric(float64(peak)/flyMostMemory, "peak/limit")
			b.ReportMetric(p99.Seconds()*1e3, "p99-ms")
			b.ReportMetric(float64(overtaken), "before-critical")
			if peak > flyMostMemory {
				b.Errorf("%d MiB were resident, and the limit is %d", peak>>20, flyMostMemory>>20)
			}
		})
	}
}

// A flight keeps the cells around its camera spawned.
type flight struct {
	*testing.B
	db      *db.DB
	side    int
	cells   map[[2]int]*flownCell
	updates []time.Duration
	draws   int
	sum     byte
}

type flownCell struct {
	request *db.Request
	root    handle.Handle // zero until it has arrived
}

// fly goes up and down the world in lanes, and returns how long each Update took.
func fly(b *testing.B, path string, side int) []time.Duration {
	d, err := db.Open(db.Options{Budget: flyBudget})
	require.NoError(b, err)
	defer d.Close()
	require.NoError(b, d.Mount(path))
	f := &flight{B: b, db: d, side: side, cells: map[[2]int]*flownCell{}}
	const laneWidth = 2*flyRadius + 1
	for lane := 0; lane*laneWidth < side; lane++ {
		for x := range side {
			if lane%2 == 1 {
				x = side - 1 - x
			}
			z := lane*laneWidth + flyRadius
			f.moveTo(x, z)
			// On a machine that cannot keep up, the camera slows down rather than skip a cell.
			for frame, complete := 0, false; frame < framesPerCell || !complete; frame++ {
				complete = f.frame(x, z)
			}
		}
	}
	require.Positive(b, f.draws)
	require.Greater(b, d.Metrics().Evictions, int64(side*side))
	return f.updates
}

func (f *flight) moveTo(x, z int) {
	for at, cell := range f.cells {
		if max(at[0]-x, x-at[0], at[1]-z, z-at[1]) > flyRadius {
			require.NoError(f, f.db.Scene().Destroy(cell.root))
			cell.request.Release()
			delete(f.cells, at)
		}
	}
	for cz := max(z-flyRadius, 0); cz <= min(z+flyRadius, f.side-1); cz++ {
		for cx := max(x-flyRadius, 0); cx <= min(x+flyRadius, f.side-1); cx++ {
			if f.cells[[2]int{cx, cz}] == nil {
				r, err := f.db.Request(f.Context(), jobs.Normal, world.Cell(cx, cz))
				require.NoError(f, err)
				f.cells[[2]int{cx, cz}] = &flownCell{request: r}
			}
		}
	}
}

// frame updates, reads each page that has arrived as an upload would, culls, and
// sleeps out the frame. It reports whether every wanted cell is there.
func (f *flight) frame(x, z int) (complete bool) {
	start := time.Now()
	f.db.Update()
	f.updates = append(f.updates, time.Since(start))

	for _, event := range f.db.Events() {
		if event.Kind == db.AssetLoaded {
			for _, part := range f.db.Parts(event.Asset) {
				for i := 0; i < len(part); i += 4096 {
					f.sum += part[i]
				}
			}
		}
	}
	complete = true
	for _, cell := range f.cells {
		if cell.root == 0 && cell.request.Done() {
			require.NoError(f, cell.request.Err())
			var err error
			cell.root, err = f.db.Scene().Spawn(f.db.Scene().Root(), cell.request.Handle())
			require.NoError(f, err)
		}
		complete = complete && cell.root != 0
	}
	view := simd.At(-float32(x*world.CellSize), -5, -float32(z*world.CellSize)).Affine().Mat4()
	for range f.db.Scene().Visible(simd.Perspective(90, 16.0/9, 0.1, 100).Mul(view).Frustum()) {
		f.draws++
	}
	time.Sleep(flyFrame - time.Since(start))
	return complete
}

// loadsBeforeCritical returns how many of 10,000 queued loads finish while a
// critical one, asked for just after them, becomes Ready.
func loadsBeforeCritical(b *testing.B, codec pak.Codec) int64 {
	names := make([]string, 10_001)
	for i := range names {
		names[i] = fmt.Sprintf("files/%d.bin", i)
	}
	path := filepath.Join(b.TempDir(), "files.pak")
	require.NoError(b, world.WriteFiles(path, codec, 16<<10, names))
	d, err := db.Open(db.Options{Budget: flyBudget})
	require.NoError(b, err)
	defer d.Close()
	require.NoError(b, d.Mount(path))

	_, err = d.Request(b.Context(), jobs.High, names[1:]...)
	require.NoError(b, err)
	critical, err := d.Request(b.Context(), jobs.Critical, names[0])
	require.NoError(b, err)
	require.NoError(b, critical.Wait(b.Context()))
	return d.Metrics().Loads - 1
}

// resetPeakResident forgets what making the world took.
func resetPeakResident(b *testing.B) {
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Skip("peak resident memory is read from Linux's /proc:", err)
	}
}

func peakResident(b *testing.B) (bytes int64) {
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(b, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &bytes)
	require.NoError(b, err)
	return bytes << 10
}
