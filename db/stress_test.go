package db_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

const layerAssets = 8

func layerName(i int) string { return fmt.Sprint("asset", i) }

// A layer is a pak whose assets have other content and dependencies than in the
// other layers. Dependencies lead to lower numbers, so no stack of layers has a cycle.
type layer struct {
	path   string
	drafts map[string]*asset.Draft
}

// makeLayers gives the first layer every asset, and the last a damaged one.
func makeLayers(t *testing.T) (layers []layer) {
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for n := range 5 {
		l := layer{filepath.Join(dir, fmt.Sprint(n, ".pak")), map[string]*asset.Draft{}}
		var drafts []*asset.Draft
		for i := range layerAssets {
			if n > 0 && i != 2 && random.IntN(2) == 0 {
				continue
			}
			d := dbtest.Data(layerName(i), dbtest.Bytes(random.Uint64N(12), 5000)) // so that some are identical
			if i != 2 && random.IntN(5) == 0 {
				d = dbtest.Material(layerName(i)) // another type, without parts
			}
			for range min(i, random.IntN(3)*len(d.Parts)) {
				d.AddDep(asset.Named(layerName(random.IntN(i))))
			}
			l.drafts[d.Name], drafts = d, append(drafts, d)
		}
		require.NoError(t, pak.WriteFile(l.path, pak.Codec(n%2), drafts...))
		layers = append(layers, l)
	}
	damage(t, layers[len(layers)-1].path, layerName(2))
	return layers
}

// toggle mounts a layer or unmounts it.
func (l layer) toggle(d *db.DB) error {
	if slices.Contains(d.Mounts(), l.path) {
		return d.Unmount(l.path)
	}
	return d.Mount(l.path)
}

// expectCurrent checks that each asset that is Ready without an error has the topmost layer's data.
func (f *fixture) expectCurrent(t require.TestingT, layers []layer) {
	top := map[string]*asset.Draft{}
	for _, path := range f.Mounts() {
		maps.Copy(top, layers[slices.IndexFunc(layers, func(l layer) bool { return l.path == path })].drafts)
	}
	for _, info := range f.List("", "") {
		require.NotEqual(t, db.Loading, info.State, info.Name)
		if info.State == db.Ready && info.Err == nil {
			require.True(t, slices.EqualFunc(top[info.Name].Parts, f.Parts(info.Handle), bytes.Equal), info.Name)
		}
	}
}

// expectNothingLeft unmounts everything from a database that has no references.
func (f *fixture) expectNothingLeft(t require.TestingT) {
	for _, path := range f.Mounts() {
		require.NoError(t, f.Unmount(path))
	}
	f.drain()
	m := f.Metrics()
	require.Zero(t, m.States, "handles")
	require.Zero(t, m.Bytes)
	require.NoError(t, f.Check())
	f.await(func() bool { return f.Allocated() == 0 })
}

func TestAnyOrderOfCalls(t *testing.T) {
	layers := makeLayers(t)
	rapid.Check(t, func(rt *rapid.T) {
		d, err := db.Open(db.Options{Budget: 12_000, NoMap: rapid.Bool().Draw(rt, "NoMap"), Jobs: jobs.Options{NoPin: true}})
		require.NoError(rt, err)
		defer d.Close()
		require.NoError(rt, d.Mount(layers[0].path))
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		f := &fixture{d, t, ctx}
		var requests []*db.Request
		var held []handle.Handle
		name := func() string { return layerName(rapid.IntRange(0, layerAssets-1).Draw(rt, "asset")) }
		some := func() handle.Handle { h, _ := d.Find(name()); return h }
		priority := func() jobs.Priority { return jobs.Priority(rapid.IntRange(-2, 3).Draw(rt, "priority")) }
		request := func(do func(*db.Request)) func(*rapid.T) {
			return func(*rapid.T) {
				if len(requests) > 0 {
					do(requests[rapid.IntRange(0, len(requests)-1).Draw(rt, "request")])
				}
			}
		}
		settle := func(*rapid.T) {
			d.SetStreaming(true)
			f.drain()
			f.expectCurrent(rt, layers)
			for _, r := range requests {
				require.True(rt, r.Done())
			}
		}
		rt.Repeat(map[string]func(*rapid.T){
			"request": func(*rapid.T) {
				if r, err := d.Request(t.Context(), priority(), name(), name()); err == nil {
					requests = append(requests, r)
				}
			},
			"acquire": func(*rapid.T) { held = append(held, some()); d.Acquire(held[len(held)-1]) },
			"release": func(*rapid.T) { d.Release(some()) },
			"cancel":  request((*db.Request).Release),
			"raise":   request(func(r *db.Request) { r.Raise(priority()) }),
			"wait":    request(func(r *db.Request) { require.NotErrorIs(rt, r.Wait(ctx), context.DeadlineExceeded) }),
			"toggle": func(*rapid.T) {
				require.NoError(rt, layers[rapid.IntRange(0, len(layers)-1).Draw(rt, "layer")].toggle(d))
			},
			"pause":      func(*rapid.T) { d.SetStreaming(false) },
			"reload":     func(*rapid.T) { d.Reload(some()) },
			"reload all": func(*rapid.T) { require.NoError(rt, d.ReloadAll()) },
			"unload":     func(*rapid.T) { _ = d.Unload(some()) },
			"update":     func(*rapid.T) { d.Update() },
			"settle":     settle,
			"":           func(*rapid.T) { require.NoError(rt, d.Check()) },
		})
		settle(rt)
		for _, r := range requests {
			r.Release()
		}
		for _, h := range held {
			d.Release(h)
		}
		f.expectNothingLeft(rt)
	})
}

