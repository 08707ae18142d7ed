package db_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

// ordinaryReaders is how many reads that are not critical can be under way.
const ordinaryReaders = 3

func TestPriorities(t *testing.T) {
	f := newFixture(t, db.Options{})
	drafts, busy := bulk(ordinaryReaders, 100)
	k := f.mountDisk(append(drafts, note("low", "1"), note("normal", "2"), note("later", "3"), note("high", "4", "needed"),
		note("needed", "5"), note("raised", "6", "below"), note("below", "7"), note("shared", "8"))...)
	k.hold()
	f.request(jobs.Low, busy...)
	f.await(func() bool { return len(k.begun()) == ordinaryReaders })

	f.request(jobs.Low, "low", "shared")
	raised := f.request(jobs.Low, "raised")
	f.request(jobs.Normal, "normal", "later")
	f.request(jobs.High, "high")
	raised.Raise(jobs.High)
	raised.Raise(jobs.Low) // which lowers nothing
	f.request(jobs.High, "shared")
	f.Raise(f.find("later"), jobs.High)
	assert.Equal(t, 8, f.Metrics().Queued)

	for begun := ordinaryReaders + 1; begun <= ordinaryReaders+8; begun++ { // one read ends, and so one begins
		k.with(func() { k.passes++ })
		f.await(func() bool { return len(k.begun()) == begun })
	}
	assert.Equal(t, []string{"high", "needed", "raised", "below", "shared", "later", "normal", "low"}, k.begun()[ordinaryReaders:])
}

func TestCriticalOvertakesStuckReads(t *testing.T) {
	f := fixtureOf(t, note("urgent", "now", "too"), note("too", "and this"))
	drafts, names := bulk(1000, 100)
	k := f.mountDisk(drafts...)
	k.hold()
	f.request(jobs.High, names...)
	f.must(f.request(jobs.Critical, "urgent").Wait(f.ctx))
	assert.EqualValues(t, 2, f.Metrics().Loads)
}

func TestSlowReadsDoNotHoldUpAFrame(t *testing.T) {
	f := newFixture(t, db.Options{Jobs: jobs.Options{Workers: 1}})
	drafts, names := bulk(20, 100)
	k := f.mountDisk(drafts...)
	k.hold()
	r := f.request(jobs.Critical, names...)
	f.await(func() bool { return len(k.begun()) > ordinaryReaders })

	var frame jobs.Fence
	f.Jobs().Submit(jobs.Job{Fence: &frame, Run: func(*jobs.Worker, int) {}})
	f.await(frame.Done) // without waiting on it, so it is the one worker that ran it
	assert.Empty(t, f.update())
	assert.False(t, r.Done())
}

func TestRequestsShareALoad(t *testing.T) {
	f := newFixture(t, db.Options{})
	k := f.mountDisk(note("a", "a", "c"), note("b", "b", "c"), note("c", "c"))
	k.hold()
	first, second := f.request(jobs.Normal, "a", "a"), f.request(jobs.Normal, "b", "a")
	first.Release()
	first.Release()
	k.letGo()
	f.must(second.Wait(f.ctx))
	assert.ElementsMatch(t, []string{"a", "b", "c"}, k.begun())
	assert.ErrorIs(t, first.Err(), context.Canceled)
	assert.Equal(t, "b", f.text(second.Handle()))
	assert.Equal(t, "a", f.text(second.Handles()[1]))
}

func TestCancellation(t *testing.T) {
	bored := errors.New("the player left")
	for name, begin := range map[string]func(*fixture) (cancel func()){
		"context": func(f *fixture) func() {
			ctx, cancel := context.WithCancelCause(f.ctx)
			r, err := f.Request(ctx, jobs.Normal, "level")
			f.must(err)
			return func() { cancel(bored); assert.Equal(f.t, bored, f.Jobs().Wait(r.Fence())) }
		},
		"request": func(f *fixture) func() { return f.request(jobs.Normal, "level").Release },
		"last release": func(f *fixture) func() {
			h := f.find("level")
			f.Acquire(h)
			f.Acquire(h)
			return func() { f.Release(h); assert.Equal(f.t, db.Loading, f.State(h)); f.Release(h) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, db.Options{})
			drafts, names := bulk(10, 1000)
			k := f.mountDisk(append(drafts, note("level", "level", names...))...)
			k.hold()
			cancel := begin(f)
			f.await(func() bool { return len(k.begun()) == ordinaryReaders })
			cancel()
			assert.Equal(t, 11, f.Metrics().States[db.NotLoaded])
			k.letGo()
			assert.Empty(t, f.settle())
			assert.Len(t, k.begun(), ordinaryReaders, "what was queued is never read")
			f.await(func() bool { return f.Allocated() == 0 })
			assert.Equal(t, "level", f.text(f.load("level")))
		})
	}
}

