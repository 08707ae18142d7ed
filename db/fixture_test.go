package db_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// patience is how long a test waits before it calls something a hang.
const patience = time.Minute

// onWasm tells of a platform with one thread, and with no mappings or processes.
const onWasm = runtime.GOARCH == "wasm"

// yield lets other goroutines run. On wasm a file is read only while all of them wait for JavaScript.
func yield() {
	if onWasm {
		_, _ = os.Stat(".")
	}
	runtime.Gosched()
}

// A fixture is a database whose invariants are checked after each step, and at the end.
type fixture struct {
	*db.DB
	t   *testing.T
	ctx context.Context
}

func newFixture(t *testing.T, o db.Options, paks ...string) *fixture {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	f := &fixture{dbtest.Open(t, o, paks...), t, ctx}
	t.Cleanup(func() { cancel(); f.check() })
	return f
}

func fixtureOf(t *testing.T, drafts ...*asset.Draft) *fixture {
	return newFixture(t, db.Options{}, dbtest.Pak(t, pak.Raw, drafts...))
}

// eachStorage runs a test for each way in which bulk data can reach memory.
func eachStorage(t *testing.T, test func(*testing.T, pak.Codec, db.Options)) {
	t.Run("in place", func(t *testing.T) { test(t, pak.Raw, db.Options{}) })
	t.Run("read", func(t *testing.T) { test(t, pak.Raw, db.Options{NoMap: true}) })
	t.Run("mapped LZ4", func(t *testing.T) { test(t, pak.LZ4, db.Options{}) })
	t.Run("read LZ4", func(t *testing.T) { test(t, pak.LZ4, db.Options{NoMap: true}) })
}

func (f *fixture) check() {
	f.t.Helper()
	require.NoError(f.t, f.Check())
}

func (f *fixture) must(err error) {
	f.t.Helper()
	require.NoError(f.t, err)
	f.check()
}

func (f *fixture) find(name string) handle.Handle {
	f.t.Helper()
	return dbtest.Find(f.t, f.DB, name)
}

func (f *fixture) load(name string) handle.Handle {
	f.t.Helper()
	h, err := f.Load(f.ctx, name)
	f.must(err)
	return h
}

func (f *fixture) request(p jobs.Priority, names ...string) *db.Request {
	f.t.Helper()
	r, err := f.Request(f.ctx, p, names...)
	f.must(err)
	return r
}

// overlay mounts a new pak, and returns its path.
func (f *fixture) overlay(drafts ...*asset.Draft) string {
	f.t.Helper()
	path := dbtest.Pak(f.t, pak.Raw, drafts...)
	f.must(f.Mount(path))
	return path
}

// update returns the events of one Update, in words and sorted.
func (f *fixture) update() (events []string) {
	f.t.Helper()
	f.Update()
	f.check()
	for _, e := range f.Events() {
		if e.Asset == 0 {
			events = append(events, e.Kind.String())
		} else {
			events = append(events, fmt.Sprint(e.Kind, " ", f.Identify(e.Asset).Name))
		}
	}
	slices.Sort(events)
	return events
}

// settle lets every load finish, and then updates.
func (f *fixture) settle() []string {
	f.t.Helper()
	f.await(f.idle)
	return f.update()
}

// drain is settle without its check, and for loads that may have to wait for room.
func (f *fixture) drain() {
	f.t.Helper()
	f.await(func() bool {
		if f.Congested() { // only then, or an Update would hide a lost wake-up
			f.Update()
		}
		return f.idle()
	})
	f.Update()
}

func (f *fixture) idle() bool { m := f.Metrics(); return m.Queued+m.InFlight == 0 }

func (f *fixture) await(condition func() bool) {
	f.t.Helper()
	for start := time.Now(); !condition(); time.Sleep(200 * time.Microsecond) {
		require.Less(f.t, time.Since(start), patience, "what the test waits for has not happened")
	}
}

func (f *fixture) info(h handle.Handle) db.Info {
	f.t.Helper()
	info, ok := f.Info(h)
	require.True(f.t, ok)
	return info
}