// meddle makes one of the calls that are safe at any time, and undoes it.
func meddle(t *testing.T, d *db.DB, random *rand.Rand) {
	name, priority := layerName(random.IntN(layerAssets)), jobs.Priority(random.IntN(4)-1)
	h, _ := d.Find(name)
	switch random.IntN(8) {
	case 0, 1:
		if d.Acquire(h) {
			d.Raise(h, priority)
			d.Reload(h)
			runtime.Gosched()
			d.Release(h)
		}
	case 2, 3, 4:
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		r, err := d.Request(ctx, priority, name)
		if err != nil {
			assert.True(t, errors.Is(err, db.ErrClosed) || errors.Is(err, db.ErrNotFound), err)
			return
		}
		r.OnDone(func(error) {})
		if r.Progress(); random.IntN(2) == 0 {
			cancel()
		}
		_ = d.Jobs().Wait(r.Fence()) // whatever happens, it must end
		r.Release()
	case 5:
		_ = d.Unload(h)
		d.SetBudget(random.Int64N(30_000))
	case 6:
		d.Collect()
		d.Jobs().SetStreamers(random.IntN(3))
	default:
		d.Info(h)
		d.State(h)
		d.List("", "")
		d.Metrics()
	}
}

func TestManyGoroutines(t *testing.T) {
	layers := makeLayers(t)
	for round := range uint64(8) {
		goroutines, allocations := runtime.NumGoroutine(), vmem.Live()
		f := newFixture(t, db.Options{NoMap: round%4 == 3, Jobs: jobs.Options{Workers: 1 + int(round%3)}}, layers[0].path)
		var stop atomic.Bool
		var calls atomic.Int64
		var meddlers sync.WaitGroup
		for i := range uint64(6) {
			meddlers.Go(func() {
				for random := rand.New(rand.NewPCG(round, i)); !stop.Load(); yield() {
					meddle(t, f.DB, random)
					calls.Add(1)
				}
			})
		}
		for random, frame := rand.New(rand.NewPCG(round, 99)), 0; frame < 50 || calls.Load() < 1000; frame++ {
			if frame%4 == 0 {
				f.must(layers[random.IntN(len(layers))].toggle(f.DB))
			}
			if h, err := f.Load(f.ctx, layerName(random.IntN(layerAssets))); err == nil {
				for _, part := range f.Parts(h) {
					require.Equal(t, part[:16], part[16:32], "as dbtest.Bytes makes it")
				}
				f.Release(h)
			}
			f.update()
			require.NoError(t, f.ctx.Err())
			runtime.Gosched()
		}
		if round%2 == 0 {
			require.NoError(t, f.Close(), "in the middle of it all")
		}
		stop.Store(true)
		if meddlers.Wait(); round%2 == 1 {
			f.drain()
			f.expectCurrent(t, layers)
			f.expectNothingLeft(t)
		}
		require.NoError(t, f.Close())

		assert.Equal(t, allocations, vmem.Live())
		if mappings, err := os.ReadFile("/proc/self/maps"); err == nil {
			assert.NotContains(t, string(mappings), filepath.Dir(layers[0].path))
		}
		f.await(func() bool { return runtime.NumGoroutine() <= goroutines })
	}
}

func TestAClosedDatabaseRefusesCalls(t *testing.T) {
	f := fixtureOf(t, note("a", "a"))
	f.SetStreaming(false)
	r := f.request(jobs.Normal, "a")
	require.NoError(t, f.Close())
	f.Update()
	_, findErr := f.Find("a")
	_, loadErr := f.Load(f.ctx, "a")
	_, spawnErr := f.Spawn("a")
	_, createErr := f.Create(note("b", ""))
	for _, err := range []error{findErr, loadErr, spawnErr, createErr, r.Err(), r.Fence().Err(), r.Wait(f.ctx), f.ReloadAll(), f.Verify()} {
		assert.ErrorIs(t, err, db.ErrClosed)
	}
	assert.False(t, f.Acquire(r.Handle()))
	r.Release()
}
