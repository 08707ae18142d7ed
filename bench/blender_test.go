package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/blendertest"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/serialize/pak"
)

// BenchmarkBlenderExport times File > Export, as a pak and as a .glb, in one Blender. Both carry
// normals and UVs; where the name says so, both also carry tangents, which Blender computes for them.
func BenchmarkBlenderExport(b *testing.B) {
	for _, c := range []struct {
		name, scene string
		tangents    bool
	}{
		{"million-triangles", "triangles(1_000_000)", false},
		{"million-triangles-tangents", "triangles(1_000_000)", true},
		{"10000-objects-100-meshes", "objects(10_000, 100)", false},
		{"10000-objects-10000-meshes", "objects(10_000, 10_000)", false},
	} {
		b.Run(c.name, func(b *testing.B) {
			blender, out := blendertest.Start(b), filepath.Join(b.TempDir(), "scene")
			blender.Do(b, "import numpy; numpy.bool = bool") // Debian 12's numpy lacks what its Blender's glTF code uses
			blender.Do(b, "from blender_scenes import *; "+c.scene)
			var ours, theirs float64
			for b.Loop() {
				ours += blendertest.Get[float64](b, blender,
					`seconds(bpy.ops.export_scene.quarry, filepath=args[0], all_tangents=args[1])`, out+".pak", c.tangents)
				theirs += blendertest.Get[float64](b, blender,
					`seconds(bpy.ops.export_scene.gltf, filepath=args[0], export_tangents=args[1])`, out+".glb", c.tangents)
			}
			r, err := pak.Open(out+".pak", pak.Options{})
			require.NoError(b, err)
			defer r.Close()
			require.NoError(b, r.Verify(asset.NewRegistry()))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours/float64(b.N), "pak-s")
			b.ReportMetric(theirs/float64(b.N), "gltf-s")
			b.ReportMetric(theirs/ours, "times-faster")
		})
	}
}

// BenchmarkBlenderLink times a change in a scene of 1,000 objects, from the start of Blender's
// save, or from the move, until a game that updates every millisecond shows it.
func BenchmarkBlenderLink(b *testing.B) {
	b.Setenv("QUARRY_HOME", b.TempDir())
	for _, side := range []int{256, 1024, 2048} {
		b.Run(fmt.Sprintf("paint-%d-and-save", side), func(b *testing.B) {
			l := newLinked(b, side)
			texture, red := dbtest.Find(b, l.db, "level.blend#texture/Paint"), byte(0)
			for b.Loop() {
				red++
				l.blender.Do(b, `picture.pixels.foreach_set(numpy.full(len(picture.pixels), args[0] / 255, "f")); picture.pack()`, red)
				l.time(`bpy.ops.wm.save_mainfile()`, func() bool { return l.db.Parts(texture)[0][0] == red })
				l.awaitCook() // an artist saves less often than that takes
			}
			l.report()
		})
	}
	b.Run("move", func(b *testing.B) {
		l := newLinked(b, 256)
		cube := dbtest.Node(b, l.db, l.db.Scene().Root(), "Cube500")
		for b.Loop() {
			was := l.db.Scene().Local(cube)
			l.time(`bpy.data.objects["Cube500"].location.z += 1; bpy.context.view_layer.update(); addon.live.link.tick()`,
				func() bool { return l.db.Scene().Local(cube) != was })
		}
		l.report()
	})
}

// linked is Blender, a hub and a game.
type linked struct {
	b       *testing.B
	blender *blendertest.Blender
	db      *db.DB
	cooked  chan editor.Event
	delays  []float64
}

func newLinked(b *testing.B, side int) *linked {
	root := b.TempDir()
	l := &linked{b: b, blender: blendertest.Start(b), db: dbtest.Open(b, db.Options{}), cooked: make(chan editor.Event, 16)}
	require.NoError(b, os.WriteFile(filepath.Join(root, "quarry.project"), nil, 0o666))
	l.blender.Do(b, `
		import numpy
		from blender_scenes import *
		objects(1000, 100)
		picture = texture(args[1])
		bpy.ops.wm.save_as_mainfile(filepath=args[0])`, filepath.Join(root, "level.blend"), side)
	hub, err := editor.Serve(root, editor.HubOptions{Report: func(e editor.Event) { l.cooked <- e }})
	require.NoError(b, err)
	b.Cleanup(func() { hub.Close() })
	hub.CookAll(b.Context())
	l.awaitCook()
	l.blender.Do(b, `bpy.context.window_manager.quarry_live = True; addon.live.link.flush()`)
	follower, err := editor.Follow(l.db, root, editor.FollowOptions{Blocking: true})
	require.NoError(b, err)
	b.Cleanup(func() { follower.Close() })
	dbtest.Spawn(b, l.db, "level.blend")
	l.db.Update()
	return l
}

// awaitCook waits until the hub has cooked the saved file, in a Blender of its own.
func (l *linked) awaitCook() {
	select {
	case e := <-l.cooked:
		require.NoError(l.b, e.Err)
	case <-time.After(time.Minute):
		l.b.Fatal("the hub has not cooked the file")
	}
}

func (l *linked) time(change string, shown func() bool) {
	start, delay := time.Now(), make(chan time.Duration, 1)
	go func() {
		for l.db.Update(); !shown() && time.Since(start) < time.Minute; l.db.Update() {
			time.Sleep(time.Millisecond)
		}
		delay <- time.Since(start)
	}()
	defer func() {
		l.delays = append(l.delays, 1000*(<-delay).Seconds())
		require.True(l.b, shown())
	}()
	l.blender.Do(l.b, change)
}

func (l *linked) report() {
	slices.Sort(l.delays)
	l.b.ReportMetric(0, "ns/op")
	l.b.ReportMetric(l.delays[len(l.delays)/2], "median-ms")
	l.b.ReportMetric(slices.Max(l.delays), "worst-ms")
}
