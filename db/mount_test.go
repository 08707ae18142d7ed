package db_test

import (
	"archive/zip"
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

// hello.pak has one Data asset, hello.txt.
//
//go:embed testdata/hello.pak
var embedded embed.FS

func pakOf(t *testing.T, fill func(*pak.Writer) error) string {
	path := filepath.Join(t.TempDir(), "made.pak")
	require.NoError(t, pak.Create(path, fill))
	return path
}

func TestWaysToMount(t *testing.T) {
	const name = "testdata/hello.pak"
	data, err := embedded.ReadFile(name)
	require.NoError(t, err)
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	require.NoError(t, w.AddFS(embedded))
	require.NoError(t, w.Close())
	zipped, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	require.NoError(t, err)

	for way, mount := range map[string]func(*db.DB) error{
		"path":   func(d *db.DB) error { return d.Mount(name) },
		"embed":  func(d *db.DB) error { return d.MountFS(embedded, name) },
		"folder": func(d *db.DB) error { return d.MountFS(os.DirFS("."), name) },
		"zip":    func(d *db.DB) error { return d.MountFS(zipped, name) },
		"reader": func(d *db.DB) error { return d.MountReader(name, bytes.NewReader(data), int64(len(data))) },
	} {
		t.Run(way, func(t *testing.T) {
			f := newFixture(t, db.Options{})
			f.must(mount(f.DB))
			assert.Equal(t, []string{name}, f.Mounts())
			assert.Equal(t, "Hello, world.", f.text(f.load("hello.txt")))
			f.must(f.Unmount(name))
			assert.ErrorContains(t, f.Unmount(name), "is not mounted")
			require.NoError(t, f.Close())
			assert.ErrorIs(t, mount(f.DB), db.ErrClosed)
		})
	}

	f := newFixture(t, db.Options{})
	assert.ErrorIs(t, f.Mount("testdata/none.pak"), fs.ErrNotExist)
	assert.ErrorContains(t, f.MountFS(embedded, "testdata"), "testdata")
	assert.ErrorContains(t, f.MountReader("half", bytes.NewReader(data), int64(len(data)/2)), "half: ")
	assert.Empty(t, f.Mounts())
}

func TestMountingAllocatesNothingForEachAsset(t *testing.T) {
	allocations := func(assets int) float64 {
		drafts, _ := bulk(assets, 1)
		path := dbtest.Pak(t, pak.Raw, drafts...) // first, so that it is removed after being closed
		f := newFixture(t, db.Options{})
		return testing.AllocsPerRun(20, func() { require.NoError(t, f.Mount(path)) })
	}
	assert.InDelta(t, allocations(1), allocations(2000), 3)
}

func TestAnOverlayReloadsJustWhatItChanges(t *testing.T) {
	f := fixtureOf(t, note("top", "top", "changed", "same"), note("changed", "old"), note("same", "same"), note("cached", "old cached"), note("unread", "old unread"))
	f.load("top")
	f.Release(f.load("cached"))
	changed, unread := f.find("changed"), f.find("unread")
	f.update()

	f.SetStreaming(false)
	mod := f.overlay(note("changed", "new"), note("same", "same"), note("cached", "new cached"), note("unread", "new unread"))
	assert.Equal(t, []string{"evicted cached"}, f.update())
	assert.Equal(t, "old", f.text(changed), "the old data serves until the new has arrived")
	f.SetStreaming(true)
	assert.Equal(t, []string{"reloaded changed"}, f.settle())
	assert.Equal(t, []any{changed, "new", uint32(1), mod}, []any{f.find("changed"), f.text(changed), f.Revision(changed), f.info(changed).Pak})
	assert.Zero(t, f.Revision(f.find("same")))
	f.load("unread")
	assert.Equal(t, "new unread", f.text(unread))
	f.update()

	borrowed := f.Part(changed, 1)
	f.must(f.Unmount(mod))
	f.load("changed")
	assert.Equal(t, []string{"new", "old"}, []string{string(borrowed), f.text(changed)}, "borrowed memory lasts until Update")
	assert.Equal(t, []string{"reloaded changed", "reloaded unread"}, f.settle())
	f.await(func() bool { return residentKiB(t, mod) < 0 })
}

func TestAnOverlayRefitsInstances(t *testing.T) {
	f := fixtureOf(t, dbtest.Mesh(t, "rock.glb", "a"), dbtest.Material("a"), dbtest.Material("b"), dbtest.Material("c"), levelOf(t, "rock.glb"))
	root, g := dbtest.Spawn(t, f.DB, "level.scene"), f.Scene()
	f.settle()
	var instance handle.Handle
	for instance = range g.Children(dbtest.Node(t, f.DB, root, "rock")) {
		assert.Equal(t, f.find("a"), g.Material(instance, 0))
	}

	larger := dbtest.Mesh(t, "rock.glb", "b", "c")
	record := asset.MeshType.Record(larger)
	record.Bounds.Max.X, record.Reach.Max.X = 5, 5
	mod := f.overlay(larger)
	assert.Equal(t, []string{"loaded b", "loaded c", "reloaded rock.glb"}, f.settle())
	assert.Equal(t, []handle.Handle{f.find("b"), f.find("c")}, []handle.Handle{g.Material(instance, 0), g.Material(instance, 1)})
	assert.InDelta(t, 5, g.Bounds(root).Max.X, 1e-3)

	f.must(f.Unmount(mod))
	f.settle()
	assert.Equal(t, f.find("a"), g.Material(instance, 0))
	assert.InDelta(t, 1, g.Bounds(root).Max.X, 1e-3)
}

func TestPatches(t *testing.T) {
	base := dbtest.Pak(t, pak.Raw, note("kept", "kept"), note("changed", "old"), note("removed", "removed"))
	r, err := pak.Open(base, pak.Options{})
	require.NoError(t, err)
	defer r.Close()
	patch := pakOf(t, func(w *pak.Writer) error {
		w.SetBase(pak.Base{Hash: r.Hash(), Name: "base.pak"}, []handle.ID{asset.Named("removed").ID})
		return w.Add(pak.Encode(note("changed", "new"), pak.Raw))
	})
	assert.ErrorContains(t, fixtureOf(t, note("kept", "another build")).Mount(patch), "needs the very build of base.pak")

	f := newFixture(t, db.Options{}, base)
	all := f.request(jobs.Normal, "removed", "changed", "kept")
	f.settle()
	f.must(f.Mount(patch))
	assert.Equal(t, []string{"failed removed", "reloaded changed"}, f.settle())
	assert.Equal(t, "removed", f.text(all.Handle()), "what is in use is never taken away")
	assert.ErrorIs(t, f.info(all.Handle()).Err, db.ErrNotFound)
	assert.Len(t, f.List("", ""), 2)
	assert.ErrorContains(t, f.Unmount(base), "is a patch")
	f.overlay(note("unrelated", ""))
	assert.Empty(t, f.settle())

	f.must(f.Unmount(patch))
	assert.Equal(t, []string{"reloaded changed"}, f.settle())
	assert.NoError(t, f.info(all.Handle()).Err)
	f.must(f.Unmount(base))
	all.Release()
	f.update()
	assert.False(t, f.Acquire(all.Handle()))
	assert.Zero(t, f.Metrics().States)
}

func TestAFailedReloadKeepsTheOldData(t *testing.T) {
	f := fixtureOf(t, note("a", "old"))
	h, mod := f.load("a"), dbtest.Pak(t, pak.Raw, note("a", "new"))
	f.update()
	damage(t, mod, "a")
	f.must(f.Mount(mod))
	assert.Equal(t, []string{"failed a"}, f.settle())
	assert.Equal(t, []any{db.Ready, "old"}, []any{f.State(h), f.text(h)})
	assert.ErrorIs(t, f.info(h).Err, pak.ErrCorrupt)
	f.overlay(note("unrelated", ""))
	assert.Empty(t, f.settle())

	f.overlay(note("a", "new"))
	assert.Equal(t, []string{"reloaded a"}, f.settle(), "another copy is tried")
	assert.Equal(t, "new", f.text(h))
}

func TestAnOverlayChangesATypeAndAName(t *testing.T) {
	f := fixtureOf(t, note("a", "old"), note("b", "b"))
	a, b := f.load("a"), f.load("b")
	f.overlay(dbtest.Material("a"), note("", "b").As(asset.Dep{ID: f.Identify(b).ID, Name: "moved/b"}))
	assert.NotNil(t, db.Get(f.DB, asset.MaterialType, f.load("a")))
	assert.Equal(t, "old", f.text(a))
	assert.ErrorContains(t, f.info(a).Err, "it was a Data, and is now a Material")
	assert.Equal(t, b, f.find("moved/b"))
	assert.Equal(t, "moved/b", f.info(b).Name)
}

func TestARequestFollowsAnOverlay(t *testing.T) {
	f := fixtureOf(t, note("level", "old", "dropped"), note("dropped", "d"))
	f.SetStreaming(false)
	r := f.request(jobs.Normal, "level")
	f.overlay(note("level", "new", "added"), note("added", "a"))
	assert.False(t, r.Fence().Done())
	f.must(r.Wait(f.ctx))
	assert.Equal(t, []db.State{db.Ready, db.Ready, db.NotLoaded}, f.states("level", "added", "dropped"))
	assert.Equal(t, "new", f.text(r.Handle()))
}

func TestARequestStopsWaitingForWhatOnlyOthersNeed(t *testing.T) {
	f := fixtureOf(t, note("level", "old", "dropped"), note("dropped", "d"))
	f.SetStreaming(false)
	f.request(jobs.Low, "dropped")
	r := f.request(jobs.Normal, "level")
	f.overlay(note("level", "new"))
	f.must(r.Wait(f.ctx))
	assert.Equal(t, []db.State{db.Ready, db.Loading}, f.states("level", "dropped"))
}

func TestWhatHasArrivedStaysReadyUnderAnOverlay(t *testing.T) {
	f := fixtureOf(t, note("a", "old"))
	r := f.request(jobs.Normal, "a")
	f.must(f.Jobs().Wait(r.Fence()))
	f.SetStreaming(false)
	f.overlay(note("a", "new"))
	f.must(r.Wait(f.ctx))
	assert.Equal(t, "old", f.text(r.Handle()))
}

func TestQueuedLoadsLeaveAnUnmountedPak(t *testing.T) {
	f := fixtureOf(t, note("a", "same"))
	k := f.mountDisk(note("a", "same"))
	f.SetStreaming(false)
	r := f.request(jobs.Normal, "a")
	f.must(f.Unmount("disk"))
	f.update()
	f.await(func() bool { return k.closed() > 0 })
	f.must(r.Wait(f.ctx))
	assert.Empty(t, k.begun())
	require.NoError(t, f.Close())
	assert.Equal(t, 1, k.closed())
}

func TestReloadAll(t *testing.T) {
	path := dbtest.Pak(t, pak.Raw, note("a", "old"), note("torn", "torn"), note("same", "same"))
	damage(t, path, "torn")
	f := newFixture(t, db.Options{NoMap: true}, path)
	r := f.request(jobs.Normal, "a", "torn", "same")
	f.settle()

	require.NoError(t, os.WriteFile(path, []byte("half a build"), 0o644))
	assert.ErrorContains(t, f.ReloadAll(), path)
	assert.Empty(t, f.settle())

	built, err := os.ReadFile(dbtest.Pak(t, pak.Raw, note("a", "new"), note("torn", "torn"), note("same", "same")))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, built, 0o644))
	f.must(f.ReloadAll())
	assert.Equal(t, []string{"loaded torn", "reloaded a", "reloaded same"}, f.settle())
	assert.Equal(t, "new", f.text(r.Handle()))
}

