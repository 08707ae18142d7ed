// Package gputest has the tests that every [gpu.Device] must pass, and a device in memory
// for testing whatever uses one.
package gputest

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/quarry/quarry/gpu"
)

// A Device is the reference [gpu.Device] and [gpu.Stager]. It keeps its objects in memory, and
// panics at any call that breaks their contracts. The zero value supports every format and has
// no staging. Its fields may be changed between frames. It is for one goroutine at a time.
type Device struct {
	// Lacks, if set, picks the textures that are not supported.
	Lacks func(gpu.TextureSpec) bool
	// Capacity, if above zero, is the bytes beyond which creating an object is gpu.ErrOutOfMemory.
	Capacity int64
	// Fault, if set, is asked before each call that can fail, by the method's name.
	// The call fails with the error that it returns, and gpu.ErrLost loses the device.
	Fault func(method string) error

	// Memory is the staging memory. A copy from it is made as late as a GPU might make it:
	// Latency batches after its own, or when the object is read back.
	Memory  []byte
	Latency int

	Batches    int   // counts the calls of Begin
	BatchBytes int64 // counts what has been written since the last
	Bytes      int64 // is the size of the live objects

	objects    map[gpu.Object]*object
	last       gpu.Object
	copies     []lateCopy
	fence      uint64
	open, lost bool
}

type object struct {
	texture  gpu.TextureSpec // zero for a buffer
	mips     [][]byte        // a buffer has one
	revealed int
	bytes    int64
}

// undefined fills what has not been written.
const undefined = 0xCD

// Lose loses the device for good, with all its objects.
func (d *Device) Lose() { d.lost, d.objects, d.copies, d.Bytes = true, nil, nil, 0 }

// Supports implements [gpu.Device].
func (d *Device) Supports(spec gpu.TextureSpec) bool { return d.Lacks == nil || !d.Lacks(spec) }

// Begin implements [gpu.Device].
func (d *Device) Begin() error {
	insist(!d.open, "Begin within a batch")
	if err := d.fault("Begin"); err != nil {
		return err
	}
	d.open, d.BatchBytes = true, 0
	d.Batches++
	d.finishCopies()
	return nil
}

// End implements [gpu.Device].
func (d *Device) End() error {
	insist(d.open, "End outside a batch")
	d.open = false
	return d.fault("End")
}

// CreateBuffer implements [gpu.Device].
func (d *Device) CreateBuffer(spec gpu.BufferSpec) (gpu.Object, error) {
	insist(spec.Size > 0, "an empty buffer")
	if err := d.admit("CreateBuffer", spec.Size); err != nil {
		return 0, err
	}
	return d.add(&object{mips: [][]byte{fresh(spec.Size)}, bytes: spec.Size}), nil
}

// CreateTexture implements [gpu.Device].
func (d *Device) CreateTexture(spec gpu.TextureSpec) (gpu.Object, error) {
	insist(d.Supports(spec), "a texture that is not supported")
	if err := d.admit("CreateTexture", spec.Bytes()); err != nil {
		return 0, err
	}
	o := &object{texture: spec, revealed: spec.Mips, bytes: spec.Bytes()}
	for mip := range spec.Mips {
		o.mips = append(o.mips, fresh(spec.Format.Size(spec.MipSize(mip))*int64(spec.Layers)))
	}
	return d.add(o), nil
}

// WriteBuffer implements [gpu.Device].
func (d *Device) WriteBuffer(buffer gpu.Object, offset int64, data []byte) error {
	err := d.call("WriteBuffer")
	if err == nil {
		copy(d.inBuffer(buffer, offset, len(data)), data)
	}
	return err
}

// WriteTexture implements [gpu.Device].
func (d *Device) WriteTexture(texture gpu.Object, r gpu.Region, data []byte) error {
	err := d.call("WriteTexture")
	if err == nil {
		copy(d.inTexture(texture, r, len(data)), data)
	}
	return err
}

