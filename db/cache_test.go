package db_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	eachStorage(t, func(t *testing.T, codec pak.Codec, o db.Options) {
		const size = 4096
		drafts, names := bulk(4, size)
		f := newFixture(t, o, dbtest.Pak(t, codec, drafts...))
		assert.EqualValues(t, db.DefaultBudget, f.Metrics().Budget)
		for _, i := range []int{0, 1, 2, 3, 0, 2} {
			f.Release(f.load(names[i]))
		}
		f.update()
		for n, i := range []int{1, 3, 0, 2} {
			f.SetBudget(int64(3-n) * size)
			assert.Equal(t, db.Ready, f.State(f.find(names[i])), "only Update evicts")
			assert.Equal(t, []string{"evicted " + names[i]}, f.update())
			assert.Nil(t, f.Parts(f.find(names[i])))
		}
		f.await(func() bool { return f.Allocated() == 0 })

		h := f.find(names[0])
		assert.Equal(t, h, f.load(names[0]))
		assert.Equal(t, drafts[0].Parts, f.Parts(h))
		m := f.Metrics()
		assert.Equal(t, [8]int{db.Ready: 1, db.Evicted: 3}, m.States)
		assert.Equal(t, []int64{size, 4 * size, 2, 5, 5, 4}, []int64{m.Bytes, m.PeakBytes, m.Hits, m.Misses, m.Loads, m.Evictions})
		assert.InDelta(t, 2.0/7, m.HitRatio(), 1e-9)
		assert.LessOrEqual(t, m.MeanLoad(), m.SlowestLoad)
		assert.LessOrEqual(t, m.SlowestLoad, m.LoadTime)
		read := f.info(h).DownloadBytes
		for _, info := range f.List("", "") {
			read += info.DownloadBytes
		}
		assert.Equal(t, read, m.BytesRead)
	})
}

func TestABurstOfLoadsWaitsForAFullCacheToBeEvicted(t *testing.T) {
	const size, budget, inFlight = 4096, 80, 32
	drafts, names := bulk(2*budget, size)
	path := dbtest.Pak(t, pak.Raw, drafts...)
	for name, finish := range map[string]func(*fixture, *db.Request){
		"updating": func(f *fixture, r *db.Request) { f.await(func() bool { f.Update(); return r.Done() }) },
		"waiting":  func(f *fixture, r *db.Request) { f.must(r.Wait(f.ctx)) },
		"fenced":   func(f *fixture, r *db.Request) { f.await(r.Fence().Done) },
		"settling": func(f *fixture, _ *db.Request) { f.Settle() },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, db.Options{Budget: budget * size}, path)
			for _, name := range names[:budget] {
				f.Release(f.load(name))
			}
			r := f.request(jobs.Normal, names[budget:]...)
			f.await(func() bool { m := f.Metrics(); return m.InFlight == 0 && m.Bytes > (budget+budget/8)*size })
			require.LessOrEqual(t, f.Metrics().PeakBytes, int64(budget+budget/8+inFlight)*size)

			finish(f, r)
			f.update()
			require.NoError(t, r.Err())
			require.Equal(t, slices.Repeat([]db.State{db.Ready}, budget), f.states(names[budget:]...))
		})
	}
}

func TestGoingOverBudgetIsReported(t *testing.T) {
	page := func(letter string) string { return strings.Repeat(letter, 4096) } // takes as much read as mapped
	f := fixtureOf(t, note("a", page("a"), "b"), note("b", page("b")), note("c", page("c")))
	f.SetBudget(2*4096 - 1)
	f.Release(f.load("c"))
	a := f.load("a")
	assert.Equal(t, []string{"evicted c", "loaded a", "loaded b", "loaded c", "over budget"}, f.update())
	f.Collect()
	assert.Empty(t, f.update(), "it is reported once, and nothing in use is taken")
	assert.True(t, f.Metrics().OverBudget)
	f.Release(a)
	assert.Len(t, f.update(), 1)
	assert.False(t, f.Metrics().OverBudget)
}

func TestUnloadAndCollect(t *testing.T) {
	drafts, names := bulk(4, 100)
	f := fixtureOf(t, drafts...)
	r := f.request(jobs.Normal, names...)
	f.settle()
	kept, revived := f.load(names[0]), r.Handles()[1]
	r.Release()
	assert.ErrorContains(t, f.Unload(kept), "it is in use")
	assert.ErrorIs(t, f.Unload(0), db.ErrStale)
	f.must(f.Unload(revived))
	f.must(f.Unload(r.Handles()[2]))
	f.Acquire(revived)
	assert.Equal(t, []string{"evicted " + names[2]}, f.update())
	f.Collect()
	assert.Equal(t, []string{"evicted " + names[3]}, f.update())
}

