package gputest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
)

func TestReferenceDevice(t *testing.T) {
	poor := func(s gpu.TextureSpec) bool { return s.Format != asset.RGBA8 && (s.Format != asset.RGBA16F || s.SRGB) }
	for name, device := range map[string]func() *gputest.Device{
		"plain":        func() *gputest.Device { return new(gputest.Device) },
		"staging":      func() *gputest.Device { return &gputest.Device{Memory: make([]byte, 1<<20), Latency: 2} },
		"poor":         func() *gputest.Device { return &gputest.Device{Lacks: poor} },
		"poor staging": func() *gputest.Device { return &gputest.Device{Lacks: poor, Memory: make([]byte, 1<<14), Latency: 1} },
	} {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(*testing.T) (gpu.Device, gputest.Reader) {
				d := device()
				return d, d
			})
		})
	}
}

func TestBrokenContractsPanic(t *testing.T) {
	d := new(gputest.Device)
	require.Panics(t, func() { _, _ = d.CreateBuffer(gpu.BufferSpec{Size: 8}) }, "outside a batch")
	require.NoError(t, d.Begin())
	buffer, err := d.CreateBuffer(gpu.BufferSpec{Size: 8})
	require.NoError(t, err)
	texture, err := d.CreateTexture(gpu.TextureSpec{Format: asset.BC1, Width: 4, Height: 8, Layers: 1, Mips: 1})
	require.NoError(t, err)
	require.Panics(t, func() { _ = d.WriteBuffer(buffer, 2, make([]byte, 4)) }, "not aligned")
	require.Panics(t, func() { _ = d.WriteBuffer(buffer, 8, make([]byte, 4)) }, "past the end")
	require.Panics(t, func() { _ = d.WriteTexture(texture, gpu.Region{Y: 2, Width: 4, Height: 4}, make([]byte, 8)) }, "split blocks")
	d.Destroy(buffer)
	require.Panics(t, func() { d.Destroy(buffer) }, "destroyed twice")
}
