//go:build gl && cgo

package opengl

import (
	"slices"
	"unsafe"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/gpu"
)

// staging is one buffer that stays mapped, and the fences of the copies from it.
type staging struct {
	buffer uint32
	memory []byte
	fences []uintptr // not yet passed, the oldest first
	passed uint64
}

// open leaves s without memory if the driver has none to give, since uploads work without.
func (s *staging) open(size int) {
	const flags = gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
	var buffer uint32
	gl.GenBuffers(1, &buffer)
	gl.BindBuffer(gl.COPY_READ_BUFFER, buffer)
	gl.BufferStorage(gl.COPY_READ_BUFFER, size, nil, flags)
	memory := gl.MapBufferRange(gl.COPY_READ_BUFFER, 0, size, flags)
	if check("") != nil || memory == nil {
		gl.DeleteBuffers(1, &buffer)
		return
	}
	s.buffer, s.memory = buffer, unsafe.Slice((*byte)(memory), size)
}

func (s *staging) close() {
	for _, fence := range s.fences {
		gl.DeleteSync(fence)
	}
	buffer := s.buffer
	gl.DeleteBuffers(1, &buffer) // which unmaps it
	*s = staging{}
}

// Staging implements [gpu.Stager].
func (d *Device) Staging() []byte { return d.staging.memory }

// CopyBuffer implements [gpu.Stager].
func (d *Device) CopyBuffer(buffer gpu.Object, offset int64, from, size int) error {
	gl.BindBuffer(gl.COPY_READ_BUFFER, d.staging.buffer)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, Name(buffer))
	gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, from, int(offset), size)
	return check("copying to a buffer")
}

// CopyTexture implements [gpu.Stager].
func (d *Device) CopyTexture(texture gpu.Object, r gpu.Region, from, size int) error {
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, d.staging.buffer)
	defer gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	return d.writeRows(texture, r, nil, from, size)
}

// Fence implements [gpu.Stager].
func (d *Device) Fence() uint64 {
	s := &d.staging
	fence := gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
	if s.fences = append(s.fences, fence); fence == 0 {
		_ = check("") // Passed makes up for it
	}
	return s.passed + uint64(len(s.fences))
}

// Passed implements [gpu.Stager].
func (d *Device) Passed() uint64 {
	s := &d.staging
	for len(s.fences) > 0 {
		switch gl.ClientWaitSync(s.fences[0], gl.SYNC_FLUSH_COMMANDS_BIT, 0) {
		case gl.TIMEOUT_EXPIRED:
			return s.passed
		case gl.WAIT_FAILED: // the fence could not be made, so nothing else says that the copies are over
			gl.Finish()
			_ = check("") // the error is no upload's, and a lost context says so again
		}
		gl.DeleteSync(s.fences[0])
		s.fences = slices.Delete(s.fences, 0, 1)
		s.passed++
	}
	return s.passed
}
