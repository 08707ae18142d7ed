//go:build gl && cgo

package viewer

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/go-gl/gl/v4.1-core/gl"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// An overlay is a panel of text in the top left corner.
type overlay struct {
	program *program
	texture uint32
	size    image.Point
}

func newOverlay() (*overlay, error) {
	p, err := link("", "overlay.vert", "overlay.frag")
	return &overlay{program: p, texture: generate(gl.GenTextures)}, err
}

func (o *overlay) write(lines []string) {
	const margin, lineHeight = 8, 15
	face := basicfont.Face7x13
	o.size = image.Pt(0, len(lines)*lineHeight+2*margin)
	for _, line := range lines {
		o.size.X = max(o.size.X, font.MeasureString(face, line).Ceil()+2*margin)
	}
	panel := image.NewNRGBA(image.Rectangle{Max: o.size})
	draw.Draw(panel, panel.Rect, image.NewUniform(color.NRGBA{A: 150}), image.Point{}, draw.Src)
	for i, line := range lines {
		pen := font.Drawer{Dst: panel, Src: image.White, Face: face, Dot: fixed.P(margin, margin+face.Ascent+i*lineHeight)}
		pen.DrawString(line)
	}
	bindTexture(overlayUnit, gl.TEXTURE_2D, o.texture)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST)
	gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, int32(o.size.X), int32(o.size.Y), 0, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(panel.Pix))
}

// draw puts the panel on a finished canvas, enlarged by a whole factor.
func (o *overlay) draw(c *canvas, scale int) {
	size := o.size.Mul(scale)
	gl.Viewport(0, c.height-int32(size.Y), int32(size.X), int32(size.Y))
	gl.Disable(gl.CULL_FACE)
	gl.Enable(gl.BLEND)
	gl.UseProgram(o.program.name)
	o.program.setInt("picture", overlayUnit)
	gl.DrawArrays(gl.TRIANGLES, 0, 3)
}