func TestAFailedReloadDoesNotLeaveAssetsHoldingEachOther(t *testing.T) {
	f := fixtureOf(t, note("hen", "old hen", "egg"), note("egg", "old egg"))
	hen := f.load("hen")
	reversed := dbtest.Pak(t, pak.Raw, note("hen", "new hen"), note("egg", "new egg", "hen"))
	damage(t, reversed, "hen")
	egg := f.load("egg")
	f.must(f.Mount(reversed))
	f.settle()
	assert.Equal(t, []string{"old hen", "new egg"}, []string{f.text(hen), f.text(egg)})
	assert.Zero(t, f.Dep(hen, 1))

	f.Release(hen)
	f.Release(egg)
	assert.Equal(t, []int{0, 0}, []int{f.info(hen).Refs, f.info(egg).Refs})
	f.must(f.Unmount(reversed))
	assert.Equal(t, egg, f.Dep(f.load("hen"), 1))
	f.Release(hen)
	f.expectNothingLeft(t)
}

func TestAPakCannotCloseACycleThroughAnAssetMadeAtRunTime(t *testing.T) {
	f := fixtureOf(t, note("stored", "old"))
	made, err := f.Create(note("made", "", "stored"))
	f.must(err)
	f.overlay(note("stored", "new", "made"))
	f.settle()
	assert.ErrorContains(t, f.info(f.Dep(made, 1)).Err, "no cycles")
	f.Release(made)
	f.expectNothingLeft(t)
}

func TestAChainIsTooDeepFromWhicheverEndItIsFound(t *testing.T) {
	path := dbtest.Pak(t, pak.Raw, note("a", ""), note("b", "", "a"), note("c", "", "b"), note("d", "", "c"))
	for _, first := range [][]string{nil, {"a", "b", "c"}} {
		f := newFixture(t, db.Options{Limits: asset.Limits{Depth: 2}}, path)
		f.states(first...)
		_, err := f.Find("d")
		assert.ErrorAs(t, err, new(*asset.LimitError))
		f.find("c")
	}
}
