package asset

import "fmt"

// A Script is source code for the engine to run.
type Script struct {
	Base
	Language Text // such as "lua"
	Source   Part // UTF-8
	_        uint32
}

func (s *Script) check(shape Shape) error {
	return firstError(checkSpans("script", s.Language.Fits(shape.Tables)), shape.CheckPart("source", s.Source, -1))
}

// ShaderLanguage is the form of a shader's code.
type ShaderLanguage uint32

// The shader languages.
const (
	GLSL ShaderLanguage = iota + 1
	HLSL
	SPIRV
	DirectXBytecode
)

// ShaderStage is where in the pipeline a shader runs.
type ShaderStage uint32

// The shader stages.
const (
	NoStage ShaderStage = iota // an include, or a file that does not say
	VertexStage
	TessControlStage
	TessEvaluationStage
	GeometryStage
	FragmentStage
	ComputeStage
)

// A Shader is code for the engine to compile. Its dependencies are the files that it includes.
type Shader struct {
	Base
	Language ShaderLanguage
	Stage    ShaderStage
	Code     Part // UTF-8 or bytecode, as Language says
	_        uint32
}

func (s *Shader) check(shape Shape) error {
	if s.Language < GLSL || s.Language > DirectXBytecode || s.Stage > ComputeStage {
		return fmt.Errorf("unknown shader language %d or stage %d", s.Language, s.Stage)
	}
	return shape.CheckPart("code", s.Code, -1)
}

// Data is a file that Quarry stores without reading it.
type Data struct {
	Base
	Bytes Part // the whole file
	_     uint32
}

func (d *Data) check(shape Shape) error { return shape.CheckPart("data", d.Bytes, -1) }
