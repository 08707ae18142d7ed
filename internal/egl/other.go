//go:build gl && cgo && !linux

package egl

import (
	"errors"
	"unsafe"
)

// A Context cannot be made on this system.
type Context struct{}

// Open fails on this system.
func Open() (*Context, error) {
	return nil, errors.New("OpenGL without a display needs Linux: use a window instead")
}

// Close does nothing.
func (*Context) Close() {}

// ProcAddress returns nil.
func ProcAddress(string) unsafe.Pointer { return nil }
