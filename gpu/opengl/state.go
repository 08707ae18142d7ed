//go:build gl && cgo

package opengl

import (
	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/gpu"
)

// bindings are those that a batch may change. No vertex array holds any of them,
// and the textures are those of whichever unit is active.
var bindings = [...]struct {
	target, query uint32
	texture       bool
}{
	{gl.COPY_READ_BUFFER, gl.COPY_READ_BUFFER, false},
	{gl.COPY_WRITE_BUFFER, gl.COPY_WRITE_BUFFER, false},
	{gl.PIXEL_UNPACK_BUFFER, gl.PIXEL_UNPACK_BUFFER_BINDING, false},
	{gl.TEXTURE_2D, gl.TEXTURE_BINDING_2D, true},
	{gl.TEXTURE_2D_ARRAY, gl.TEXTURE_BINDING_2D_ARRAY, true},
	{gl.TEXTURE_CUBE_MAP, gl.TEXTURE_BINDING_CUBE_MAP, true},
	{gl.TEXTURE_CUBE_MAP_ARRAY, gl.TEXTURE_BINDING_CUBE_MAP_ARRAY, true},
}

// unpacking is the settings for reading rows that are neither padded nor aligned.
var unpacking = [...]struct {
	name   uint32
	value  int32
	blocks bool // it exists only with features.blockUnpacking
}{
	{name: gl.UNPACK_ALIGNMENT, value: 1},
	{name: gl.UNPACK_SWAP_BYTES},
	{name: gl.UNPACK_ROW_LENGTH},
	{name: gl.UNPACK_IMAGE_HEIGHT},
	{name: gl.UNPACK_SKIP_PIXELS},
	{name: gl.UNPACK_SKIP_ROWS},
	{name: gl.UNPACK_SKIP_IMAGES},
	{name: gl.UNPACK_COMPRESSED_BLOCK_WIDTH, blocks: true},
	{name: gl.UNPACK_COMPRESSED_BLOCK_HEIGHT, blocks: true},
	{name: gl.UNPACK_COMPRESSED_BLOCK_DEPTH, blocks: true},
	{name: gl.UNPACK_COMPRESSED_BLOCK_SIZE, blocks: true},
}

// state is how the engine left the context.
type state struct {
	bindings  [len(bindings)]int32
	unpacking [len(unpacking)]int32
}

// save notes the state, and sets the context up for a batch.
func (s *state) save(blockUnpacking bool) {
	for i, b := range bindings {
		gl.GetIntegerv(b.query, &s.bindings[i])
	}
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	for i, u := range unpacking {
		if u.blocks && !blockUnpacking {
			continue
		}
		if gl.GetIntegerv(u.name, &s.unpacking[i]); s.unpacking[i] != u.value {
			gl.PixelStorei(u.name, u.value)
		}
	}
}

func (s *state) restore() {
	for i, b := range bindings {
		if b.texture {
			gl.BindTexture(b.target, uint32(s.bindings[i]))
		} else {
			gl.BindBuffer(b.target, uint32(s.bindings[i]))
		}
	}
	for i, u := range unpacking {
		if s.unpacking[i] != u.value {
			gl.PixelStorei(u.name, s.unpacking[i])
		}
	}
}

// forget keeps restore from binding an object that has been deleted.
func (s *state) forget(o gpu.Object) {
	for i, b := range bindings {
		if b.texture == (Target(o) != 0) && uint32(s.bindings[i]) == Name(o) {
			s.bindings[i] = 0
		}
	}
}
