//go:build gl && cgo

package opengl

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/gpu"
)

// Options configure a Device. The zero value is ready for use.
type Options struct {
	_ [0]func() // so that it can gain fields which cannot be compared

	// Staging is the bytes of staging memory, where the driver can map it for good.
	// The default is 32 MiB, which suits the default budget. Below zero there is none.
	Staging int
	// Plain keeps to OpenGL 4.1 and S3TC whatever the driver has, which is what macOS offers.
	Plain bool
}

// A Device is a [gpu.Device] and a [gpu.Stager]. It uploads into the context that was current
// when it was made. That context must be current in Close and GetError, and from Begin to End.
type Device struct {
	features
	subImage subImage
	textures map[gpu.Object]gpu.TextureSpec
	staging  staging
	saved    state
	pending  []uint32 // the engine's errors
	name     uint32   // where OpenGL writes a new name, since a local would escape to the heap
}

// New returns a device for the current context. ProcAddress finds OpenGL's functions, as
// glfw.GetProcAddress does; New initialises go-gl's v4.1-core package with it, for the whole program.
func New(procAddress func(name string) unsafe.Pointer, o Options) (*Device, error) {
	if err := gl.InitWithProcAddrFunc(procAddress); err != nil {
		return nil, fmt.Errorf("OpenGL 4.1 is needed, and the driver lacks %w", err)
	}
	if gl.GetString(gl.VERSION) == nil {
		return nil, errors.New("no OpenGL context is current on this thread")
	}
	d := &Device{subImage: loadSubImage(procAddress), textures: map[gpu.Object]gpu.TextureSpec{}}
	if err := d.setErrorsAside(); err != nil {
		return nil, err
	}
	if err := d.detect(o.Plain); err != nil {
		return nil, err
	}
	size := cmp.Or(o.Staging, 32<<20)
	if !d.bufferStorage || size < 0 {
		return d, nil
	}
	if err := d.Begin(); err != nil {
		return nil, err
	}
	d.staging.open(size)
	if err := d.End(); err != nil {
		return nil, err
	}
	return d, nil
}

// Close frees the staging memory. Close or abandon the queue first.
func (d *Device) Close() { d.staging.close() }

// Name returns the OpenGL name of a buffer or a texture.
func Name(o gpu.Object) uint32 { return uint32(o) }

// Target returns what to bind a texture to: TEXTURE_2D, TEXTURE_2D_ARRAY,
// TEXTURE_CUBE_MAP or TEXTURE_CUBE_MAP_ARRAY. For a buffer it is zero.
func Target(o gpu.Object) uint32 { return uint32(o >> 32) }

// Begin implements [gpu.Device]. It saves the state that a batch changes.
func (d *Device) Begin() error {
	if err := d.setErrorsAside(); err != nil {
		return err
	}
	d.saved.save(d.blockUnpacking)
	return nil
}

// End implements [gpu.Device]. It restores what Begin saved.
func (d *Device) End() error {
	d.saved.restore()
	return check("restoring the context's state")
}

// CreateBuffer implements [gpu.Device]. The buffer may be bound to any target.
func (d *Device) CreateBuffer(spec gpu.BufferSpec) (gpu.Object, error) {
	if spec.Size > math.MaxInt {
		return 0, fmt.Errorf("creating a buffer: %w", gpu.ErrOutOfMemory)
	}
	gl.GenBuffers(1, &d.name)
	buffer := gpu.Object(d.name)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, d.name)
	gl.BufferData(gl.COPY_WRITE_BUFFER, int(spec.Size), nil, gl.STATIC_DRAW)
	return d.created(buffer, "creating a buffer")
}

// WriteBuffer implements [gpu.Device].
func (d *Device) WriteBuffer(buffer gpu.Object, offset int64, data []byte) error {
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, Name(buffer))
	gl.BufferSubData(gl.COPY_WRITE_BUFFER, int(offset), len(data), unsafe.Pointer(&data[0]))
	return check("writing a buffer")
}

// Destroy implements [gpu.Device]. If the engine had left the object bound, that binding becomes zero.
func (d *Device) Destroy(o gpu.Object) {
	d.saved.forget(o)
	if d.name = Name(o); Target(o) == 0 {
		gl.DeleteBuffers(1, &d.name)
		return
	}
	gl.DeleteTextures(1, &d.name)
	delete(d.textures, o)
}

// created returns o, unless making it has failed.
func (d *Device) created(o gpu.Object, doing string) (gpu.Object, error) {
	if err := check(doing); err != nil {
		d.Destroy(o)
		return 0, err
	}
	return o, nil
}
