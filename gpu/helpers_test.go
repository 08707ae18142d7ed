package gpu_test

import (
	"bytes"
	"math/bits"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/jobs"
)

// A sample is an asset with its data.
type sample struct {
	gpu.Source
	parts [][]byte
}

func square(f asset.PixelFormat, side, mips int) gpu.TextureSpec {
	return gpu.TextureSpec{Format: f, Width: side, Height: side, Layers: 1, Mips: mips}
}

func lacksBC7(s gpu.TextureSpec) bool { return s.Format == asset.BC7 }

func texture(key byte, spec gpu.TextureSpec) sample {
	source, parts := gputest.Noise(spec, uint64(key))
	source.Key = gpu.Key{key}
	return sample{source, parts}
}

// mesh has a level for each count of vertices, and one morph.
func mesh(t require.TestingT, key byte, vertices ...int) sample {
	m := asset.MeshData{Submeshes: make([]asset.SubmeshData, 1), Morphs: make([]asset.MorphData, 1)}
	for _, n := range vertices {
		positions, deltas, indices := make([]float32, 3*n), make([]float32, 3*n), make([]uint32, 3*n)
		for i := range positions {
			positions[i], deltas[i], indices[i] = float32(i+int(key)), float32(-i), uint32(i*7%n)
		}
		m.Levels = append(m.Levels, asset.Geometry{
			Streams: []asset.Stream{{Width: 3, Values: positions}, {Width: 3, Morph: 1, Values: deltas}},
			Indices: [][]uint32{indices},
		})
	}
	d, err := m.Draft()
	require.NoError(t, err)
	return sample{gpu.Source{Name: "mesh", Key: gpu.Key{key}, Layout: gpu.Builtin()[d.Type](d.Record, d.Tables)}, d.Parts}
}

// A rig plays the part of a database: it supplies a copy of the data whenever asked,
// and spoils that copy as soon as it is unpinned.
type rig struct {
	*gpu.Queue
	t                require.TestingT
	device           *gputest.Device
	samples          map[*gpu.Upload]sample
	supplied, pinned int
}

func newRig(t require.TestingT, d *gputest.Device, workers *jobs.Scheduler) *rig {
	return &rig{Queue: gpu.NewQueue(d, workers), t: t, device: d, samples: map[*gpu.Upload]sample{}}
}

func plainRig(t *testing.T) *rig {
	r := newRig(t, new(gputest.Device), nil)
	t.Cleanup(r.close)
	return r
}

func newWorkers(t testing.TB) *jobs.Scheduler {
	s := jobs.New(jobs.Options{Workers: 2, NoPin: true})
	t.Cleanup(s.Close)
	return s
}

func (r *rig) close() {
	require.NoError(r.t, r.Close())
	require.Zero(r.t, r.device.Objects())
	require.Zero(r.t, r.pinned)
}

func (r *rig) add(s sample) *gpu.Upload {
	u, err := r.Add(s.Source)
	require.NoError(r.t, err)
	r.samples[u] = s
	return u
}

func (r *rig) replace(u *gpu.Upload, s sample) {
	require.NoError(r.t, u.Replace(s.Source))
	r.samples[u] = s
}

func (r *rig) supply(u *gpu.Upload, which ...asset.Part) {
	parts := make([][]byte, len(r.samples[u].parts))
	for _, p := range which {
		parts[p-1] = bytes.Clone(p.In(r.samples[u].parts))
	}
	r.supplied++
	r.pinned++
	u.Supply(parts, func() {
		r.pinned--
		for _, part := range parts {
			clear(part)
		}
	})
}

// frame runs an Update, checks its counts against the device's, and answers it.
func (r *rig) frame(budget int64) error {
	r.device.BatchBytes = 0
	if err := r.Update(gpu.Budget{Bytes: budget, Time: time.Hour}); err != nil {
		return err
	}
	s := r.Stats()
	require.Equal(r.t, [3]int64{r.device.Bytes, int64(r.device.Objects()), r.device.BatchBytes}, [3]int64{s.Bytes, int64(s.Objects), s.FrameBytes})
	for _, u := range r.Changed() {
		if u.State() == gpu.NeedsData {
			r.supply(u, slices.Collect(u.Missing())...)
		}
	}
	return nil
}

// settle runs frames until every upload is whole or has failed, and calls each after every one.
func (r *rig) settle(budget int64, each ...func()) {
	for limit := time.Now().Add(20 * time.Second); ; {
		require.NoError(r.t, r.frame(budget))
		for _, f := range each {
			f()
		}
		busy := r.pinned > 0
		for u := range r.samples {
			busy = busy || u.State() == gpu.Uploading
		}
		if !busy {
			return
		}
		require.True(r.t, time.Now().Before(limit), "the queue has stalled")
		r.WaitForWorkers()
	}
}

// holds checks that all that is usable of u has the data of s. Converted textures are left to gputest.
func (r *rig) holds(u *gpu.Upload, s sample) {
	if texture, ok := gpu.TextureOf(u); ok {
		full := s.Layout.Resources[0].Texture
		require.Equal(r.t, texture.Mip, r.device.Revealed(texture.Object))
		first := bits.Len(uint(full.Width)) - bits.Len(uint(texture.Spec.Width))
		for mip := texture.Mip; mip < texture.Spec.Mips && texture.Spec.Format == full.Format; mip++ {
			require.True(r.t, bytes.Equal(s.parts[first+mip], r.device.ReadTexture(texture.Object, texture.Spec, mip)), "mip %d", mip)
		}
	}
	for level := range u.Layout().Levels {
		if m, ok := gpu.MeshOf(u, level); ok {
			l := m.Record.Levels.In(m.Tables)[m.Level]
			for part, buffer := range map[asset.Part]gpu.Object{l.Vertices: m.Vertices, l.Indices: m.Indices, l.Deltas: m.Deltas} {
				require.True(r.t, bytes.Equal(part.In(s.parts), r.device.ReadBuffer(buffer)), "part %d", part)
			}
		}
	}
}

func levels(u *gpu.Upload) (usable []int) {
	for level := range u.Layout().Levels {
		if u.Has(level) {
			usable = append(usable, level)
		}
	}
	return usable
}
