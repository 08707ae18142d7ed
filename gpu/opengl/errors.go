//go:build gl && cgo

package opengl

import (
	"fmt"
	"slices"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/gpu"
)

// errorFlags is the kinds of error that OpenGL has, and so how many can be pending.
const errorFlags = 8

// GetError stands in for glGetError. Reading an error clears it, so to tell its own from
// the engine's, the device sets aside those that it finds pending. GetError returns these
// first, and then what glGetError does.
func (d *Device) GetError() uint32 {
	if len(d.pending) == 0 {
		return gl.GetError()
	}
	code := d.pending[0]
	d.pending = slices.Delete(d.pending, 0, 1)
	return code
}

func (d *Device) setErrorsAside() error {
	for range errorFlags {
		code := gl.GetError()
		if code == gl.NO_ERROR {
			break
		}
		if !slices.Contains(d.pending, code) {
			d.pending = append(d.pending, code)
		}
		if code == gl.CONTEXT_LOST {
			return gpu.ErrLost
		}
	}
	return nil
}

// check clears the errors of the calls since the last check, and returns the gravest.
func check(doing string) (err error) {
	for range errorFlags {
		switch code := gl.GetError(); {
		case code == gl.NO_ERROR:
			return err
		case code == gl.CONTEXT_LOST:
			return fmt.Errorf("%s: %w", doing, gpu.ErrLost)
		case code == gl.OUT_OF_MEMORY:
			err = fmt.Errorf("%s: %w", doing, gpu.ErrOutOfMemory)
		case err == nil:
			err = fmt.Errorf("%s: OpenGL error %#04x", doing, code)
		}
	}
	return err
}