func (f *fixture) states(names ...string) (states []db.State) {
	for _, name := range names {
		states = append(states, f.State(f.find(name)))
	}
	return states
}

func (f *fixture) text(h handle.Handle) string { return string(f.Part(h, 1)) }

// note returns a Data asset with some text in it.
func note(name, text string, deps ...string) *asset.Draft {
	return dbtest.Data(name, []byte(text), deps...)
}

// bulk returns n different Data assets of a size, and their names.
func bulk(n, size int) (drafts []*asset.Draft, names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("bulk/%04d", i))
		drafts = append(drafts, dbtest.Data(names[i], dbtest.Bytes(uint64(i), size)))
	}
	return drafts, names
}

// levelOf returns level.scene, whose one node, rock, has a mesh.
func levelOf(t *testing.T, mesh string) *asset.Draft {
	scene := asset.NewScene()
	scene.Add(asset.Node{Name: "rock", Local: simd.Identity(), Assets: []asset.Attachment{{Asset: asset.Named(mesh)}}})
	d, err := scene.Draft()
	require.NoError(t, err)
	return d.As(asset.Named("level.scene"))
}

func liesIn(part, whole []byte) bool {
	offset := uintptr(unsafe.Pointer(&part[0])) - uintptr(unsafe.Pointer(&whole[0]))
	return offset < uintptr(len(whole)) && int(offset)+len(part) <= len(whole)
}

// partsOf returns where each asset's first part lies in a pak.
func partsOf(t *testing.T, path string) map[string]pak.Part {
	r, err := pak.Open(path, pak.Options{})
	require.NoError(t, err)
	defer r.Close()
	parts := map[string]pak.Part{}
	for e := range r.Entries("") {
		if len(e.Parts()) > 0 {
			parts[e.Dep().Name] = e.Parts()[0]
		}
	}
	return parts
}

// damage flips a bit in the middle of an asset's first part. Doing it again mends it.
func damage(t *testing.T, path, name string) {
	p, b := partsOf(t, path)[name], make([]byte, 1)
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.ReadAt(b, p.Offset+p.Stored/2)
	require.NoError(t, err)
	_, err = file.WriteAt([]byte{b[0] ^ 1}, p.Offset+p.Stored/2)
	require.NoError(t, err)
}

// A disk is a mounted pak whose reads a test can watch, hold up and fail.
type disk struct {
	*bytes.Reader
	names map[int64]string // by the offset of their first part

	mu     sync.Mutex
	moved  sync.Cond
	log    []string
	passes int // reads that may go ahead; negative for all
	closes int
	before func(name string) error
}

func (f *fixture) mountDisk(drafts ...*asset.Draft) *disk {
	path := dbtest.Pak(f.t, pak.LZ4, drafts...)
	data, err := os.ReadFile(path)
	require.NoError(f.t, err)
	k := &disk{Reader: bytes.NewReader(data), names: map[int64]string{}, passes: -1}
	k.moved.L = &k.mu
	for name, p := range partsOf(f.t, path) {
		k.names[p.Offset] = name
	}
	f.must(f.MountSource("disk", k))
	return k
}

func (k *disk) ReadAt(p []byte, offset int64) (int, error) {
	if name, ok := k.names[offset]; ok {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.log = append(k.log, name)
		for k.passes == 0 {
			k.moved.Wait()
		}
		if k.passes--; k.before != nil {
			if err := k.before(name); err != nil {
				return 0, err
			}
		}
	}
	return k.Reader.ReadAt(p, offset)
}

func (k *disk) with(do func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	do()
	k.moved.Broadcast()
}

func (k *disk) hold()        { k.with(func() { k.passes = 0 }) }
func (k *disk) letGo()       { k.with(func() { k.passes = -1 }) }
func (k *disk) Close() error { k.with(func() { k.passes = -1; k.closes++ }); return nil }

// begun returns the assets whose reads have begun, in order.
func (k *disk) begun() (names []string) {
	k.with(func() { names = slices.Clone(k.log) })
	return names
}

func (k *disk) closed() (times int) {
	k.with(func() { times = k.closes })
	return times
}
