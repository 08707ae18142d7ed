//go:build gl

// Package glprogram sets up fixed shaders, for measuring and testing a device.
package glprogram

import "github.com/go-gl/gl/v4.1-core/gl"

// Use compiles and links two shaders, and makes them the context's program.
func Use(vertex, fragment string) {
	program := gl.CreateProgram()
	for kind, text := range map[uint32]string{gl.VERTEX_SHADER: vertex, gl.FRAGMENT_SHADER: fragment} {
		shader := gl.CreateShader(kind)
		source, free := gl.Strs(text + "\x00")
		gl.ShaderSource(shader, 1, source, nil)
		free()
		gl.CompileShader(shader)
		gl.AttachShader(program, shader)
	}
	gl.LinkProgram(program)
	gl.UseProgram(program)
}
