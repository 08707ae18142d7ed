//go:build gl && cgo

package opengl

/*
#include <stdint.h>

#ifndef _WIN32
#define __stdcall
#endif

// Each pair of glTexSubImage and glCompressedTexSubImage differs only in what "how" means: a type or a size.
typedef void (__stdcall *SubImage2D)(unsigned, int, int, int, int, int, unsigned, unsigned, const void *);
typedef void (__stdcall *SubImage3D)(unsigned, int, int, int, int, int, int, int, unsigned, unsigned, const void *);

typedef struct {
	unsigned target, format, how;
	int mip, layer, y, width, height;
} Rows;

static void subImage(void *function, _Bool flat, Rows r, void *data, uintptr_t offset) {
	const void *pixels = data ? data : (void *)offset;
	if (flat) ((SubImage2D)function)(r.target, r.mip, 0, r.y, r.width, r.height, r.format, r.how, pixels);
	else ((SubImage3D)function)(r.target, r.mip, 0, r.y, r.layer, r.width, r.height, 1, r.format, r.how, pixels);
}
*/
import "C"

import (
	"unsafe"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/gpu"
)

// subImage has the functions that write to a texture. They are not called through go-gl, which
// takes an offset in a buffer as a pointer: Go aborts if that number is an address of its own.
type subImage struct{ plain2D, plain3D, compressed2D, compressed3D unsafe.Pointer }

func loadSubImage(address func(string) unsafe.Pointer) subImage {
	return subImage{
		address("glTexSubImage2D"), address("glTexSubImage3D"),
		address("glCompressedTexSubImage2D"), address("glCompressedTexSubImage3D"),
	}
}

// writeRows takes size bytes from data, or if that is nil from an offset in the unpack buffer.
func (d *Device) writeRows(texture gpu.Object, r gpu.Region, data []byte, offset, size int) error {
	spec := d.textures[texture]
	target, flat := imageOf(Target(texture), r.Layer)
	rows := C.Rows{
		target: C.uint(target), format: C.uint(formats[spec.Format].channels), how: C.uint(formats[spec.Format].number),
		mip: C.int(r.Mip), layer: C.int(r.Layer), y: C.int(r.Y), width: C.int(r.Width), height: C.int(r.Height),
	}
	function, layered := d.subImage.plain2D, d.subImage.plain3D
	if spec.Format.Compressed() {
		function, layered = d.subImage.compressed2D, d.subImage.compressed3D
		rows.format, rows.how = C.uint(internalFormat(spec)), C.uint(size)
	}
	if !flat {
		function = layered
	}
	gl.BindTexture(Target(texture), Name(texture))
	C.subImage(function, C._Bool(flat), rows, unsafe.Pointer(unsafe.SliceData(data)), C.uintptr_t(offset))
	return check("writing a texture")
}
