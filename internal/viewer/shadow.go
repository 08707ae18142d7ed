//go:build gl && cgo

package viewer

import (
	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/simd"
)

const shadowSide = 2048

// A shadowMap is the depth of the scene as the sun sees it.
type shadowMap struct {
	framebuffer uint32
	matrix      simd.Mat4
	texel       float32 // in metres; zero if there is no sun
}

func newShadowMap() *shadowMap {
	s, depth := &shadowMap{framebuffer: generate(gl.GenFramebuffers)}, generate(gl.GenTextures)
	bindTexture(shadowUnit, gl.TEXTURE_2D, depth)
	gl.TexImage2D(gl.TEXTURE_2D, 0, gl.DEPTH_COMPONENT24, shadowSide, shadowSide, 0, gl.DEPTH_COMPONENT, gl.FLOAT, nil)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE)
	gl.BindFramebuffer(gl.FRAMEBUFFER, s.framebuffer)
	gl.FramebufferTexture(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, depth, 0)
	gl.DrawBuffer(gl.NONE)
	gl.ReadBuffer(gl.NONE)
	return s
}

// aim fits the map to the focus, or to the whole scene if that is smaller.
func (s *shadowMap) aim(toSun simd.Vec3, whole, focus simd.Sphere) {
	if whole.Radius < focus.Radius {
		focus = whole
	}
	up := simd.Vec3{Y: 1}
	if abs(toSun.Y) > 0.9 {
		up = simd.Vec3{X: 1}
	}
	depth := whole.Radius + whole.Center.Sub(focus.Center).Length()
	s.matrix = simd.Orthographic(focus.Radius, focus.Radius, -depth, depth).Mul(facing(focus.Center, toSun, up))
	s.texel = 2 * focus.Radius / shadowSide
}

// begin clears the map, and directs drawing to it.
func (s *shadowMap) begin() {
	gl.BindFramebuffer(gl.FRAMEBUFFER, s.framebuffer)
	gl.Viewport(0, 0, shadowSide, shadowSide)
	gl.DepthMask(true)
	gl.Clear(gl.DEPTH_BUFFER_BIT)
}

func (s *shadowMap) set(p *program) {
	p.setInt("shadowMap", shadowUnit)
	p.setMat4("shadowMatrix", s.matrix)
	p.setFloat("shadowTexel", s.texel)
}
