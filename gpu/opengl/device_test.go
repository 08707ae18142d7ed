//go:build gl && cgo

package opengl_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unsafe"

	"github.com/go-gl/gl/v4.1-core/gl"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/gltest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/jobs"
)

func TestConformance(t *testing.T) {
	paths(t, func(t *testing.T, o opengl.Options) {
		gputest.Run(t, func(t *testing.T) (gpu.Device, gputest.Reader) { return gltest.Open(t, o), gltest.Reader{} })
	})
}

func TestPlainIsWhatMacOSHas(t *testing.T) {
	paths(t, func(t *testing.T, o opengl.Options) {
		d := gltest.Open(t, o)
		require.Len(t, d.Staging(), o.Staging)
		require.Equal(t, !o.Plain, d.Supports(gpu.TextureSpec{Format: asset.BC7}))
		require.True(t, d.Supports(gpu.TextureSpec{Format: asset.BC3, SRGB: true}))
		require.False(t, d.Supports(gpu.TextureSpec{Format: asset.R8, SRGB: true}))
	})
}

// TestOldDriver has Mesa itself drop to 4.1, without S3TC too, and the device must find that out.
func TestOldDriver(t *testing.T) {
	d := gltest.Open(t, opengl.Options{})
	if version := gl.GoStr(gl.GetString(gl.VERSION)); !strings.Contains(version, "Mesa") {
		testenv.Missing(t, "Mesa")
	}
	if os.Getenv("MESA_GL_VERSION_OVERRIDE") == "4.1" {
		require.EqualValues(t, 1, integer(gl.MINOR_VERSION))
		require.Empty(t, d.Staging())
		require.False(t, d.Supports(gpu.TextureSpec{Format: asset.BC7}))
		require.False(t, d.Supports(gpu.TextureSpec{Format: asset.BC1}))
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^Test(OldDriver|Conformance)$/^modern$/^(buffers|R8|BC1|BC5|BC7)$")
	child.Env = append(os.Environ(), "MESA_GL_VERSION_OVERRIDE=4.1", "MESA_EXTENSION_OVERRIDE=-GL_ARB_buffer_storage "+
		"-GL_ARB_texture_compression_bptc -GL_EXT_texture_compression_s3tc")
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func newQueue(t testing.TB, d gpu.Device) *gpu.Queue {
	workers := jobs.New(jobs.Options{Workers: 2, NoPin: true})
	q := gpu.NewQueue(d, workers)
	t.Cleanup(func() {
		require.NoError(t, q.Close())
		workers.Close()
	})
	return q
}

func TestWorkersStageMoreThanFits(t *testing.T) {
	q := newQueue(t, gltest.Open(t, opengl.Options{Staging: 200_000}))
	spec := gpu.TextureSpec{Format: asset.RGBA8, Width: 333, Height: 250, Layers: 3, Mips: 9}
	source, parts := gputest.Noise(spec, 1)
	for try := 0; q.Stats().Staged < 600_000; try++ {
		require.Less(t, try, 100, "workers stage next to nothing")
		u := start(t, q, source, parts)
		finish(t, q, u, 60_000)
		for mip, part := range parts {
			require.True(t, bytes.Equal(part, gltest.Reader{}.ReadTexture(u.Object(0), spec, mip)), "mip %d", mip)
		}
		u.Release()
	}
}

func bufferSource(size int64) gpu.Source {
	return gpu.Source{Layout: gpu.Layout{Levels: 1, Resources: []gpu.Resource{
		{Part: 1, Buffer: gpu.BufferSpec{Usage: gpu.IndexBuffer, Size: size}},
	}}}
}

// awkward sets all that could spoil an upload or be spoilt by one, and returns the value of each query.
func awkward(t *testing.T) map[uint32]int32 {
	want := map[uint32]int32{
		gl.UNPACK_ALIGNMENT: 8, gl.UNPACK_SWAP_BYTES: 1, gl.UNPACK_LSB_FIRST: 1, gl.UNPACK_ROW_LENGTH: 1000,
		gl.UNPACK_IMAGE_HEIGHT: 800, gl.UNPACK_SKIP_PIXELS: 8, gl.UNPACK_SKIP_ROWS: 16, gl.UNPACK_SKIP_IMAGES: 2,
	}
	if 10*integer(gl.MAJOR_VERSION)+integer(gl.MINOR_VERSION) >= 42 {
		want[gl.UNPACK_COMPRESSED_BLOCK_WIDTH], want[gl.UNPACK_COMPRESSED_BLOCK_HEIGHT] = 8, 8
		want[gl.UNPACK_COMPRESSED_BLOCK_DEPTH], want[gl.UNPACK_COMPRESSED_BLOCK_SIZE] = 1, 32
	}
	for name, value := range want {
		gl.PixelStorei(name, value)
	}
	var array uint32
	gl.GenVertexArrays(1, &array)
	gl.BindVertexArray(array)
	gl.ActiveTexture(gl.TEXTURE5)
	want[gl.VERTEX_ARRAY_BINDING], want[gl.ACTIVE_TEXTURE] = int32(array), gl.TEXTURE5
	for target, query := range map[uint32]uint32{
		gl.ARRAY_BUFFER: gl.ARRAY_BUFFER_BINDING, gl.ELEMENT_ARRAY_BUFFER: gl.ELEMENT_ARRAY_BUFFER_BINDING,
		gl.COPY_READ_BUFFER: gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER: gl.COPY_WRITE_BUFFER,
		gl.PIXEL_UNPACK_BUFFER: gl.PIXEL_UNPACK_BUFFER_BINDING,
	} {
		var name uint32
		gl.GenBuffers(1, &name)
		gl.BindBuffer(target, name)
		want[query] = int32(name)
		t.Cleanup(func() { gl.DeleteBuffers(1, &name) })
	}
	for target, query := range map[uint32]uint32{
		gl.TEXTURE_2D: gl.TEXTURE_BINDING_2D, gl.TEXTURE_2D_ARRAY: gl.TEXTURE_BINDING_2D_ARRAY,
		gl.TEXTURE_CUBE_MAP: gl.TEXTURE_BINDING_CUBE_MAP, gl.TEXTURE_CUBE_MAP_ARRAY: gl.TEXTURE_BINDING_CUBE_MAP_ARRAY,
	} {
		var name uint32
		gl.GenTextures(1, &name)
		gl.BindTexture(target, name)
		want[query] = int32(name)
		t.Cleanup(func() { gl.DeleteTextures(1, &name) })
	}
	return want
}

func TestStateIsLeftAsFound(t *testing.T) {
	paths(t, func(t *testing.T, o opengl.Options) {
		gltest.Context(t)
		want := awkward(t)
		unchanged := func() {
			for name, value := range want {
				require.Equal(t, value, integer(name), "state %#x", name)
			}
		}
		gl.Enable(0) // the engine's own mistake
		d, err := opengl.New(egl.ProcAddress, o)
		require.NoError(t, err)
		t.Cleanup(d.Close)
		unchanged()

		q := newQueue(t, d)
		data := bytes.Repeat([]byte("indices"), 9000)
		buffer := start(t, q, bufferSource(int64(len(data))), [][]byte{data})
		textures := map[*gpu.Upload][][]byte{}
		for _, f := range []asset.PixelFormat{asset.R8, asset.RGBA16, asset.BC1} {
			for _, layers := range []int{1, 2, 6, 12} {
				source, parts := gputest.Noise(gpu.TextureSpec{Format: f, Width: 67, Height: 67, Layers: layers, Cube: layers > 2, Mips: 3}, 1)
				textures[start(t, q, source, parts)] = parts
			}
		}
		for first := true; first || q.Stats().FrameBytes > 0; first = false {
			gl.LineWidth(-1) // and another in every frame
			require.NoError(t, q.Update(gpu.Budget{Bytes: 40_000}))
			unchanged()
		}
		require.Equal(t, []uint32{gl.INVALID_ENUM, gl.INVALID_VALUE}, []uint32{d.GetError(), d.GetError()})

		require.Equal(t, data, gltest.Reader{}.ReadBuffer(buffer.Object(0)))
		for u, parts := range textures {
			require.Equal(t, gpu.Whole, u.State(), u.Err())
			texture, _ := gpu.TextureOf(u)
			for mip, part := range parts {
				require.True(t, bytes.Equal(part, gltest.Reader{}.ReadTexture(texture.Object, texture.Spec, mip)), "mip %d of %+v", mip, texture.Spec)
			}
		}
	})
}

func TestWhatTheDriverRefusesFailsAlone(t *testing.T) {
	paths(t, func(t *testing.T, o opengl.Options) {
		d := gltest.Open(t, o)
		q := newQueue(t, d)
		spec := gpu.TextureSpec{Format: asset.R8, Width: 2 * int(integer(gl.MAX_TEXTURE_SIZE)), Height: 1, Layers: 1, Mips: 2}
		source, parts := gputest.Noise(spec, 1)
		wide, small := start(t, q, source, parts), start(t, q, bufferSource(4), [][]byte{{1, 2, 3, 4}})
		finish(t, q, wide, 0)
		require.ErrorContains(t, wide.Err(), "start from a coarser mip")
		require.Equal(t, gpu.Whole, small.State())
		wide.SetRange(gpu.Range{First: 1})
		wide.Supply(parts, nil)
		finish(t, q, wide, 0)
		require.Equal(t, gpu.Whole, wide.State())

		require.NoError(t, d.Begin())
		_, err := d.CreateBuffer(gpu.BufferSpec{Size: 1 << 47})
		require.ErrorIs(t, err, gpu.ErrOutOfMemory)
		require.NoError(t, d.End())
	})
}

func TestNewNeedsAContext(t *testing.T) {
	gltest.Context(t).Close()
	_, err := opengl.New(egl.ProcAddress, opengl.Options{})
	require.ErrorContains(t, err, "no OpenGL context")
}

func TestAFenceThatCannotBeMadeFailsNoUpload(t *testing.T) {
	gltest.Context(t)
	d, err := opengl.New(func(name string) unsafe.Pointer {
		if name == "glFenceSync" {
			name = "glGetError" // which returns zero, as glFenceSync does when it fails
		}
		return egl.ProcAddress(name)
	}, opengl.Options{})
	require.NoError(t, err)
	defer d.Close()
	require.NoError(t, d.Begin())
	fence := d.Fence()
	require.Equal(t, fence, d.Passed())
	require.NoError(t, d.End())
}
