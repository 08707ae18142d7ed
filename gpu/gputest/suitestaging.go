package gputest

import (
	"bytes"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
)

// staging calls the device itself, so that what is staged does not depend on how fast workers are.
func (r rig) staging() {
	stager, ok := r.device.(gpu.Stager)
	if !ok || len(stager.Staging()) == 0 {
		r.t.Skip("the device has no staging memory")
	}
	for f := asset.R8; f <= asset.BC7; f++ {
		for _, spec := range shapes {
			if spec.Format, spec.Mips = f, 1; r.device.Supports(spec) {
				r.stage(stager, spec)
			}
		}
	}
	r.stageEverywhere(stager)
}

// stageEverywhere fills each row of a texture from another place in the staging memory.
func (r rig) stageEverywhere(stager gpu.Stager) {
	t, d, memory := r.t, r.device, stager.Staging()
	spec := gpu.TextureSpec{Format: asset.RGBA8, Width: 1, Height: min(2048, len(memory)/4), Layers: 1, Mips: 1}
	_, parts := Noise(spec, 3)
	require.NoError(t, d.Begin())
	texture, err := d.CreateTexture(spec)
	require.NoError(t, err)
	for y := range spec.Height {
		from := len(memory) / 4 / spec.Height * 4 * y
		copy(memory[from:], parts[0][4*y:][:4])
		require.NoError(t, stager.CopyTexture(texture, gpu.Region{Y: y, Width: 1, Height: 1}, from, 4))
	}
	require.NoError(t, d.Reveal(texture, 0))
	require.NoError(t, d.End())
	require.Equal(t, parts[0], r.reader.ReadTexture(texture, spec, 0))
	r.destroy(texture)
}

func (r rig) destroy(objects ...gpu.Object) {
	require.NoError(r.t, r.device.Begin())
	for _, o := range objects {
		r.device.Destroy(o)
	}
	require.NoError(r.t, r.device.End())
}

// stage copies one stretch of staging memory to both a texture and a buffer.
func (r rig) stage(stager gpu.Stager, spec gpu.TextureSpec) {
	const from = 48
	t, d := r.t, r.device
	_, parts := Noise(spec, 2)
	data := parts[0]
	memory, layerSize := stager.Staging()[from:][:len(data)], len(data)/spec.Layers
	copy(memory, data)

	require.NoError(t, d.Begin())
	texture, err := d.CreateTexture(spec)
	require.NoError(t, err)
	for layer := range spec.Layers {
		region := gpu.Region{Layer: layer, Width: spec.Width, Height: spec.Height}
		require.NoError(t, stager.CopyTexture(texture, region, from+layer*layerSize, layerSize))
	}
	require.NoError(t, d.Reveal(texture, 0))
	buffer, err := d.CreateBuffer(gpu.BufferSpec{Size: 8 + int64(len(data))})
	require.NoError(t, err)
	require.NoError(t, stager.CopyBuffer(buffer, 8, from, len(data)))
	fence := stager.Fence()
	for limit := time.Now().Add(time.Minute); stager.Passed() < fence; {
		require.True(t, time.Now().Before(limit), "the fence is never passed")
		require.NoError(t, d.End())
		require.NoError(t, d.Begin())
	}
	require.NoError(t, d.End())

	clear(memory) // which is ours again
	require.True(t, bytes.Equal(data, r.reader.ReadTexture(texture, spec, 0)), "%+v differs", spec)
	require.True(t, bytes.Equal(data, r.reader.ReadBuffer(buffer)[8:]), "a buffer differs")
	r.destroy(texture, buffer)
}