func TestContexts(t *testing.T) {
	f := newFixture(t, db.Options{})
	k := f.mountDisk(note("a", "a"))
	k.hold()
	brief, cancel := context.WithTimeout(f.ctx, time.Millisecond)
	defer cancel()
	_, err := f.Load(brief, "a")
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Zero(t, f.info(f.find("a")).Refs)

	ctx, cancel := context.WithCancel(f.ctx)
	r, err := f.Request(ctx, jobs.Normal, "a")
	f.must(err)
	assert.ErrorIs(t, r.Wait(brief), context.DeadlineExceeded)
	k.letGo()
	f.must(r.Wait(f.ctx))
	cancel()
	f.must(r.Wait(ctx))
	assert.Equal(t, 1, f.info(r.Handle()).Refs, "a context cancels only what has not arrived")
}

func TestFenceThenUpdateThenCallback(t *testing.T) {
	f := fixtureOf(t, note("a", "a", "b"), note("b", "b"))
	r, calls := f.request(jobs.Normal, "a"), 0
	callback := func(err error) {
		calls++
		assert.NoError(t, err)
		assert.Equal(t, []db.State{db.Ready, db.Ready}, f.states("a", "b"))
	}
	r.OnDone(callback)
	f.must(f.Jobs().Wait(r.Fence()))
	assert.Equal(t, []any{0, false, db.Loading}, []any{calls, r.Done(), f.State(r.Handle())})
	assert.Equal(t, []string{"loaded a", "loaded b"}, f.update())
	assert.Equal(t, []any{1, true}, []any{calls, r.Done()})

	r.OnDone(callback)
	assert.Equal(t, 1, calls, "a late callback waits for Update too")
	f.update()
	f.update()
	assert.Equal(t, 2, calls)
	assert.True(t, f.request(jobs.Normal, "a").Done())
	assert.True(t, f.request(jobs.Normal).Done())
}

func TestACallbackMayUseTheDatabase(t *testing.T) {
	f := fixtureOf(t, note("a", "a"), note("b", "b"))
	r, text := f.request(jobs.Normal, "a"), ""
	r.OnDone(func(error) {
		text = f.text(f.load("b"))
		r.Release()
		assert.NoError(t, f.Close())
	})
	f.must(f.Jobs().Wait(r.Fence()))
	f.Update()
	assert.Equal(t, "b", text)
}

func TestProgress(t *testing.T) {
	f := fixtureOf(t, note("level", "12345", "a", "b"))
	k := f.mountDisk(note("a", "123", "b"), note("b", "12"))
	k.hold()
	r := f.request(jobs.Normal, "level")
	f.await(func() bool { return r.Progress().Assets == 1 })
	assert.Equal(t, db.Progress{Assets: 1, TotalAssets: 3, Bytes: 5, TotalBytes: 10}, r.Progress())
	k.letGo()
	f.must(r.Wait(f.ctx))
	r.Release()
	assert.Equal(t, db.Progress{Assets: 3, TotalAssets: 3, Bytes: 10, TotalBytes: 10}, r.Progress())
}

func TestPreloadingAFolder(t *testing.T) {
	f := fixtureOf(t, note("ui/a", "a", "font"), note("ui/deep/b", "b"), note("font", "f"), note("uix", "x"))
	r, err := f.RequestFolder(f.ctx, jobs.Low, "UI/")
	f.must(err)
	f.must(r.Wait(f.ctx))
	r.Release()
	assert.Equal(t, []string{"loaded font", "loaded ui/a", "loaded ui/deep/b"}, f.update())
	_, err = f.RequestFolder(f.ctx, jobs.Low, "sounds")
	assert.ErrorIs(t, err, db.ErrNotFound)
	_, err = f.Request(f.ctx, jobs.Low, "uix", "missing")
	assert.ErrorIs(t, err, db.ErrNotFound)
	assert.Zero(t, f.info(f.find("uix")).Refs)
}

