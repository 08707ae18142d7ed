package anim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph/anim"
	"github.com/quarry/quarry/serialize/pak"
	"github.com/quarry/quarry/simd"
)

// crowd spawns the first draft n times.
func crowd(t testing.TB, workers, n int, drafts []*asset.Draft) (*db.DB, []*anim.Player) {
	d := dbtest.Open(t, db.Options{Jobs: jobs.Options{Workers: workers}}, dbtest.Pak(t, pak.Raw, drafts...))
	load(t, d, drafts[0].Name)
	players := make([]*anim.Player, n)
	for i := range players {
		players[i] = must(d.Animator().Player(dbtest.Spawn(t, d, drafts[0].Name)))
	}
	return d, players
}

// Each cart's clip moves the root of its knight, whose own player is in another batch.
func TestNestedInstancesPoseTheSameOnAnyWorkers(t *testing.T) {
	cart := asset.NewScene()
	seat := cart.Add(asset.Node{Name: "seat", Key: key("seat"), Local: simd.Identity()})
	cart.Add(asset.Node{Parent: seat, Kind: asset.PrefabNode, Key: key("rider"), Local: simd.Identity(), Details: &asset.Details{Prefab: asset.Named("knight.scene")}})
	drafts := append(withClips("cart.scene", cart, clip("Roll", slide("rider", 0, 64), slide("hips", 9, 9))), smallKnight(t)...)

	var results [][]sight
	for _, workers := range []int{1, 4} {
		d, carts := crowd(t, workers, 150, drafts)
		for i, p := range carts {
			must(p.Play("Roll")).Seek(float32(i%32) / 64)
			knight := must(d.Animator().Player(dbtest.Node(t, d, p.Root(), "seat")))
			must(knight.Play("Idle")).Seek(float32(i) / 150)
			must(knight.CrossFade("Cheer", 1))
		}
		for range 16 {
			frame(d, 1.0/64)
		}
		for i, p := range carts {
			assert.EqualValues(t, 16+i%32, d.Scene().World(dbtest.Node(t, d, p.Root(), "hips")).Column(3).X)
		}
		results = append(results, look(d))
	}
	assert.Equal(t, results[0], results[1])
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	d, players := crowd(t, 2, 200, smallKnight(t))
	graph := must(d.ReadText("guard.animgraph", []byte(guardGraph), nil))
	for i, p := range players {
		must(p.Play("Idle"))
		switch i % 3 {
		case 1:
			must(p.CrossFade("Walking_A", 100))
		case 2:
			require.NoError(t, p.Run(graph))
		}
	}
	step := func() {
		_ = players[2].SetParameter("speed", 0.05)
		frame(d, 0.03)
	}
	for range 10 {
		step()
	}
	assert.Zero(t, testing.AllocsPerRun(100, step))
}

// skeleton returns the assets of a scene with 41 joints, which its clips all turn, at 30 keys a second.
func skeleton() []*asset.Draft {
	const joints, keys = 41, 33
	scene := asset.NewScene()
	for j := range joints {
		scene.Add(asset.Node{Parent: uint32(j * 3 / 4), Key: key(fmt.Sprint(j)), Local: simd.At(0, 0.1, 0)})
	}
	sway := func(name string, degrees float64) *asset.Draft {
		var channels []asset.ChannelData
		for j := range joints {
			node := fmt.Sprint(j)
			c := asset.ChannelData{Node: key(node), Target: asset.RotationTarget}
			for k := range keys {
				q := simd.Euler(degrees*float64(k), float64(j), 0)
				c.Times, c.Values = append(c.Times, float32(k)/30), append(c.Values, q.X, q.Y, q.Z, q.W)
			}
			channels = append(channels, c, slide(node, 0, 0), ramp(node, asset.ScaleTarget, 1, 1, 1, 1, 1, 1))
		}
		return clip(name, channels...)
	}
	return withClips("skeleton.scene", scene, sway("Idle", 1), sway("Walking_A", 2))
}

// BenchmarkFrame times 1,000 characters, each at its own time: the animator's share
// of a frame, and the whole Update with the graph's worlds and bounds.
func BenchmarkFrame(b *testing.B) {
	benchmarkFrame(b, "skeleton", skeleton())
	if corpus != "" {
		benchmarkFrame(b, "Knight", imported(b, corpus, corpusKnight))
	}
}

func benchmarkFrame(b *testing.B, name string, drafts []*asset.Draft) {
	const characters = 1000
	for _, c := range []struct {
		name           string
		workers, clips int
		speed          float32
	}{{"play", 1, 1, 1}, {"play-2-workers", 2, 1, 1}, {"blend", 1, 2, 1}, {"paused", 1, 1, 0}} {
		b.Run(name+"/"+c.name, func(b *testing.B) {
			d, players := crowd(b, c.workers, characters, drafts)
			for i, p := range players {
				for _, clip := range []string{"Walking_A", "Idle"}[:c.clips] {
					track := must(p.Blend(clip, 1/float32(c.clips)))
					track.Seek(float32(i) * 0.137)
					track.SetSpeed(c.speed)
				}
			}
			for range 10 {
				frame(d, 1.0/60)
			}
			b.ReportAllocs()
			posing, whole := time.Hour, time.Hour
			for b.Loop() {
				start := time.Now()
				d.Animator().Advance(1.0 / 60)
				d.Animator().Update()
				posing = min(posing, time.Since(start))
				d.Scene().Update()
				whole = min(whole, time.Since(start))
			}
			b.ReportMetric(float64(posing), "best-pose-ns")
			b.ReportMetric(float64(whole), "best-frame-ns")
		})
	}
}

func TestChangingClipsAllocatesNothing(t *testing.T) {
	d, players := crowd(t, 1, 16, smallKnight(t))
	clips, next := []string{"Idle", "Cheer", "Walking_A"}, 0
	for _, name := range clips { // a clip that nobody plays is let go of, and packed anew
		must(players[0].Blend(name, 0.3))
	}
	change := func() {
		next++
		for _, p := range players[1:] {
			must(p.CrossFade(clips[next%len(clips)], 0.05))
		}
		for range 3 {
			frame(d, 0.03)
		}
	}
	for range 2 * len(clips) {
		change()
	}
	assert.Zero(t, testing.AllocsPerRun(30, change))
}
