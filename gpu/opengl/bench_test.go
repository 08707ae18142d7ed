//go:build gl && cgo

package opengl_test

import (
	"slices"
	"testing"
	"time"

	"github.com/go-gl/gl/v4.1-core/gl"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/gltest"
)

// BenchmarkUpload times the context's thread for a 16 MiB texture: one bare glTexImage2D, and all
// the Updates of a queue with and without staging. It reports medians, as multiples of the first.
func BenchmarkUpload(b *testing.B) {
	const side = 2048
	source, parts := gputest.Noise(gpu.TextureSpec{Format: asset.RGBA8, Width: side, Height: side, Layers: 1, Mips: 1}, 1)
	staging := gltest.Open(b, opengl.Options{})
	plain, err := opengl.New(egl.ProcAddress, opengl.Options{Staging: -1})
	require.NoError(b, err)
	queues, ratios := map[string]*gpu.Queue{"staged": newQueue(b, staging), "direct": newQueue(b, plain)}, map[string][]float64{}
	for b.Loop() {
		var name uint32
		begin := time.Now()
		gl.GenTextures(1, &name)
		gl.BindTexture(gl.TEXTURE_2D, name)
		gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(parts[0]))
		bare := time.Since(begin)
		gl.DeleteTextures(1, &name)
		for way, q := range queues {
			var spent time.Duration
			u := start(b, q, source, parts)
			for u.State() == gpu.Uploading {
				begin = time.Now()
				require.NoError(b, q.Update(gpu.Budget{}))
				spent += time.Since(begin)
				time.Sleep(4 * time.Millisecond)
			}
			ratios[way] = append(ratios[way], float64(spent)/float64(bare))
			u.Release()
			require.NoError(b, q.Update(gpu.Budget{}))
		}
	}
	for way, all := range ratios {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2], way+"/bare")
	}
}
