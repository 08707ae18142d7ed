package bench_test

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/scenegraph"
)

// BenchmarkDungeon plays 1,000 Knights in a dungeon of 100,000 nodes, whose furniture streams.
// An operation is one lap of the camera. docs/animation.md describes the metrics.
func BenchmarkDungeon(b *testing.B) {
	pak, furniture := cookDungeon(b)
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			g := newGame(b, pak, furniture, workers)
			l := newLapper(g)
			runtime.GC()
			for range 2 { // lists and pools grow to their size
				l.lap()
			}

			var frames []frameTimes
			var allocations uint64
			before := g.Metrics()
			for b.Loop() {
				allocations += countAllocations(l.lap)
				frames = append(frames, l.times[:]...)
				l.requireWork(b)
			}
			reportStreaming(b, before, g.Metrics())
			reportTimes(b, frames)
			b.ReportMetric(float64(l.draws)/framesPerLap, "draws")
			b.ReportMetric(float64(allocations)/float64(b.N), "allocs/lap")
			if allocations > uint64(strayAllocations*b.N) {
				b.Errorf("%d laps allocated %d times", b.N, allocations)
			}

			wait, stops := waitToStop(l.lap)
			b.ReportMetric(wait*1e6, "p99-stop-µs")
			b.ReportMetric(float64(stops), "stops")
		})
	}
}

// strayAllocations is what a lap may cost while the runtime still fills its own caches for goroutines
// that block. It is far below one for each load, change of gait or frame.
const strayAllocations = 30

var phaseNames = [...]string{"stream", "game", "pose", "update", "cull", "skin"}

// frameTimes holds how long after the start of a frame each phase ended.
type frameTimes [len(phaseNames)]time.Duration

// A lapper runs a game's frames back to back, and keeps a record of the last lap.
type lapper struct {
	*game
	phases [len(phaseNames)]func()
	times  [framesPerLap]frameTimes
	draws  int
	bent   int // the frames in which the elbow that was watched turned, and its world followed
	blind  int // those in which no knight, or no floor, was seen
}

// newLapper calls the animator and the graph itself, to time them apart. So the database's
// Update, which would do their work too, is left with publishing loads and evicting.
func newLapper(g *game) *lapper {
	return &lapper{game: g, phases: [...]func(){g.Update, g.play, g.Animator().Update, g.graph.Update, g.cull, g.skin}}
}

func (l *lapper) lap() {
	l.draws, l.bent, l.blind = 0, 0, 0
	for frame := range l.times {
		elbow := l.elbows[frame%knightCount]
		was := l.graph.Local(elbow)
		start := time.Now()
		for i, phase := range l.phases {
			phase()
			l.times[frame][i] = time.Since(start)
		}
		l.draws += len(l.list.Instances)
		if l.graph.Local(elbow) != was && l.graph.HasMoved(elbow) {
			l.bent++
		}
		if len(l.palette.Matrices) == 0 || !slices.ContainsFunc(l.list.Batches, l.isFloor) {
			l.blind++
		}
	}
}

func (l *lapper) isFloor(batch scenegraph.Batch) bool {
	return strings.HasPrefix(l.Identify(batch.Mesh).Name, "floor")
}

func (l *lapper) requireWork(b *testing.B) {
	require.Greater(b, l.bent, framesPerLap*9/10, "the knights stand still")
	require.Zero(b, l.blind, "nothing is in view")
}

func reportStreaming(b *testing.B, before, after db.Metrics) {
	for name, count := range map[string]int64{
		"loads/lap": after.Loads - before.Loads, "evictions/lap": after.Evictions - before.Evictions, "KiB-read/lap": (after.BytesRead - before.BytesRead) >> 10,
	} {
		require.GreaterOrEqual(b, count, int64(wings*b.N), name)
		b.ReportMetric(float64(count)/float64(b.N), name)
	}
	require.Zero(b, after.States[db.Failed])
}

func reportTimes(b *testing.B, frames []frameTimes) {
	report := func(name string, of func(frameTimes) time.Duration) {
		times := make([]time.Duration, len(frames))
		for i, f := range frames {
			times[i] = of(f)
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1e6, "p50-"+name+"-µs")
		b.ReportMetric(times[len(times)*99/100].Seconds()*1e6, "p99-"+name+"-µs")
	}
	b.ReportMetric(0, "ns/op")
	report("frame", func(f frameTimes) time.Duration { return f[len(f)-1] })
	for i, name := range phaseNames {
		report(name, func(f frameTimes) time.Duration {
			if i == 0 {
				return f[0]
			}
			return f[i] - f[i-1]
		})
	}
}

// countAllocations counts those of every goroutine: the readers, the workers and the runtime's own too.
func countAllocations(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs
}

// waitToStop repeats run while another goroutine keeps stopping the world. It returns the 99th
// percentile of the seconds that it took for all to stop, rounded up to the runtime's next bucket.
func waitToStop(run func()) (seconds float64, stops uint64) {
	const enough, pause = 1000, 300 * time.Microsecond
	before := stoppingTimes()
	var provoked atomic.Uint64
	var done atomic.Bool
	var stopper sync.WaitGroup
	stopper.Go(func() {
		for stats := new(runtime.MemStats); !done.Load(); provoked.Add(1) {
			runtime.ReadMemStats(stats)
			time.Sleep(pause)
		}
	})
	for provoked.Load() < enough {
		run()
	}
	done.Store(true)
	stopper.Wait()

	times := stoppingTimes()
	for i := range times.Counts {
		stops += times.Counts[i] - before.Counts[i]
	}
	bucket := 0
	for seen := uint64(0); 100*seen < 99*stops; bucket++ {
		seen += times.Counts[bucket] - before.Counts[bucket]
	}
	return times.Buckets[bucket], stops
}

// stoppingTimes leaves out the collector's stops: without garbage there are none.
func stoppingTimes() *metrics.Float64Histogram {
	sample := []metrics.Sample{{Name: "/sched/pauses/stopping/other:seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64Histogram()
}
