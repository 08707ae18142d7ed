package gpu_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
)

// TestSimulation does everything in any order. Whatever is usable must be right, nothing that could
// be drawn may vanish, no frame may overspend, and in the end the GPU has just what was asked for.
func TestSimulation(t *testing.T) {
	const longestRow = 4 * 30 * 4 // of the BC7 texture, converted
	workers := newWorkers(t)
	samples := []sample{
		texture(1, square(asset.RGBA8, 80, 7)),
		texture(2, gpu.TextureSpec{Format: asset.BC1, Width: 50, Height: 21, Layers: 3, Mips: 4}),
		texture(3, square(asset.BC7, 30, 5)),
		mesh(t, 4, 1500, 101, 7),
		mesh(t, 5, 33),
	}
	rapid.Check(t, func(t *rapid.T) {
		newDevice := func() *gputest.Device {
			return &gputest.Device{
				Memory:  make([]byte, rapid.SampledFrom([]int{0, 100, 3000, 40_000}).Draw(t, "staging")),
				Latency: rapid.IntRange(0, 3).Draw(t, "latency"),
				Lacks:   lacksBC7,
			}
		}
		r := newRig(t, newDevice(), workers)
		var uploads []*gpu.Upload
		drawable := map[*gpu.Upload]bool{}
		check := func() {
			for _, u := range uploads {
				shown := slices.IndexFunc(samples, func(s sample) bool { return s.Layout.Info == u.Layout().Info })
				r.holds(u, samples[shown])
				_, ok := u.Nearest(0)
				require.True(t, ok || !drawable[u], "an asset has vanished")
				drawable[u] = ok
			}
		}
		pick := func(t *rapid.T) *gpu.Upload {
			if len(uploads) == 0 {
				t.Skip()
			}
			return uploads[rapid.IntRange(0, len(uploads)-1).Draw(t, "upload")]
		}
		anySample := func(t *rapid.T) sample { return samples[rapid.IntRange(0, len(samples)-1).Draw(t, "sample")] }
		frames := func(t *rapid.T) {
			for range rapid.IntRange(1, 6).Draw(t, "frames") {
				budget := rapid.SampledFrom([]int64{1, 500, 3000, 20_000}).Draw(t, "budget")
				require.NoError(t, r.frame(budget))
				require.LessOrEqual(t, r.Stats().FrameBytes, max(budget, longestRow))
				if rapid.Bool().Draw(t, "wait") {
					r.WaitForWorkers()
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"":            func(*rapid.T) { check() },
			"frames":      frames,
			"more frames": frames,
			"add":         func(t *rapid.T) { uploads = append(uploads, r.add(anySample(t))) },
			"replace":     func(t *rapid.T) { r.replace(pick(t), anySample(t)) },
			"priority":    func(t *rapid.T) { pick(t).SetPriority(rapid.IntRange(-1, 1).Draw(t, "priority")) },
			"range": func(t *rapid.T) {
				pick(t).SetRange(gpu.Range{First: rapid.IntRange(0, 4).Draw(t, "first"), Count: rapid.IntRange(0, 3).Draw(t, "count")})
			},
			"release": func(t *rapid.T) {
				u := pick(t)
				u.Release()
				delete(r.samples, u)
				uploads = slices.DeleteFunc(uploads, func(v *gpu.Upload) bool { return v == u })
			},
			"capacity": func(t *rapid.T) { r.device.Capacity = rapid.SampledFrom([]int64{0, 5000, 50_000}).Draw(t, "capacity") },
			"lose": func(t *rapid.T) {
				if rapid.IntRange(0, 3).Draw(t, "luck") == 3 {
					r.device = newDevice()
					r.Recover(r.device)
					clear(drawable)
				}
			},
		})

		r.device.Capacity = 0
		for _, u := range uploads {
			u.Retry()
		}
		r.settle(0)
		check()
		var want int64
		for _, s := range samples {
			first, end := s.Layout.Levels, 0
			for _, u := range uploads {
				if asked := u.Range(); r.samples[u].Key == s.Key {
					require.Equal(t, gpu.Whole, u.State())
					from := min(asked.First, s.Layout.Levels-1)
					first, end = min(first, from), max(end, from+cmp.Or(asked.Count, 99))
				}
			}
			if end > 0 {
				want += r.Cost(&s.Layout, gpu.Range{First: first, Count: end - first})
			}
		}
		require.Equal(t, want, r.device.Bytes)
		r.close()
	})
}