func TestAStrayReleaseTakesNothingFromTheGraph(t *testing.T) {
	f := fixtureOf(t, dbtest.Mesh(t, "rock.glb"), levelOf(t, "rock.glb"))
	root := dbtest.Spawn(t, f.DB, "level.scene")
	f.settle()
	assert.False(t, f.Release(f.find("rock.glb")))
	f.Collect()
	assert.Empty(t, f.update())
	f.must(f.Scene().Destroy(root))
	f.Collect()
	assert.Equal(t, []string{"evicted level.scene", "evicted rock.glb"}, f.update())
}

func TestIdenticalDataIsResidentOnce(t *testing.T) {
	eachStorage(t, func(t *testing.T, codec pak.Codec, o db.Options) {
		data := dbtest.Bytes(1, 4096)
		f := newFixture(t, o, dbtest.Pak(t, codec, dbtest.Data("a", data), dbtest.Data("b", data)), dbtest.Pak(t, codec, dbtest.Data("c", data)))
		together := f.request(jobs.Normal, "a", "b")
		f.must(together.Wait(f.ctx))
		read := f.Metrics().BytesRead
		c := f.load("c")
		assert.Equal(t, read, f.Metrics().BytesRead)
		assert.EqualValues(t, len(data), f.Metrics().Bytes)
		for _, h := range together.Handles() {
			assert.Same(t, &f.Part(c, 1)[0], &f.Part(h, 1)[0])
		}
		together.Release()
		f.Collect()
		f.update()
		assert.Equal(t, data, f.Part(c, 1))
	})
}

// residentKiB returns how much of a file the OS has in this process's memory, or -1 if it is not mapped.
func residentKiB(t *testing.T, path string) (kib int) {
	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("this needs Linux's /proc")
	}
	_, mapping, ok := strings.Cut(string(maps), path)
	if !ok {
		return -1
	}
	_, resident, _ := strings.Cut(mapping, "Rss:")
	_, err = fmt.Sscan(resident, &kib)
	require.NoError(t, err)
	return kib
}

func TestMappedPagesGoBackToTheOS(t *testing.T) {
	drafts, names := bulk(16, 512<<10)
	path := dbtest.Pak(t, pak.Raw, drafts...)
	f := newFixture(t, db.Options{}, path)
	assert.Zero(t, residentKiB(t, path))
	f.load(names[9])
	assert.InDelta(t, 512+128, residentKiB(t, path), 128, "a part brings in few of its neighbours' pages")
	r := f.request(jobs.Normal, names...)
	f.settle()
	assert.GreaterOrEqual(t, residentKiB(t, path), 16*512)
	r.Release()
	f.Collect()
	f.update()
	f.await(func() bool { return residentKiB(t, path) <= 512 })
	assert.Equal(t, drafts[9].Parts, f.Parts(f.find(names[9])))

	path = dbtest.Pak(t, pak.LZ4, drafts[:4]...)
	f = newFixture(t, db.Options{}, path)
	for _, name := range names[:4] {
		f.load(name)
	}
	assert.LessOrEqual(t, residentKiB(t, path), 128, "compressed bytes are not kept")
}

// AllocsPerRun counts every goroutine's, so the readers, the workers and the sweeper are included.
func TestLoadingAgainAllocatesNothing(t *testing.T) {
	if onWasm {
		t.Skip("there every read of a file allocates")
	}
	eachStorage(t, func(t *testing.T, codec pak.Codec, o db.Options) {
		f := newFixture(t, o, dbtest.Pak(t, codec, dbtest.Data("a", dbtest.Bytes(1, 4096), "b"), dbtest.Data("b", dbtest.Bytes(2, 4096))))
		f.SetBudget(0)
		a, b := f.find("a"), f.find("b")
		cycle := func() {
			for f.Acquire(a); (f.State(a) != db.Ready || f.State(b) != db.Ready) && f.ctx.Err() == nil; f.Update() {
				runtime.Gosched()
			}
			f.Release(a)
			for f.Update(); f.SpareBlobs() < 2 && f.ctx.Err() == nil; { // a busy machine may hold the sweeper up
				runtime.Gosched()
			}
		}
		const runs = 100
		assert.Zero(t, testing.AllocsPerRun(runs, cycle))
		assert.EqualValues(t, 2*(1+runs), f.Metrics().Evictions)
	})
}
