//go:build gl && cgo

package opengl_test

import (
	"math"
	"testing"

	"github.com/go-gl/gl/v4.1-core/gl"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/internal/bcn"
	"github.com/quarry/quarry/internal/glprogram"
	"github.com/quarry/quarry/internal/gltest"
	"github.com/quarry/quarry/internal/pixels"
	"github.com/quarry/quarry/internal/raw"
)

const (
	coverScreen = `#version 410 core
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`
	fetchFinest = `#version 410 core
uniform sampler2D image;
out vec4 color;
void main() { color = texelFetch(image, ivec2(gl_FragCoord.xy), 0); }`
)

// useSampler sets the context up for sample.
func useSampler(t *testing.T) {
	glprogram.Use(coverScreen, fetchFinest)
	var array, frame, target uint32
	gl.GenVertexArrays(1, &array)
	gl.BindVertexArray(array)
	gl.GenRenderbuffers(1, &target)
	gl.BindRenderbuffer(gl.RENDERBUFFER, target)
	gl.RenderbufferStorage(gl.RENDERBUFFER, gl.RGBA32F, 256, 256)
	gl.GenFramebuffers(1, &frame)
	gl.BindFramebuffer(gl.FRAMEBUFFER, frame)
	gl.FramebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target)
	gl.Viewport(0, 0, 256, 256)
	require.Zero(t, gl.GetError())
}

// sample returns the finest mip as a shader sees it.
func sample(texture gpu.Texture) []pixels.Color {
	width, height := texture.Spec.MipSize(texture.Mip)
	colors := make([]pixels.Color, width*height)
	gl.BindTexture(gl.TEXTURE_2D, opengl.Name(texture.Object))
	gl.DrawArrays(gl.TRIANGLES, 0, 3)
	gl.ReadPixels(0, 0, int32(width), int32(height), gl.RGBA, gl.FLOAT, gl.Ptr(raw.Bytes(colors)))
	return colors
}

// worstError returns how far the driver's colours are from Quarry's own decoding, in steps of 8 bits:
// 1/255, or 1/127 with a sign. With sRGB they are compared encoded, and above 1 the error is relative.
func worstError(got []pixels.Color, spec gpu.TextureSpec, mip int, data []byte) (worst float64) {
	width, height := spec.MipSize(mip)
	image, want := pixels.Image{Format: spec.Format, Width: width, Height: height, Data: data}.RGBA(), make([]pixels.Color, width)
	steps := 255.0
	if spec.Format == asset.BC4Signed || spec.Format == asset.BC5Signed {
		steps = 127
	}
	for y := range height {
		image.ReadRow(want, y)
		for i := range 4 * width {
			g, w := float64(got[y*width+i/4][i%4]), float64(want[i/4][i%4])
			switch {
			case !spec.SRGB || i%4 == 3:
			case g <= 0.0031308:
				g *= 12.92
			default:
				g = 1.055*math.Pow(g, 1/2.4) - 0.055
			}
			worst = max(worst, steps*math.Abs(g-w)/max(1, math.Abs(w)))
		}
	}
	return worst
}

// The blocks are random, so they have every mode and partition, and the driver is an independent decoder.
func TestShadersSeeWhatQuarryDecodes(t *testing.T) {
	paths(t, func(t *testing.T, o opengl.Options) {
		q := newQueue(t, gltest.Open(t, o))
		useSampler(t)
		for f := asset.R8; f <= asset.BC7; f++ {
			for _, srgb := range []bool{false, true} {
				if srgb && f.Compressed() && bcn.Plain(f) != asset.RGBA8 {
					continue
				}
				spec := gpu.TextureSpec{Format: f, SRGB: srgb, Width: 255, Height: 130, Layers: 1, Mips: 2}
				source, parts := gputest.Noise(spec, uint64(f))
				u := start(t, q, source, parts)
				finish(t, q, u, 0)
				texture, _ := gpu.TextureOf(u)
				tolerance := 0.001
				if srgb {
					tolerance = 0.5 // drivers approximate the curve
				}
				if f >= asset.BC1 && f <= asset.BC5Signed && texture.Spec == spec {
					tolerance += 2 // these formats leave rounding open
				}
				worst := worstError(sample(texture), spec, 0, parts[0])
				t.Logf("%v, sRGB %v, as %v: %.3f", f, srgb, texture.Spec.Format, worst)
				assert.LessOrEqual(t, worst, tolerance, "%+v", spec)
				u.Release()
			}
		}
	})
}

func TestShadersSeeCoarseMipsFirst(t *testing.T) {
	paths(t, func(t *testing.T, o opengl.Options) {
		q := newQueue(t, gltest.Open(t, o))
		useSampler(t)
		spec := gpu.TextureSpec{Format: asset.RGBA8, Width: 37, Height: 20, Layers: 1, Mips: 4}
		source, parts := gputest.Noise(spec, 1)
		u, seen := start(t, q, source, parts), map[int]bool{}
		for u.State() == gpu.Uploading {
			require.NoError(t, q.Update(gpu.Budget{Bytes: 100}))
			if texture, ok := gpu.TextureOf(u); ok {
				seen[texture.Mip] = true
				require.Less(t, worstError(sample(texture), spec, texture.Mip, parts[texture.Mip]), 0.001)
			}
		}
		require.Len(t, seen, spec.Mips)
	})
}
