//go:build linux

package soak_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/simd"
)

// An action is something that the owner does between two frames, so many times in a round.
type action struct {
	name  string
	times int
	do    func(*world)
}

var actions = []action{
	{"spawns", 16, (*world).spawn},
	{"destroys", 8, (*world).destroy},
	{"clips played", 4, (*world).animate},
	{"assets made", 4, (*world).create},
	{"looks at the GPU", 16, func(w *world) { w.versionsOnGPU(dbtest.Find(w.t, w.tool, textureName(w.random.IntN(textures)))) }},
	{"budgets set", 4, (*world).setBudgets},
	{"devices lost", 1, (*world).loseDevice},
	{"overlays shuffled", 6, (*world).shuffleOverlays},
	{"paks rebuilt", 1, (*world).rebuild},
	{"files saved", 4, func(w *world) { w.renew(w.random.IntN(scripts+pictures), w.nextVersion()) }},
	{"prefabs saved", 1, func(w *world) { w.renewShed(w.nextVersion()) }},
	{"files broken", 1, func(w *world) { w.write(pictureName(w.random.IntN(pictures)), "\x89PNG") }},
	{"folders made and removed", 1, (*world).churnFolder},
	{"drags", 6, (*world).drag},
	{"transactions", 3, (*world).transact},
	{"undos and redos", 3, (*world).travel},
	{"documents saved", 1, (*world).save},
}

// play does every action, in a random order, while other goroutines stream.
func (w *world) play() {
	ctx, stop := context.WithCancel(w.t.Context())
	var streamers sync.WaitGroup
	var reads [3]int
	for i := range reads {
		random := rand.New(rand.NewPCG(w.random.Uint64(), 0))
		streamers.Go(func() { reads[i] = w.stream(ctx, random) })
	}
	defer func() {
		stop()
		streamers.Wait()
		w.counts["reads by other goroutines"] += reads[0] + reads[1] + reads[2]
	}()
	var due []action
	for _, a := range actions {
		due = append(due, slices.Repeat([]action{a}, a.times)...)
	}
	w.random.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
	for _, a := range due {
		a.do(w)
		w.counts[a.name]++
		w.frame()
		time.Sleep(time.Millisecond) // as for the display
	}
}

// stream makes the calls that are safe at any time, and returns how many parts it has checked.
func (w *world) stream(ctx context.Context, random *rand.Rand) (reads int) {
	d := w.tool
	for ctx.Err() == nil {
		name := pick(random, stamped)
		short, cancel := context.WithTimeout(ctx, time.Duration(random.IntN(20))*time.Millisecond)
		r, err := d.Request(short, jobs.Low+jobs.Priority(random.IntN(4)), name)
		if err != nil {
			assert.Error(w.t, short.Err(), "requesting %s: %v", name, err)
			cancel()
			continue
		}
		h := r.Handle()
		d.Acquire(h)
		r.OnDone(func(error) {})
		if _, part, err := d.Peek(h, 1); err != nil {
			assert.ErrorContains(w.t, err, "damaged.pak")
		} else if part != nil {
			_, err = check(name, part)
			assert.NoError(w.t, err)
			reads++
		}
		if random.IntN(8) == 0 {
			d.Reload(h)
		}
		<-short.Done()
		cancel()
		r.Release()
		if d.Release(h); random.IntN(4) == 0 {
			_ = d.Unload(h) // another may have it
		}
	}
	return reads
}

func (w *world) spawn() {
	w.spawned = append(w.spawned, dbtest.Spawn(w.t, w.tool, pick(w.random, []string{street, street, robot, yard})))
}

func (w *world) destroy() {
	if len(w.spawned) > 0 {
		i := w.random.IntN(len(w.spawned))
		require.NoError(w.t, w.tool.Scene().Destroy(w.spawned[i]))
		w.spawned = slices.Delete(w.spawned, i, i+1)
	}
}

// animate leaves a robot playing, once it has seen it posed.
func (w *world) animate() {
	top := dbtest.Spawn(w.t, w.tool, robot)
	w.spawned = append(w.spawned, top)
	player, err := w.tool.Animator().Player(top)
	require.NoError(w.t, err)
	_, err = player.Play("Reach")
	require.NoError(w.t, err)
	w.until(func() string { return unless(player.Loaded(), "the clip has not come") })
	player.Tracks(nil)[0].Seek(0.5) // the instance may have been reloaded
	w.tool.Update()
	require.InDelta(w.t, reach/2, w.tool.Scene().World(dbtest.Node(w.t, w.tool, top, "tool")).Column(3).X, 1e-4)
}

