package gputest

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/internal/pixels"
	"github.com/quarry/quarry/jobs"
)

// A Reader looks into a device, outside any batch, after waiting for the GPU if it must.
// It should ask the graphics API, and not the device's own books.
type Reader interface {
	// ReadBuffer returns all of a buffer.
	ReadBuffer(buffer gpu.Object) []byte
	// ReadTexture returns one mip, each layer in turn, in the texture's format without padding.
	ReadTexture(texture gpu.Object, spec gpu.TextureSpec, mip int) []byte
	// Revealed returns the finest mip that sampling a texture can reach.
	Revealed(texture gpu.Object) int
	// Objects returns how many buffers and textures exist.
	Objects() int
}

// Run tests a device: buffers, every pixel format in every shape, slices down to single
// rows, conversion of what it lacks, and staging if it has any. Each subtest calls open, on the
// goroutine that will use the device; open should close it with t.Cleanup.
func Run(t *testing.T, open func(t *testing.T) (gpu.Device, Reader)) {
	workers := jobs.New(jobs.Options{Workers: 2, NoPin: true})
	defer workers.Close()
	run := func(name string, test func(rig)) {
		t.Run(name, func(t *testing.T) {
			device, reader := open(t)
			before := reader.Objects()
			r := rig{t, device, reader, gpu.NewQueue(device, workers)}
			t.Cleanup(func() { require.NoError(t, r.queue.Close()) })
			test(r)
			require.NoError(t, r.queue.Update(gpu.Budget{}))
			require.Equal(t, before, reader.Objects(), "objects are left after all were released")
		})
	}
	run("required formats", rig.requiredFormats)
	run("buffers", rig.buffers)
	for f := asset.R8; f <= asset.BC7; f++ {
		run(f.String(), func(r rig) { r.format(f) })
	}
	run("coarse mips first", rig.coarseFirst)
	run("staging", rig.staging)
}

type rig struct {
	t      *testing.T
	device gpu.Device
	reader Reader
	queue  *gpu.Queue
}

// upload runs frames until an asset is whole, and calls each after every one.
func (r rig) upload(s gpu.Source, parts [][]byte, budget int64, each func(*gpu.Upload)) *gpu.Upload {
	u, err := r.queue.Add(s)
	require.NoError(r.t, err)
	u.Supply(parts, nil)
	for limit := time.Now().Add(time.Minute); u.State() != gpu.Whole; {
		require.NoError(r.t, r.queue.Update(gpu.Budget{Bytes: budget, Time: time.Hour}))
		require.NoError(r.t, u.Err())
		require.True(r.t, time.Now().Before(limit), "the upload has stalled")
		if each != nil {
			each(u)
		}
		runtime.Gosched()
	}
	return u
}

func (r rig) requiredFormats() {
	for _, spec := range []gpu.TextureSpec{{Format: asset.RGBA8}, {Format: asset.RGBA8, SRGB: true}, {Format: asset.RGBA16F}} {
		spec.Width, spec.Height, spec.Layers, spec.Mips = 3, 5, 1, 1
		require.True(r.t, r.device.Supports(spec), "%+v", spec)
	}
}

func (r rig) buffers() {
	random := rand.New(rand.NewPCG(1, 0))
	for usage := range gpu.StorageBuffer + 1 {
		for _, c := range []struct{ size, budget int64 }{{1, 0}, {6, 1}, {1002, 64}, {700_001, 300_000}} {
			data := noiseBytes(random, c.size)
			layout := gpu.Layout{Levels: 1, Resources: []gpu.Resource{{Part: 1, Buffer: gpu.BufferSpec{Usage: usage, Size: c.size}}}}
			u := r.upload(gpu.Source{Layout: layout}, [][]byte{data}, c.budget, nil)
			require.True(r.t, bytes.Equal(data, r.reader.ReadBuffer(u.Object(0))), "a buffer of %d bytes differs", c.size)
			u.Release()
		}
	}
}

var shapes = []gpu.TextureSpec{
	{Width: 1, Height: 1, Layers: 1, Mips: 1},
	{Width: 32, Height: 16, Layers: 1, Mips: 6},
	{Width: 37, Height: 19, Layers: 1, Mips: 6},
	{Width: 3, Height: 50, Layers: 1, Mips: 2},
	{Width: 13, Height: 10, Layers: 3, Mips: 4},
	{Width: 10, Height: 10, Layers: 6, Mips: 4, Cube: true},
	{Width: 6, Height: 6, Layers: 12, Mips: 2, Cube: true},
}

func (r rig) format(f asset.PixelFormat) {
	cases := []struct {
		srgb   bool
		budget int64
	}{{false, 1}, {false, 0}, {true, 1000}}
	for i, spec := range shapes {
		for _, c := range cases {
			spec.Format, spec.SRGB = f, c.srgb
			source, parts := Noise(spec, uint64(i))
			u := r.upload(source, parts, c.budget, nil)
			r.compare(u, spec, parts)
			u.Release()
		}
	}
}

// compare checks the mips that are usable against their source.
func (r rig) compare(u *gpu.Upload, spec gpu.TextureSpec, parts [][]byte) {
	texture, ok := gpu.TextureOf(u)
	require.True(r.t, ok)
	require.Equal(r.t, texture.Mip, r.reader.Revealed(texture.Object))
	require.Equal(r.t, r.device.Supports(spec), texture.Spec == spec, "only what is not supported is converted")
	for mip := texture.Mip; mip < spec.Mips; mip++ {
		got, what := r.reader.ReadTexture(texture.Object, texture.Spec, mip), fmt.Sprintf("mip %d of %+v", mip, spec)
		if texture.Spec == spec {
			require.True(r.t, bytes.Equal(parts[mip], got), "%s differs", what)
			continue
		}
		want, have := colors(spec, mip, parts[mip]), colors(texture.Spec, mip, got)
		for i := range want {
			// Half floats keep 11 bits, and stop at 65,504.
			if w := min(want[i], 65504); !(math.Abs(w-have[i]) <= math.Abs(w)/2000+1e-7) {
				r.t.Fatalf("%s, converted to %v: value %d is %g and not %g", what, texture.Spec.Format, i, have[i], w)
			}
		}
	}
}

// colors returns the linear RGBA that sampling a mip should give.
func colors(spec gpu.TextureSpec, mip int, data []byte) (values []float64) {
	width, height := spec.MipSize(mip)
	size, row := spec.Format.Size(width, height), make([]pixels.Color, width)
	for layer := range int64(spec.Layers) {
		image := pixels.Image{Format: spec.Format, Width: width, Height: height, Data: data[layer*size:][:size]}.RGBA()
		for y := range height {
			image.ReadRow(row, y)
			for i := range 4 * width {
				v := float64(row[i/4][i%4])
				switch {
				case !spec.SRGB || i%4 == 3:
				case v <= 0.04045:
					v /= 12.92
				default:
					v = math.Pow((v+0.055)/1.055, 2.4)
				}
				values = append(values, v)
			}
		}
	}
	return values
}

func (r rig) coarseFirst() {
	spec := gpu.TextureSpec{Format: asset.RGBA8, Width: 16, Height: 16, Layers: 1, Mips: 5}
	source, parts := Noise(spec, 1)
	var mips []int
	r.upload(source, parts, 1, func(u *gpu.Upload) {
		r.compare(u, spec, parts)
		texture, _ := gpu.TextureOf(u)
		mips = append(mips, texture.Mip)
	}).Release()
	require.Equal(r.t, []int{4, 3, 2, 1, 0}, slices.Compact(mips))
}
