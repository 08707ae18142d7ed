//go:build gl && cgo

package opengl_test

import (
	"log"
	"unsafe"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/gpu/opengl"
)

func ExampleNew() {
	var procAddress func(string) unsafe.Pointer // the window library's, such as glfw.GetProcAddress
	device, err := opengl.New(procAddress, opengl.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	q := gpu.NewQueue(device, nil)
	defer q.Close()

	source, parts := gputest.Noise(gpu.TextureSpec{Format: asset.BC1, Width: 64, Height: 64, Layers: 1, Mips: 7}, 1)
	u, _ := q.Add(source)
	u.Supply(parts, nil)
	for q.Update(gpu.Budget{}) == nil {
		if texture, ok := gpu.TextureOf(u); ok {
			gl.BindTexture(opengl.Target(texture.Object), opengl.Name(texture.Object))
		}
		// Draw the frame.
	}
}
