package bench_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/shapes"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

// BenchmarkHotReload times a save, from when its last byte is written until an Update has the
// new version Ready: in the same process, and in one that follows a hub. Each file is new to
// the cache, and the scene has 1,000 other materials. Updates come about every millisecond.
func BenchmarkHotReload(b *testing.B) {
	b.Setenv("QUARRY_HOME", b.TempDir())
	paintings := [][]byte{paintedPNG(0), paintedPNG(1), paintedPNG(2)}
	versions := map[string]func(i int) []byte{
		"hero.material": func(i int) []byte {
			return fmt.Appendf(nil, `(material (roughness %g) (texture base-color "hero.png"))`, 1/float32(i+1))
		},
		"hero.png": func(i int) []byte { return fmt.Append(slices.Clone(paintings[i%len(paintings)]), i) },
	}
	for _, way := range []string{"mounted", "linked"} {
		for _, file := range []string{"hero.material", "hero.png"} {
			b.Run(way+"/"+file, func(b *testing.B) {
				root := b.TempDir()
				save := func(name string, data []byte) {
					require.NoError(b, os.WriteFile(filepath.Join(root, name), data, 0o666))
				}
				scene := []byte(`(scene (transform (mesh "tri.obj#mesh/Sail" (material "hero.material")))`)
				for i := range 1000 {
					save(fmt.Sprint(i, ".material"), []byte("(material)"))
					scene = fmt.Appendf(scene, `(transform (mesh "tri.obj#mesh/Sail" (material "%d.material")))`, i)
				}
				save("level.scene", append(scene, ')'))
				save("tri.obj", []byte("v 0 0 0\nv 1 0 0\nv 0 1 0\no Sail\nf 1 2 3\n"))
				for name, version := range versions {
					save(name, version(0))
				}
				d := openLive(b, root, way == "linked")
				dbtest.Spawn(b, d, "level.scene")
				d.Settle()

				h := dbtest.Find(b, d, file)
				var times []float64
				for b.Loop() {
					save(file, versions[file](1+len(times)))
					for start, before := time.Now(), d.Revision(h); ; time.Sleep(500 * time.Microsecond) {
						if d.Update(); d.Revision(h) != before {
							times = append(times, time.Since(start).Seconds()*1000)
							break
						}
					}
					require.Equal(b, db.Ready, d.State(h))
				}
				slices.Sort(times)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(times[len(times)/2], "median-ms")
				b.ReportMetric(times[len(times)-1], "worst-ms")
			})
		}
	}
}

func openLive(b *testing.B, root string, linked bool) *db.DB {
	d, o := dbtest.Open(b, db.Options{}), cook.Options{Cache: b.TempDir()}
	if !linked {
		e, err := editor.Mount(d, root, editor.Options{Cook: o})
		require.NoError(b, err)
		b.Cleanup(func() { e.Close() })
		return d
	}
	hub, err := editor.Serve(root, editor.HubOptions{Cook: o})
	require.NoError(b, err)
	b.Cleanup(func() { hub.Close() })
	follower, err := editor.Follow(d, root, editor.FollowOptions{})
	require.NoError(b, err)
	b.Cleanup(func() { follower.Close() })
	return d
}

// paintedPNG returns an opaque 1024² image of gradients and grain, which takes about as much
// room as a photograph does: half of its pixels' size.
func paintedPNG(seed int) []byte {
	const side = 1024
	random, img := rand.New(rand.NewPCG(uint64(seed), 0)), image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range img.Pix {
		x, y, channel := float64(i/4%side), float64(i/4/side), float64(i%4)
		if img.Pix[i] = 255; channel < 3 {
			img.Pix[i] = byte(120 + 100*math.Sin(x/70+channel)*math.Cos(y/90) + 10*random.Float64())
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, img) // a Buffer takes everything
	return file.Bytes()
}

// BenchmarkEditHugeScene edits single nodes of a spawned scene of 1,000,000, with the journal on.
// History-B/op is the growth of the Go heap, for each step that can be undone.
func BenchmarkEditHugeScene(b *testing.B) {
	const nodes = 1_000_000
	b.Setenv("QUARRY_HOME", b.TempDir())
	root := b.TempDir()
	draft, err := shapes.New("bushy", nodes).Draft("world.scene")
	require.NoError(b, err)
	var scene, pack bytes.Buffer
	require.NoError(b, text.Write(&scene, draft, text.WriteOptions{Pack: &pack, PackName: "world.transforms"}))
	require.NoError(b, os.WriteFile(filepath.Join(root, "world.scene"), scene.Bytes(), 0o666))
	require.NoError(b, os.WriteFile(filepath.Join(root, "world.transforms"), pack.Bytes(), 0o666))

	d := dbtest.Open(b, db.Options{})
	e, err := editor.Mount(d, root, editor.Options{HistoryLimit: math.MaxInt64})
	require.NoError(b, err)
	defer e.Close()
	top, g := dbtest.Spawn(b, d, "world.scene"), d.Scene()
	world, err := e.EditScene("world.scene")
	require.NoError(b, err)
	require.Equal(b, nodes, world.Len())
	steps := 0
	edit := func(b *testing.B, change func(*editor.Tx, asset.Key)) handle.Handle {
		steps++
		key := shapes.Key(nodes - 1 - steps*7919%(nodes/2))
		require.NoError(b, e.Do("edit", func(tx *editor.Tx) error {
			change(tx, key)
			return nil
		}))
		d.Update()
		return g.Keyed(top, key)
	}
	move := func(b *testing.B) {
		local := simd.At(float32(steps), 0, 0)
		require.Equal(b, local, g.Local(edit(b, func(tx *editor.Tx, key asset.Key) { tx.SetLocal(world, key, local) })))
	}
	b.Run("first move", func(b *testing.B) {
		for b.Loop() {
			move(b)
			b.StopTimer()
			require.NoError(b, e.Revert())
			b.StartTimer()
		}
	})
	b.Run("move", func(b *testing.B) {
		move(b)
		before, counted := liveHeap(), e.History().Bytes
		for b.Loop() {
			move(b)
		}
		b.ReportMetric((liveHeap()-before)/float64(b.N), "history-B/op")
		b.ReportMetric(float64(e.History().Bytes-counted)/float64(b.N), "counted-B/op")
	})
	b.Run("rename", func(b *testing.B) {
		counted := e.History().Bytes
		for b.Loop() {
			require.Equal(b, "renamed", g.Name(edit(b, func(tx *editor.Tx, key asset.Key) {
				tx.Update(world, key, func(n *editor.Node) { n.Name = "renamed" })
			})))
		}
		b.ReportMetric(float64(e.History().Bytes-counted)/float64(b.N), "counted-B/op")
	})
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
