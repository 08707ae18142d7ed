//go:build linux

package soak_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
)

// patience is how long the test waits before it calls something a hang.
const patience = time.Minute

// A world is a tool that has paks, a source folder and a GPU, and a game that follows its hub.
type world struct {
	*project
	random  *rand.Rand
	version uint16 // the last that was given to anything
	counts  map[string]int
	cooking cook.Options

	tool    *db.DB
	editor  *editor.Editor
	gpu     *db.GPU
	device  *gputest.Device
	layers  []*layer
	mounted []layer // as they were when they were opened
	spawned []handle.Handle

	hub      *editor.Hub
	game     *db.DB
	follower *editor.Follower

	list    scenegraph.DrawList
	picture db.Picture
}

func newWorld(t *testing.T, seed uint64) *world {
	t.Setenv("QUARRY_HOME", t.TempDir())
	w := &world{project: newProject(t), random: rand.New(rand.NewPCG(seed, 0)), counts: map[string]int{}, device: newDevice()}
	w.cooking.Cache = t.TempDir() // without one, memory fills with old versions up to a limit
	var err error
	w.hub, err = editor.Serve(w.root, editor.HubOptions{Cook: w.cooking})
	require.NoError(t, err)
	w.tool, err = db.Open(db.Options{Budget: 200 << 10, Jobs: jobs.Options{NoPin: true, Workers: 3}})
	require.NoError(t, err)
	w.gpu, err = w.tool.AttachGPU(w.device, db.GPUOptions{Upload: gpu.Budget{Bytes: 48 << 10, Time: time.Hour}})
	require.NoError(t, err)
	folder := t.TempDir()
	for i, name := range []string{"base.pak", "mod.pak", "damaged.pak"} {
		w.layers = append(w.layers, &layer{path: filepath.Join(folder, name), base: i == 0, damaged: i == 2})
		w.layers[i].build(t, w.nextVersion())
	}
	w.toggle(w.layers[0])
	w.mountEditor()
	w.startGame()
	return w
}

func newDevice() *gputest.Device { return &gputest.Device{Memory: make([]byte, 256<<10), Latency: 1} }

func (w *world) nextVersion() uint16 {
	w.version++
	return w.version
}

func (w *world) mountEditor() {
	var err error
	w.editor, err = editor.Mount(w.tool, w.root, editor.Options{Cook: w.cooking, Link: true, HistoryLimit: 8 << 10})
	require.NoError(w.t, err)
}

func (w *world) startGame() {
	var err error
	w.game, err = db.Open(db.Options{Jobs: jobs.Options{NoPin: true, Workers: 1}})
	require.NoError(w.t, err)
	w.follower, err = editor.Follow(w.game, w.root, editor.FollowOptions{})
	require.NoError(w.t, err)
	dbtest.Spawn(w.t, w.game, yard)
}

func (w *world) stopGame() {
	require.NoError(w.t, w.follower.Close())
	require.NoError(w.t, w.game.Close())
}

func (w *world) close() {
	w.stopGame()
	require.NoError(w.t, w.editor.Close())
	require.NoError(w.t, w.tool.Close())
	require.NoError(w.t, w.hub.Close())
	require.Zero(w.t, w.device.Objects(), "objects on the device")
}

var viewpoint = db.Viewpoint{ViewProjection: (&asset.Camera{FieldOfView: 90, Near: 0.1, Far: 1000}).Matrix(1)}

// frame updates both databases, and checks whatever has arrived in them.
func (w *world) frame() {
	w.counts["frames"]++
	w.tool.Animator().Advance(1.0 / 60)
	for _, d := range [...]*db.DB{w.tool, w.game} {
		d.Update()
		for _, e := range d.Events() {
			if w.counts["events: "+e.Kind.String()]++; e.Kind == db.AssetLoaded || e.Kind == db.AssetReloaded {
				w.versionsInMemory(d, e.Asset)
			}
		}
	}
	w.tool.Scene().Cull(&w.list, viewpoint.ViewProjection.Frustum())
	w.gpu.See(&w.picture, &w.list, viewpoint)
	w.counts["draws"] += len(w.picture.Draws)
}

// versionsInMemory checks an asset's parts, and returns their version unless it has none.
func (w *world) versionsInMemory(d *db.DB, h handle.Handle) (versions []uint16) {
	if name := d.Identify(h).Name; slices.Contains(stamped, name) {
		for _, part := range d.Parts(h) {
			versions = append(versions, w.checked(name, part))
		}
	}
	return w.atMostOne(versions)
}

// versionsOnGPU is the same for the mips of a texture that may be sampled.
func (w *world) versionsOnGPU(h handle.Handle) (versions []uint16) {
	if t, showing := w.gpu.Texture(h); showing == db.ShowingAsset {
		for mip := t.Mip; mip < t.Spec.Mips; mip++ {
			w.counts["mips read back"]++
			versions = append(versions, w.checked(w.tool.Identify(h).Name, w.device.ReadTexture(t.Object, t.Spec, mip)))
		}
	}
	return w.atMostOne(versions)
}

func (w *world) checked(name string, part []byte) uint16 {
	version, err := check(name, part)
	require.NoError(w.t, err)
	return version
}

func (w *world) atMostOne(versions []uint16) []uint16 {
	versions = slices.Compact(versions)
	require.LessOrEqual(w.t, len(versions), 1, "one asset has parts of the versions %v", versions)
	return versions
}

// stamped has the names of the assets that check knows.
var stamped = slices.Concat(series(blobs, blobName), series(textures, textureName), series(scripts, scriptName), series(pictures, pictureName))

func series(n int, name func(int) string) (names []string) {
	for i := range n {
		names = append(names, name(i))
	}
	return names
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// until runs frames for as long as there is a complaint.
func (w *world) until(complaint func() string) {
	w.t.Helper()
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		w.frame()
		said := complaint()
		if said == "" {
			return
		}
		require.Less(w.t, time.Since(start), patience, "%s; the problems are %v and %v", said, w.editor.Problems(), w.follower.Problems())
	}
}
