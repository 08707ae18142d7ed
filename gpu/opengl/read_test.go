//go:build gl && cgo

package opengl_test

import (
	"testing"
	"time"

	"github.com/go-gl/gl/v4.1-core/gl"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/testenv"
)

func openContext(t testing.TB) *egl.Context {
	context, err := egl.Open()
	if err != nil {
		testenv.Missing(t, "an OpenGL driver ("+err.Error()+")")
	}
	t.Cleanup(context.Close)
	require.NoError(t, gl.InitWithProcAddrFunc(egl.ProcAddress))
	return context
}

// open returns a device in a new context, and checks at the end that it has left nothing there.
func open(t testing.TB, o opengl.Options) *opengl.Device {
	openContext(t)
	d, err := opengl.New(egl.ProcAddress, o)
	require.NoError(t, err)
	t.Cleanup(func() {
		d.Close()
		require.Zero(t, d.GetError())
		require.Zero(t, reader{}.Objects())
	})
	return d
}

// paths runs a test with all that the driver has, and as on plain OpenGL 4.1.
func paths(t *testing.T, test func(*testing.T, opengl.Options)) {
	t.Run("modern", func(t *testing.T) { test(t, opengl.Options{Staging: 32 << 20}) })
	t.Run("plain", func(t *testing.T) { test(t, opengl.Options{Plain: true}) })
}

func start(t testing.TB, q *gpu.Queue, s gpu.Source, parts [][]byte) *gpu.Upload {
	u, err := q.Add(s)
	require.NoError(t, err)
	u.Supply(parts, nil)
	return u
}

// finish runs frames until u is whole or has failed, with a pause for workers after each.
func finish(t testing.TB, q *gpu.Queue, u *gpu.Upload, budget int64) {
	for u.State() == gpu.Uploading {
		require.NoError(t, q.Update(gpu.Budget{Bytes: budget, Time: time.Hour}))
		time.Sleep(200 * time.Microsecond)
	}
}

func integer(name uint32) (value int32) {
	gl.GetIntegerv(name, &value)
	return value
}

// reader asks the driver.
type reader struct{}

func (reader) Objects() (n int) {
	for name := range uint32(4096) {
		if gl.IsBuffer(name) {
			n++
		}
		if gl.IsTexture(name) {
			n++
		}
	}
	return n
}

func (reader) ReadBuffer(buffer gpu.Object) []byte {
	var size int32
	gl.BindBuffer(gl.ARRAY_BUFFER, opengl.Name(buffer))
	gl.GetBufferParameteriv(gl.ARRAY_BUFFER, gl.BUFFER_SIZE, &size)
	data := make([]byte, size)
	gl.GetBufferSubData(gl.ARRAY_BUFFER, 0, len(data), gl.Ptr(data))
	return data
}

// Revealed leaves the texture bound, as an engine would, for the device to cope with.
func (reader) Revealed(texture gpu.Object) int {
	var mip int32
	gl.BindTexture(opengl.Target(texture), opengl.Name(texture))
	gl.GetTexParameteriv(opengl.Target(texture), gl.TEXTURE_BASE_LEVEL, &mip)
	return int(mip)
}

func (reader) ReadTexture(texture gpu.Object, spec gpu.TextureSpec, mip int) []byte {
	plain := map[asset.PixelFormat][2]uint32{
		asset.R8: {gl.RED, gl.UNSIGNED_BYTE}, asset.RG8: {gl.RG, gl.UNSIGNED_BYTE},
		asset.RGBA8: {gl.RGBA, gl.UNSIGNED_BYTE}, asset.RGBA16: {gl.RGBA, gl.UNSIGNED_SHORT},
		asset.RGBA16F: {gl.RGBA, gl.HALF_FLOAT}, asset.RGBA32F: {gl.RGBA, gl.FLOAT},
	}[spec.Format]
	size, target := int(spec.Format.Size(spec.MipSize(mip))), opengl.Target(texture)
	data, images := make([]byte, size*spec.Layers), 1
	gl.BindTexture(target, opengl.Name(texture))
	gl.PixelStorei(gl.PACK_ALIGNMENT, 1)
	if target == gl.TEXTURE_CUBE_MAP {
		target, images = gl.TEXTURE_CUBE_MAP_POSITIVE_X, 6
	}
	for i := range images {
		if dst := gl.Ptr(data[i*size:]); spec.Format.Compressed() {
			gl.GetCompressedTexImage(target+uint32(i), int32(mip), dst)
		} else {
			gl.GetTexImage(target+uint32(i), int32(mip), plain[0], plain[1], dst)
		}
	}
	return data
}
