//go:build gl && cgo

package viewer

import (
	"fmt"
	"image"

	"github.com/go-gl/gl/v4.1-core/gl"
)

const samples = 4 // for each pixel; every OpenGL 4.1 driver has as many

// A canvas is an antialiased sRGB picture to draw into. A window and a screenshot
// both copy from it, so they show the same.
type canvas struct {
	width, height     int32
	sampled, resolved uint32 // framebuffers
	renderbuffers     [3]uint32
}

func newCanvas() *canvas {
	c := &canvas{sampled: generate(gl.GenFramebuffers), resolved: generate(gl.GenFramebuffers)}
	gl.GenRenderbuffers(int32(len(c.renderbuffers)), &c.renderbuffers[0])
	return c
}

func (c *canvas) resize(width, height int) error {
	if c.size() == image.Pt(width, height) {
		return nil
	}
	c.width, c.height = int32(width), int32(height)
	attach := func(framebuffer, attachment, renderbuffer, format uint32, samples int32) bool {
		gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
		gl.BindRenderbuffer(gl.RENDERBUFFER, renderbuffer)
		gl.RenderbufferStorageMultisample(gl.RENDERBUFFER, samples, format, c.width, c.height)
		gl.FramebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, renderbuffer)
		return gl.CheckFramebufferStatus(gl.FRAMEBUFFER) == gl.FRAMEBUFFER_COMPLETE
	}
	if attach(c.sampled, gl.COLOR_ATTACHMENT0, c.renderbuffers[0], gl.SRGB8_ALPHA8, samples) &&
		attach(c.sampled, gl.DEPTH_ATTACHMENT, c.renderbuffers[1], gl.DEPTH_COMPONENT24, samples) &&
		attach(c.resolved, gl.COLOR_ATTACHMENT0, c.renderbuffers[2], gl.SRGB8_ALPHA8, 0) {
		return nil
	}
	return fmt.Errorf("the OpenGL driver cannot draw %dx%d pixels: choose a smaller --size", width, height)
}

func (c *canvas) size() image.Point { return image.Pt(int(c.width), int(c.height)) }
func (c *canvas) aspect() float32   { return float32(c.width) / float32(c.height) }

// begin clears the canvas to a linear colour, and directs drawing to it.
func (c *canvas) begin(background [3]float32) {
	gl.BindFramebuffer(gl.FRAMEBUFFER, c.sampled)
	gl.Viewport(0, 0, c.width, c.height)
	gl.Enable(gl.FRAMEBUFFER_SRGB)
	gl.DepthMask(true)
	gl.ClearColor(background[0], background[1], background[2], 1)
	gl.Clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
}

// end averages the samples. What is drawn after it lies on top, and is not sRGB-encoded again.
func (c *canvas) end() {
	c.copy(c.sampled, c.resolved)
	gl.Disable(gl.FRAMEBUFFER_SRGB)
}

// present copies the picture to the window.
func (c *canvas) present() { c.copy(c.resolved, 0) }

func (c *canvas) copy(from, to uint32) {
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, from)
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, to)
	gl.BlitFramebuffer(0, 0, c.width, c.height, 0, 0, c.width, c.height, gl.COLOR_BUFFER_BIT, gl.NEAREST)
}

// read returns the picture. OpenGL has the bottom row first.
func (c *canvas) read() *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: c.size()})
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, c.resolved)
	for y := range c.height {
		gl.ReadPixels(0, c.height-1-y, c.width, 1, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(picture.Pix[int(y)*picture.Stride:]))
	}
	return picture
}
