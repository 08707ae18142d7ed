// Package gpu moves assets to a graphics device, a little in each frame.
//
// An engine supplies a [Device]; package opengl has one, and package gputest has the
// tests that any must pass. A [Queue] decides what to write to it and when. It knows an
// asset only as a [Layout] of buffers and textures, which a [Describer] makes from its record.
package gpu

import (
	"errors"

	"github.com/quarry/quarry/asset"
)

// The errors that a Device wraps, for errors.Is.
var (
	// ErrOutOfMemory fails the one asset that met it, as does any error but ErrLost.
	ErrOutOfMemory = errors.New("the GPU is out of memory")
	// ErrLost means that every object is gone. The queue makes no further call but End,
	// so the objects are left for the device's owner to free with the device.
	ErrLost = errors.New("the GPU device was lost")
)

// An Object is a device's own number for a buffer or a texture. Zero means none.
type Object uint64

// A Device is what a [Queue] needs of a graphics API. The queue calls it from one goroutine,
// and but for Supports only between Begin and End. No method may keep its data after it returns.
type Device interface {
	// Supports reports whether the device samples such a texture correctly: R8 and BC4 as
	// grey, and sRGB decoded. The queue converts what it cannot. Every device supports
	// RGBA8, with and without sRGB, and RGBA16F without. Supports must not need the context.
	Supports(spec TextureSpec) bool

	// Begin starts a frame's batch of calls. A frame with nothing to do has none.
	Begin() error
	// End follows every Begin that succeeded. Whatever is drawn afterwards sees the batch.
	End() error

	// CreateBuffer makes a buffer whose content is undefined.
	CreateBuffer(spec BufferSpec) (Object, error)
	// WriteBuffer fills part of a buffer. The offset is a multiple of 4, and so is the
	// length unless the data ends the buffer.
	WriteBuffer(buffer Object, offset int64, data []byte) error

	// CreateTexture makes a supported texture whose content is undefined.
	CreateTexture(spec TextureSpec) (Object, error)
	// WriteTexture fills a region from rows that are neither padded nor aligned.
	WriteTexture(texture Object, r Region, data []byte) error
	// Reveal says that a mip and all coarser ones are written, and that sampling must keep to them.
	Reveal(texture Object, mip int) error

	// Destroy frees an object, once the GPU has finished what was drawn with it.
	Destroy(o Object)
}

// A Stager is a Device with memory that both workers and the GPU can reach, which takes
// copying off the context's thread. The queue shares that memory out, and reuses a
// stretch only after the GPU has passed a fence that follows the copy from it.
// It is for one queue at a time.
type Stager interface {
	// Staging returns the memory, always the same, or nil if there is none. Any goroutine
	// may write to it, and nothing reads it back. Staging must not need the context.
	Staging() []byte
	// CopyBuffer is WriteBuffer from Staging()[from:from+size].
	CopyBuffer(buffer Object, offset int64, from, size int) error
	// CopyTexture is WriteTexture from Staging()[from:from+size]. From is a multiple of
	// the size of a pixel or block.
	CopyTexture(texture Object, r Region, from, size int) error
	// Fence marks the copies made so far with a number higher than any before, and than zero.
	Fence() uint64
	// Passed returns, without waiting, the highest fence whose copies are finished.
	Passed() uint64
}

// Usage is what a buffer is bound as.
type Usage uint8

// The usages.
const (
	VertexBuffer Usage = iota
	IndexBuffer
	StorageBuffer // shaders read it by position
)

// A BufferSpec describes a buffer.
type BufferSpec struct {
	Usage Usage
	Size  int64
}

// A TextureSpec describes a texture. With several layers it is an array; if it is a
// cube map, then each six layers are the faces +X, -X, +Y, -Y, +Z and -Z.
// Its sides may have any length, and its mips may stop short of 1×1.
type TextureSpec struct {
	Format                      asset.PixelFormat
	SRGB, Cube                  bool
	Width, Height, Layers, Mips int
}

// MipSize returns the width and height of a mip.
func (s TextureSpec) MipSize(mip int) (width, height int) {
	return max(s.Width>>mip, 1), max(s.Height>>mip, 1)
}

// Bytes returns the size of all layers and mips, without any padding that a driver adds.
func (s TextureSpec) Bytes() (n int64) {
	for mip := range s.Mips {
		n += s.Format.Size(s.MipSize(mip)) * int64(s.Layers)
	}
	return n
}

// A Region is whole rows of one layer of one mip, in pixels, with row 0 at the top.
// In a compressed format Y is a multiple of 4, and so is Height unless the region ends the mip.
type Region struct {
	Mip, Layer       int
	Y, Width, Height int
}