func TestPausing(t *testing.T) {
	f := fixtureOf(t, note("a", "a"), note("b", "b"), dbtest.Mesh(t, "rock.glb"), levelOf(t, "rock.glb"))
	f.SetStreaming(false)
	f.request(jobs.High, "a")
	f.load("b")
	dbtest.Spawn(t, f.DB, "level.scene")
	assert.Equal(t, 1, f.Scene().Len()-1, "the structure is in place")
	assert.Equal(t, []db.State{db.Loading, db.Loading}, f.states("a", "rock.glb"))
	assert.Equal(t, 2, f.Metrics().Queued)
	f.SetStreaming(true)
	f.settle()
	assert.Equal(t, []db.State{db.Ready, db.Ready}, f.states("a", "rock.glb"))
}

func TestAPauseDoesNotStopAWaitThatHasBegun(t *testing.T) {
	f := newFixture(t, db.Options{})
	drafts, names := bulk(20, 100)
	k := f.mountDisk(drafts...)
	k.hold()
	r := f.request(jobs.Normal, names...)
	time.AfterFunc(10*time.Millisecond, func() { f.SetStreaming(false); k.letGo() })
	f.must(r.Wait(f.ctx))
}

func TestTheReadRateIsCapped(t *testing.T) {
	eachStorage(t, func(t *testing.T, codec pak.Codec, o db.Options) {
		o.ReadRate = 8 // at a byte a second, the load would outlast any test
		draft := dbtest.Data("a", dbtest.Bytes(1, 100_000))
		f := newFixture(t, o, dbtest.Pak(t, codec, draft))
		r := f.request(jobs.Normal, "a")
		brief, cancel := context.WithTimeout(f.ctx, 30*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, r.Wait(brief), context.DeadlineExceeded)
		f.SetReadRate(8 << 20)
		f.must(r.Wait(f.ctx))
		assert.True(t, bytes.Equal(draft.Parts[0], f.Part(r.Handle(), 1)))
	})
}

func TestAFailureNamesItsChain(t *testing.T) {
	path := dbtest.Pak(t, pak.Raw, note("level", "l", "room", "fine"), note("room", "r", "torn"), note("torn", "torn"), note("fine", "f"))
	damage(t, path, "torn")
	f := newFixture(t, db.Options{NoMap: true}, path)
	r := f.request(jobs.Normal, "level")
	var told error
	r.OnDone(func(err error) { told = err })
	assert.Equal(t, []string{"failed torn", "loaded fine", "loaded level", "loaded room"}, f.settle())
	assert.ErrorAs(t, told, new(*db.ChainError))
	assert.ErrorIs(t, told, pak.ErrCorrupt)
	assert.ErrorContains(t, told, "level -> room -> torn: "+path)
	assert.Equal(t, []error{told, told}, []error{r.Err(), r.Fence().Err()})
	_, err := f.Load(f.ctx, "room")
	assert.ErrorContains(t, err, "room -> torn")
	assert.ErrorIs(t, f.Verify(), pak.ErrCorrupt)

	damage(t, path, "torn")
	f.Reload(f.find("torn"))
	assert.Equal(t, []string{"loaded torn"}, f.settle())
	assert.NoError(t, f.info(f.find("torn")).Err)
	assert.NoError(t, f.Verify())
}

// failures loads every asset, and returns those that failed. The rest must have their data.
func (f *fixture) failures(names []string, size int) (failed []string) {
	assert.Error(f.t, f.request(jobs.Normal, names...).Wait(f.ctx))
	for i, name := range names {
		if h := f.find(name); f.State(h) == db.Failed {
			assert.ErrorContains(f.t, f.info(h).Err, name)
			failed = append(failed, name)
		} else {
			assert.True(f.t, bytes.Equal(dbtest.Bytes(uint64(i), size), f.Part(h, 1)), name)
		}
	}
	return failed
}

