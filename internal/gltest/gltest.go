//go:build gl && cgo

package gltest

import (
	"testing"

	"github.com/go-gl/gl/v4.1-core/gl"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/internal/egl"
	"github.com/quarry/quarry/internal/testenv"
)

// Context makes a new context current, until it is closed or the test ends.
func Context(t testing.TB) *egl.Context {
	context, err := egl.Open()
	if err != nil {
		testenv.Missing(t, "an OpenGL driver ("+err.Error()+")")
	}
	t.Cleanup(context.Close)
	require.NoError(t, gl.InitWithProcAddrFunc(egl.ProcAddress))
	return context
}

// Open returns a device in a new context, and checks at the end that it has left nothing there.
func Open(t testing.TB, o opengl.Options) *opengl.Device {
	Context(t)
	d, err := opengl.New(egl.ProcAddress, o)
	require.NoError(t, err)
	t.Cleanup(func() {
		d.Close()
		require.Zero(t, d.GetError())
		require.Zero(t, Reader{}.Objects())
	})
	return d
}

// Reader is the gputest.Reader of the current context. It asks the driver.
type Reader struct{}

// Objects counts the buffers and textures.
func (Reader) Objects() (n int) {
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

// ReadBuffer returns all of a buffer.
func (Reader) ReadBuffer(buffer gpu.Object) []byte {
	var size int32
	gl.BindBuffer(gl.ARRAY_BUFFER, opengl.Name(buffer))
	gl.GetBufferParameteriv(gl.ARRAY_BUFFER, gl.BUFFER_SIZE, &size)
	data := make([]byte, size)
	gl.GetBufferSubData(gl.ARRAY_BUFFER, 0, len(data), gl.Ptr(data))
	return data
}

// Revealed returns a texture's base level. It leaves the texture bound, as an engine
// would, for the device to cope with.
func (Reader) Revealed(texture gpu.Object) int {
	var mip int32
	gl.BindTexture(opengl.Target(texture), opengl.Name(texture))
	gl.GetTexParameteriv(opengl.Target(texture), gl.TEXTURE_BASE_LEVEL, &mip)
	return int(mip)
}

// ReadTexture returns one mip, each layer in turn.
func (Reader) ReadTexture(texture gpu.Object, spec gpu.TextureSpec, mip int) []byte {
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