func (w *world) create() {
	h, err := w.tool.Create(dbtest.Data("", blob("", w.nextVersion()), blobName(w.random.IntN(blobs))))
	require.NoError(w.t, err)
	w.frame()
	require.NoError(w.t, w.tool.Replace(h, dbtest.Data("", blob("", w.nextVersion()))))
	require.Equal(w.t, blob("", w.version), w.tool.Part(h, 1))
	w.tool.Release(h)
}

func (w *world) setBudgets() {
	w.tool.SetProfile(profile.Budget{
		CPUMemory: pick(w.random, []profile.Bytes{1, 50 << 10, 1 << 20}),
		GPUMemory: pick(w.random, []profile.Bytes{0, 20 << 10, 200 << 10}),
		Quality:   profile.Quality(w.random.IntN(4)),
	})
}

func (w *world) loseDevice() {
	w.device.Lose()
	w.gpu.Abandon()
	w.device = newDevice()
	w.gpu.Recover(w.device)
}

func (w *world) shuffleOverlays() {
	for _, l := range w.layers[1:] {
		if w.random.IntN(2) == 0 {
			w.toggle(l)
		}
	}
}

func (w *world) toggle(l *layer) {
	w.counts["mounts and unmounts"]++
	if i := slices.IndexFunc(w.mounted, func(m layer) bool { return m.path == l.path }); i >= 0 {
		require.NoError(w.t, w.tool.Unmount(l.path))
		w.mounted = slices.Delete(w.mounted, i, i+1)
	} else {
		require.NoError(w.t, w.tool.Mount(l.path))
		w.mounted = append(w.mounted, *l)
	}
}

func (w *world) rebuild() {
	l := pick(w.random, w.layers)
	l.build(w.t, w.nextVersion())
	require.NoError(w.t, w.tool.ReloadAll())
	for i := range w.mounted {
		if w.mounted[i].path == l.path {
			w.mounted[i] = *l
		}
	}
}

// churnFolder replaces a folder that nothing uses with one of another name.
func (w *world) churnFolder() {
	old, err := filepath.Glob(filepath.Join(w.root, "scratch*"))
	require.NoError(w.t, err)
	for _, folder := range old {
		require.NoError(w.t, os.RemoveAll(folder))
	}
	folder, err := os.MkdirTemp(w.root, "scratch")
	require.NoError(w.t, err)
	require.NoError(w.t, os.WriteFile(filepath.Join(folder, "note.txt"), []byte("note"), 0o666))
}

func (w *world) yard() (s editor.Scene, crate asset.Key) {
	s, err := w.editor.EditScene(yard)
	require.NoError(w.t, err)
	crate, found := s.Find("crate")
	require.True(w.t, found)
	return s, crate
}

func (w *world) drag() { w.moveCrate(simd.At(float32(w.random.IntN(8)), 0, -50)) }

func (w *world) moveCrate(to simd.Transform) {
	s, crate := w.yard()
	require.NoError(w.t, w.editor.Drag("drag", func(tx *editor.Tx) error {
		tx.SetLocal(s, crate, to)
		return nil
	}))
	w.expectYardsAsEdited()
}

func (w *world) transact() {
	s, crate := w.yard()
	material, err := w.editor.EditFile(oak)
	require.NoError(w.t, err)
	require.NoError(w.t, w.editor.Do("furnish", func(tx *editor.Tx) error {
		if first, ok := s.Find("crate/tag"); ok && s.Len() > 6 {
			tx.Delete(s, first)
		}
		tx.Add(s, crate, editor.Node{Name: "tag"})
		tx.Change(material, func(m *asset.Draft) { asset.MaterialType.Record(m).Roughness = w.random.Float32() })
		return nil
	}))
	w.expectYardsAsEdited()
}

func (w *world) travel() {
	_, err := pick(w.random, []func() (string, error){w.editor.Undo, w.editor.Undo, w.editor.Redo})()
	if !errors.Is(err, editor.ErrNothingToUndo) && !errors.Is(err, editor.ErrNothingToRedo) {
		require.NoError(w.t, err)
	}
	w.expectYardsAsEdited()
}

func (w *world) save() {
	_, err := w.editor.Save()
	require.NoError(w.t, err)
	require.Empty(w.t, w.editor.Divergent())
	w.expectYardsAsEdited()
}

func (w *world) expectYardsAsEdited() { require.Empty(w.t, w.yardsDiffer(w.tool)) }