func TestDamageFailsOnlyTheAssetsConcerned(t *testing.T) {
	const size = 300 << 10 // two blocks
	drafts, names := bulk(4, size)
	eachStorage(t, func(t *testing.T, codec pak.Codec, o db.Options) {
		path := dbtest.Pak(t, codec, drafts...)
		damage(t, path, names[1])
		assert.Equal(t, names[1:2], newFixture(t, o, path).failures(names, size))

		path = dbtest.Pak(t, codec, drafts...)
		f := newFixture(t, o, path)
		if err := os.Truncate(path, partsOf(t, path)[names[2]].Offset+100); err != nil {
			t.Skip("this OS keeps a mapped file whole:", err)
		}
		assert.Equal(t, names[2:], f.failures(names, size))
	})
}

func TestTruncationBetweenReadingAndDecoding(t *testing.T) {
	if onWasm {
		t.Skip("wasm has no mappings")
	}
	const size = 300 << 10
	drafts, names := bulk(3, size)
	for _, codec := range []pak.Codec{pak.Raw, pak.LZ4} {
		path := dbtest.Pak(t, codec, drafts...)
		f := newFixture(t, db.Options{Jobs: jobs.Options{Workers: 1}}, path)
		var busy atomic.Bool
		free := make(chan struct{})
		f.Jobs().Submit(jobs.Job{Run: func(*jobs.Worker, int) { busy.Store(true); <-free }})
		f.await(busy.Load)
		f.request(jobs.Normal, names...)
		f.await(func() bool { return f.Metrics().InFlight == len(names) })
		time.Sleep(10 * time.Millisecond) // if a read is still going, it meets the cut instead
		err := os.Truncate(path, partsOf(t, path)[names[1]].Offset+100)
		if close(free); err != nil {
			t.Skip("this OS keeps a mapped file whole:", err)
		}
		assert.Equal(t, names[1:], f.failures(names, size))
	}
}

func TestABadBlockWithAGoodChecksum(t *testing.T) {
	const size = 600 << 10
	drafts, names := bulk(3, size)
	path := pakOf(t, func(w *pak.Writer) error {
		for i, d := range drafts {
			e := pak.Encode(d, pak.LZ4)
			if i == 1 {
				e.Stored[0][8]++ // where the second block ends
				e.Parts[0].CRC = crc32.ChecksumIEEE(e.Stored[0])
			}
			require.NoError(t, w.Add(e))
		}
		return nil
	})
	f := newFixture(t, db.Options{}, path)
	assert.Equal(t, names[1:2], f.failures(names, size))
	assert.ErrorContains(t, f.info(f.find(names[1])).Err, "not valid LZ4")
}

func TestReadErrorsFailOnlyTheAssetsConcerned(t *testing.T) {
	f, scratched := newFixture(t, db.Options{}), errors.New("the disc is scratched")
	drafts, names := bulk(5, 1000)
	k := f.mountDisk(drafts...)
	k.before = func(name string) error {
		switch name {
		case names[1]:
			return scratched
		case names[3]:
			panic("the driver crashed")
		}
		return nil
	}
	assert.Equal(t, []string{names[1], names[3]}, f.failures(names, 1000))
	assert.ErrorIs(t, f.info(f.find(names[1])).Err, scratched)
}

func TestTheTraceHasLoadStages(t *testing.T) {
	trace := jobs.NewTrace()
	f := newFixture(t, db.Options{Jobs: jobs.Options{Trace: trace}}, dbtest.Pak(t, pak.LZ4, dbtest.Data("a.bin", make([]byte, 1000), "b"), note("b", "b")))
	f.load("a.bin")
	f.update()
	var file bytes.Buffer
	_, err := trace.WriteTo(&file)
	require.NoError(t, err)
	var parsed struct{ TraceEvents []struct{ Name string } }
	require.NoError(t, json.Unmarshal(file.Bytes(), &parsed))
	for _, stage := range []string{"read", "check", "decompress", "post-process", "publish and evict", "scene graph"} {
		assert.True(t, slices.Contains(parsed.TraceEvents, struct{ Name string }{stage}), stage)
	}
	assert.Contains(t, file.String(), "a.bin")
}
