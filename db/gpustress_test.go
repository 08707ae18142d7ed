package db_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/pak"
)

// textureLayers are like makeLayers, but of textures, of which a few are identical and a few large.
// The first also has a material for each.
func textureLayers(t *testing.T) (layers []layer) {
	random, dir := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	for n := range 4 {
		l := layer{filepath.Join(dir, fmt.Sprint(n, ".pak")), map[string]*asset.Draft{}}
		for i := range layerAssets {
			if kind := random.IntN(6); n == 0 || i == 2 || random.IntN(2) == 0 {
				l.drafts[layerName(i)] = noise(layerName(i), []int{8, 32, 256}[kind%3], uint64(kind))
			}
		}
		l.drafts[layerName(2)] = noise(layerName(2), 32, uint64(10+n))
		drafts := slices.Collect(maps.Values(l.drafts))
		for i := 0; n == 0 && i < layerAssets; i++ {
			drafts = append(drafts, dbtest.Text(t, layerName(i)+".material", fmt.Sprintf("(material (texture base-color %q))", layerName(i)))...)
		}
		require.NoError(t, pak.WriteFile(l.path, pak.Codec(n%2), drafts...))
		layers = append(layers, l)
	}
	damage(t, layers[len(layers)-1].path, layerName(2))
	return layers
}

// expectUploaded checks that each texture in use without an error is the topmost layer's,
// and that the budget holds.
func (s *stage) expectUploaded(t require.TestingT, layers []layer, held []handle.Handle) {
	top := map[string]*asset.Draft{}
	for _, path := range s.Mounts() {
		maps.Copy(top, layers[slices.IndexFunc(layers, func(l layer) bool { return l.path == path })].drafts)
	}
	sound := !slices.ContainsFunc(held, func(h handle.Handle) bool { // what no pak has any more is not listed
		info, _ := s.Info(h)
		return info.Err != nil
	})
	for _, info := range s.List("", "Texture") {
		if sound = sound && info.Err == nil; info.Refs > 0 && info.Err == nil {
			texture, showing := s.gpu.Texture(info.Handle)
			require.Equal(t, db.ShowingAsset, showing, info.Name)
			want := top[info.Name].Parts
			require.Equal(t, want[len(want)-texture.Spec.Mips:], s.mips(texture), info.Name)
			if budget := s.Profile(); budget.GPUMemory == 0 {
				require.Equal(t, len(want)-budget.Quality.SkippedMips(), texture.Spec.Mips, info.Name)
			}
		}
	}
	if budget := int64(s.Profile().GPUMemory); budget != 0 && sound {
		require.LessOrEqual(t, s.gpu.Stats().Bytes, budget)
	}
}

func (s *stage) expectEmpty(t require.TestingT) {
	s.Collect()
	s.run()
	s.awaitBytes(0)
	require.Zero(t, s.card.objects())
	s.expectNothingLeft(t)
}

func TestAnyOrderOfCallsWithAGPU(t *testing.T) {
	layers := textureLayers(t)
	rapid.Check(t, func(rt *rapid.T) {
		d, err := db.Open(db.Options{NoMap: rapid.Bool().Draw(rt, "NoMap"), Jobs: jobs.Options{NoPin: true}})
		require.NoError(rt, err)
		defer d.Close()
		require.NoError(rt, d.Mount(layers[0].path))
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		s := &stage{fixture: &fixture{d, t, ctx}, card: openFake(t), budget: 100 << 10}
		s.attach()
		var held []handle.Handle
		name := func() string {
			return layerName(rapid.IntRange(0, layerAssets-1).Draw(rt, "asset")) + rapid.SampledFrom([]string{".material", ""}).Draw(rt, "through")
		}
		some := func() handle.Handle { h, _ := d.Find(name()); return h }
		device := func() *gputest.Device { return s.card.Reader.(*gputest.Device) }
		settle := func(*rapid.T) {
			d.SetStreaming(true)
			s.run()
			s.expectUploaded(rt, layers, held)
		}
		rt.Repeat(map[string]func(*rapid.T){
			"acquire": func(*rapid.T) { held = append(held, some()); d.Acquire(held[len(held)-1]) },
			"load":    func(*rapid.T) { h, _ := d.Load(ctx, name()); held = append(held, h) },
			"release": func(*rapid.T) { d.Release(some()) },
			"reload":  func(*rapid.T) { d.Reload(some()) },
			"unload":  func(*rapid.T) { _ = d.Unload(some()) },
			"keep":    func(*rapid.T) { s.gpu.KeepParts(some(), rapid.Bool().Draw(rt, "keep")) },
			"pause":   func(*rapid.T) { d.SetStreaming(false) },
			"toggle": func(*rapid.T) {
				require.NoError(rt, layers[rapid.IntRange(0, len(layers)-1).Draw(rt, "layer")].toggle(d))
			},
			"profile": func(*rapid.T) {
				d.SetProfile(profile.Budget{
					GPUMemory: rapid.SampledFrom([]profile.Bytes{0, 8000, 400_000}).Draw(rt, "memory"),
					Quality:   profile.Quality(rapid.IntRange(1, 3).Draw(rt, "quality")),
				})
			},
			"fill": func(*rapid.T) { device().Capacity = rapid.SampledFrom([]int64{0, 50_000}).Draw(rt, "capacity") },
			"lose": func(*rapid.T) {
				s.card.lose()
				if d.Update(); s.gpu.Err() != nil {
					require.ErrorIs(rt, s.gpu.Err(), gpu.ErrLost)
				}
				s.card = openFake(t)
				s.gpu.Recover(s.card)
			},
			"frames": func(*rapid.T) {
				for range rapid.IntRange(1, 4).Draw(rt, "frames") {
					s.hurriedFrame()
				}
			},
			"settle": settle,
			"":       func(*rapid.T) { require.NoError(rt, d.Check()) },
		})
		settle(rt)
		for _, h := range held {
			d.Release(h)
		}
		s.expectEmpty(rt)
	})
}

func TestManyGoroutinesWithAGPU(t *testing.T) {
	layers := textureLayers(t)
	s := &stage{fixture: newFixture(t, db.Options{}, layers[0].path), card: openFake(t), budget: 100 << 10}
	s.attach()
	var stop atomic.Bool
	var meddlers sync.WaitGroup
	defer meddlers.Wait()
	defer stop.Store(true)
	for i := range uint64(4) {
		meddlers.Go(func() {
			for random := rand.New(rand.NewPCG(5, i)); !stop.Load(); yield() {
				meddle(t, s.DB, random)
			}
		})
	}
	held := []handle.Handle{s.acquire(layerName(0)), s.acquire(layerName(1))}
	for random, frame := rand.New(rand.NewPCG(5, 99)), 0; frame < 300; frame++ {
		if frame%8 == 0 {
			s.must(layers[1+random.IntN(len(layers)-1)].toggle(s.DB))
			s.SetProfile(profile.Budget{GPUMemory: profile.Bytes(random.IntN(3) * 200_000)})
		}
		s.hurriedFrame()
		yield()
	}
	stop.Store(true)
	meddlers.Wait()
	s.run()
	s.expectUploaded(t, layers, held)
	for _, h := range held {
		s.Release(h)
	}
	s.expectEmpty(t)
}
