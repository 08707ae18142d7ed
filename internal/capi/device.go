package capi

// #include "bridge.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
)

//export quarry_set_device
func quarry_set_device(id C.quarry_db, callbacks *C.const_device) C.bool {
	return do(id, exclusive, func(d *database) (err error) {
		c := required("device", callbacks)
		unused("device", c.reserved[:])
		required("device.create_buffer", c.create_buffer)
		required("device.write_buffer", c.write_buffer)
		required("device.create_texture", c.create_texture)
		required("device.write_texture", c.write_texture)
		required("device.destroy", c.destroy)
		old, fresh := d.device, new(device)
		fresh.c = fresh.memory.keep(as[C.quarry_device](c))
		if d.device = fresh; old == nil {
			d.gpu, err = d.AttachGPU(fresh, db.GPUOptions{Upload: d.upload})
			return err
		}
		d.gpu.Recover(fresh)
		old.free()
		return nil
	})
}

// withDevice is do for a function that needs a device.
func withDevice(id C.quarry_db, how access, body func(*database) error) C.bool {
	return do(id, how, func(d *database) error {
		if d.gpu == nil {
			refuse("the database has no device: call quarry_set_device first")
		}
		return body(d)
	})
}

//export quarry_get_gpu_texture
func quarry_get_gpu_texture(id C.quarry_db, texture C.quarry_handle, result *C.quarry_gpu_texture) C.bool {
	return withDevice(id, shared, func(d *database) error {
		required("result", result)
		h, err := d.typed(texture, C.QUARRY_TYPE_TEXTURE)
		if err != nil {
			return err
		}
		t, showing := d.gpu.Texture(h)
		*result = C.quarry_gpu_texture{
			object: C.quarry_object(t.Object), spec: textureSpec(t.Spec), mip: C.uint32_t(t.Mip), showing: C.quarry_showing(showing),
		}
		return nil
	})
}

//export quarry_keep_parts
func quarry_keep_parts(id C.quarry_db, h C.quarry_handle, keep C.bool) C.bool {
	return withDevice(id, exclusive, func(d *database) error {
		a, err := d.asset(h)
		d.gpu.KeepParts(a, bool(keep))
		return err
	})
}

//export quarry_report_frame
func quarry_report_frame(id C.quarry_db, seconds C.float) C.bool {
	return withDevice(id, exclusive, func(d *database) error {
		d.gpu.ReportFrame(duration("seconds", seconds))
		return nil
	})
}

// A device is a quarry_device as a [gpu.Device].
type device struct {
	c      *C.quarry_device
	memory block[C.quarry_device]

	// Writes go through this, since converted pixels and placeholders are on Go's heap.
	// The queue's slices are small enough to stay in the CPU's cache.
	through block[byte]
}

func (d *device) free() {
	if d != nil {
		d.memory.free()
		d.through.free()
	}
}

var (
	errDevice   = errors.New("the device's callback failed")
	errNoObject = errors.New("the device's callback made the object 0, which means none")
)

func outcome(o C.quarry_outcome) error {
	switch o {
	case C.QUARRY_DEVICE_OK:
		return nil
	case C.QUARRY_DEVICE_OUT_OF_MEMORY:
		return gpu.ErrOutOfMemory
	case C.QUARRY_DEVICE_LOST:
		return gpu.ErrLost
	}
	return errDevice
}

func object(c C.created) (gpu.Object, error) {
	if c.outcome == C.QUARRY_DEVICE_OK && c.object == 0 {
		return 0, errNoObject
	}
	return gpu.Object(c.object), outcome(c.outcome)
}

func textureSpec(s gpu.TextureSpec) C.quarry_texture_spec {
	return C.quarry_texture_spec{
		format: C.quarry_format(s.Format), srgb: C.bool(s.SRGB), cube: C.bool(s.Cube),
		width: C.uint32_t(s.Width), height: C.uint32_t(s.Height), layers: C.uint32_t(s.Layers), mips: C.uint32_t(s.Mips),
	}
}

func (d *device) bytes(data []byte) C.quarry_bytes {
	return C.quarry_bytes{data: unsafe.Pointer(unsafe.SliceData(d.through.copyOf(data))), size: C.size_t(len(data))}
}

func (d *device) Supports(spec gpu.TextureSpec) bool {
	defer callBack()()
	return bool(C.libquarry_supports(d.c, textureSpec(spec)))
}

func (d *device) Begin() error {
	defer callBack()()
	return outcome(C.libquarry_begin(d.c))
}

func (d *device) End() error {
	defer callBack()()
	return outcome(C.libquarry_end(d.c))
}

func (d *device) CreateBuffer(spec gpu.BufferSpec) (gpu.Object, error) {
	defer callBack()()
	return object(C.libquarry_create_buffer(d.c, C.quarry_buffer_spec{size: C.uint64_t(spec.Size), usage: C.quarry_usage(spec.Usage)}))
}

func (d *device) WriteBuffer(buffer gpu.Object, offset int64, data []byte) error {
	defer callBack()()
	return outcome(C.libquarry_write_buffer(d.c, C.quarry_object(buffer), C.uint64_t(offset), d.bytes(data)))
}

func (d *device) CreateTexture(spec gpu.TextureSpec) (gpu.Object, error) {
	defer callBack()()
	return object(C.libquarry_create_texture(d.c, textureSpec(spec)))
}

func (d *device) WriteTexture(texture gpu.Object, r gpu.Region, data []byte) error {
	defer callBack()()
	region := C.quarry_region{
		mip: C.uint32_t(r.Mip), layer: C.uint32_t(r.Layer), y: C.uint32_t(r.Y), width: C.uint32_t(r.Width), height: C.uint32_t(r.Height),
	}
	return outcome(C.libquarry_write_texture(d.c, C.quarry_object(texture), region, d.bytes(data)))
}

func (d *device) Reveal(texture gpu.Object, mip int) error {
	defer callBack()()
	return outcome(C.libquarry_reveal(d.c, C.quarry_object(texture), C.uint32_t(mip)))
}

func (d *device) Destroy(o gpu.Object) {
	defer callBack()()
	C.libquarry_destroy(d.c, C.quarry_object(o))
}
