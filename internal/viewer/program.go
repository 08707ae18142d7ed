//go:build gl && cgo

package viewer

import (
	"embed"
	"fmt"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/simd"
)

//go:embed shaders
var shaders embed.FS

// A program is a pair of linked shaders. Its setters need it to be in use.
type program struct {
	name     uint32
	uniforms map[string]int32
}

// link compiles a vertex shader, and a fragment shader from one or more files. The
// preamble goes before each.
func link(preamble, vertex string, fragment ...string) (*program, error) {
	p := &program{gl.CreateProgram(), map[string]int32{}}
	for stage, files := range map[uint32][]string{gl.VERTEX_SHADER: {vertex}, gl.FRAGMENT_SHADER: fragment} {
		if err := p.compile(stage, preamble, files); err != nil {
			return nil, err
		}
	}
	gl.LinkProgram(p.name)
	return p, verdict(fragment, p.name, gl.LINK_STATUS, gl.GetProgramiv, gl.GetProgramInfoLog)
}

func (p *program) compile(stage uint32, preamble string, files []string) error {
	source := "#version 410 core\n" + preamble
	for _, file := range files {
		text, err := shaders.ReadFile("shaders/" + file)
		if err != nil {
			return err
		}
		source += string(text)
	}
	text, free := gl.Strs(source + "\x00")
	defer free()
	shader := gl.CreateShader(stage)
	defer gl.DeleteShader(shader)
	gl.ShaderSource(shader, 1, text, nil)
	gl.CompileShader(shader)
	gl.AttachShader(p.name, shader)
	return verdict(files, shader, gl.COMPILE_STATUS, gl.GetShaderiv, gl.GetShaderInfoLog)
}

// verdict returns the log of a shader or a program as an error, if its status is false.
func verdict(files []string, object, status uint32, get func(uint32, uint32, *int32), log func(uint32, int32, *int32, *uint8)) error {
	var ok, length int32
	if get(object, status, &ok); ok == gl.TRUE {
		return nil
	}
	text := make([]byte, 4096)
	log(object, int32(len(text)), &length, &text[0])
	return fmt.Errorf("the OpenGL driver refuses the shaders %v: %s", files, text[:length])
}

func (p *program) at(uniform string) int32 {
	location, ok := p.uniforms[uniform]
	if !ok {
		location = gl.GetUniformLocation(p.name, gl.Str(uniform+"\x00"))
		p.uniforms[uniform] = location
	}
	return location
}

func (p *program) setInt(uniform string, v int)        { gl.Uniform1i(p.at(uniform), int32(v)) }
func (p *program) setFloat(uniform string, v float32)  { gl.Uniform1f(p.at(uniform), v) }
func (p *program) setVec3(uniform string, v simd.Vec3) { gl.Uniform3f(p.at(uniform), v.X, v.Y, v.Z) }

func (p *program) setMat4(uniform string, m simd.Mat4) {
	gl.UniformMatrix4fv(p.at(uniform), 1, false, &m[0])
}

func (p *program) setBool(uniform string, on bool) {
	v := 0
	if on {
		v = 1
	}
	p.setInt(uniform, v)
}

// generate returns a new object from one of OpenGL's Gen functions.
func generate(gen func(int32, *uint32)) (name uint32) {
	gen(1, &name)
	return name
}

func enable(capability uint32, on bool) {
	if on {
		gl.Enable(capability)
	} else {
		gl.Disable(capability)
	}
}

func bindTexture(unit int, target, name uint32) {
	gl.ActiveTexture(gl.TEXTURE0 + uint32(unit))
	gl.BindTexture(target, name)
}