// Reveal implements [gpu.Device].
func (d *Device) Reveal(texture gpu.Object, mip int) error {
	err := d.call("Reveal")
	if err == nil {
		o := d.object(texture)
		insist(mip >= 0 && mip < o.texture.Mips, "Reveal of a mip that does not exist")
		o.revealed = mip
	}
	return err
}

// Destroy implements [gpu.Device].
func (d *Device) Destroy(o gpu.Object) {
	insist(d.open, "Destroy outside a batch")
	if !d.lost {
		d.Bytes -= d.object(o).bytes
		delete(d.objects, o)
	}
}

// Objects implements [Reader].
func (d *Device) Objects() int { return len(d.objects) }

// ReadBuffer implements [Reader].
func (d *Device) ReadBuffer(buffer gpu.Object) []byte {
	o := d.object(buffer)
	d.finishCopiesTo(o)
	return bytes.Clone(o.mips[0])
}

// ReadTexture implements [Reader].
func (d *Device) ReadTexture(texture gpu.Object, _ gpu.TextureSpec, mip int) []byte {
	o := d.object(texture)
	d.finishCopiesTo(o)
	return bytes.Clone(o.mips[mip])
}

// Revealed implements [Reader].
func (d *Device) Revealed(texture gpu.Object) int { return d.object(texture).revealed }

func (d *Device) fault(method string) error {
	if d.lost {
		return gpu.ErrLost
	}
	if d.Fault == nil {
		return nil
	}
	err := d.Fault(method)
	if errors.Is(err, gpu.ErrLost) {
		d.Lose()
	}
	return err
}

func (d *Device) call(method string) error {
	insist(d.open, "a call outside a batch")
	return d.fault(method)
}

func (d *Device) admit(method string, size int64) error {
	err := d.call(method)
	if err == nil && d.Capacity > 0 && d.Bytes+size > d.Capacity {
		return fmt.Errorf("allocating %d bytes: %w", size, gpu.ErrOutOfMemory)
	}
	return err
}

func (d *Device) add(o *object) gpu.Object {
	if d.objects == nil {
		d.objects = map[gpu.Object]*object{}
	}
	d.last++
	d.objects[d.last] = o
	d.Bytes += o.bytes
	return d.last
}

func (d *Device) object(id gpu.Object) *object {
	o := d.objects[id]
	insist(o != nil, "an object that does not exist")
	return o
}

// inBuffer checks and counts a write, and returns where it goes.
func (d *Device) inBuffer(id gpu.Object, offset int64, size int) []byte {
	o, end := d.object(id), offset+int64(size)
	insist(o.texture == gpu.TextureSpec{}, "a texture written as a buffer")
	insist(size > 0 && offset >= 0 && end <= o.bytes, "a write outside the buffer")
	insist(offset%4 == 0 && (size%4 == 0 || end == o.bytes), "a write that is not aligned")
	d.BatchBytes += int64(size)
	return o.mips[0][offset:end]
}

// inTexture checks and counts a write, and returns where it goes.
func (d *Device) inTexture(id gpu.Object, r gpu.Region, size int) []byte {
	o := d.object(id)
	t := o.texture
	insist(r.Mip >= 0 && r.Mip < t.Mips && r.Layer >= 0 && r.Layer < t.Layers, "a mip or a layer that does not exist")
	width, height := t.MipSize(r.Mip)
	insist(r.Width == width && r.Y >= 0 && r.Height > 0 && r.Y+r.Height <= height, "a region that is not rows of the mip")
	insist(!t.Format.Compressed() || r.Y%4 == 0 && (r.Height%4 == 0 || r.Y+r.Height == height), "a region that splits blocks")
	insist(int64(size) == t.Format.Size(width, r.Height), "data that is not the size of the region")
	insist(r.Mip < o.revealed, "a write to a mip that is already revealed")
	d.BatchBytes += int64(size)
	return o.mips[r.Mip][int64(r.Layer)*t.Format.Size(width, height)+t.Format.Size(width, r.Y):][:size]
}

func fresh(size int64) []byte { return bytes.Repeat([]byte{undefined}, int(size)) }

func insist(ok bool, otherwise string) {
	if !ok {
		panic("gputest: " + otherwise)
	}
}
