package code

import (
	"path"
	"regexp"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

var shaderLanguages = map[string]asset.ShaderLanguage{
	".glsl": asset.GLSL, ".glsli": asset.GLSL, ".glslinc": asset.GLSL,
	".vert": asset.GLSL, ".tesc": asset.GLSL, ".tese": asset.GLSL, ".geom": asset.GLSL, ".frag": asset.GLSL, ".comp": asset.GLSL,
	".vs": asset.GLSL, ".fs": asset.GLSL, ".vsh": asset.GLSL, ".fsh": asset.GLSL,
	".hlsl": asset.HLSL, ".hlsli": asset.HLSL, ".fx": asset.HLSL, ".fxh": asset.HLSL,
}

// stages holds the words for each stage in file names and in #pragma shader_stage.
var stages = map[string]asset.ShaderStage{
	"vert": asset.VertexStage, "vs": asset.VertexStage, "vsh": asset.VertexStage, "vertex": asset.VertexStage,
	"tesc": asset.TessControlStage, "hs": asset.TessControlStage, "tesscontrol": asset.TessControlStage,
	"tese": asset.TessEvaluationStage, "ds": asset.TessEvaluationStage, "tesseval": asset.TessEvaluationStage,
	"geom": asset.GeometryStage, "gs": asset.GeometryStage, "geometry": asset.GeometryStage,
	"frag": asset.FragmentStage, "fs": asset.FragmentStage, "fsh": asset.FragmentStage, "ps": asset.FragmentStage, "fragment": asset.FragmentStage,
	"comp": asset.ComputeStage, "cs": asset.ComputeStage, "compute": asset.ComputeStage,
}

var (
	glslVersion = regexp.MustCompile(`^\s*#version[ \t]+[1-4]\d0([ \t]+(core|compatibility|es))?[ \t]*(\r|\n|//|/\*)`)
	stagePragma = regexp.MustCompile(`^shader_stage\s*\(\s*(\w+)\s*\)`)
)

func newShader(language asset.ShaderLanguage, stage asset.ShaderStage, code []byte) *asset.Draft {
	d, shader := asset.ShaderType.New()
	shader.Language, shader.Stage, shader.Code = language, stage, d.AddPart(code)
	return d
}

func loadShader(src *loaders.Source, text []byte) ([]*asset.Draft, error) {
	language := shaderLanguages[extension(src.Name)]
	if language == 0 || glslVersion.Match(text) {
		language = asset.GLSL
	}
	shader := newShader(language, sourceStage(src.Name, text), text).As(src.Dep)
	parts, err := addIncludes(shader, language, src)
	if err != nil {
		return nil, err
	}
	return append([]*asset.Draft{shader}, parts...), nil
}

// sourceStage goes by a pragma, and then by the name.
func sourceStage(file string, text []byte) asset.ShaderStage {
	for _, d := range directives(text) {
		if m := stagePragma.FindStringSubmatch(d.argument); m != nil && d.name == "pragma" {
			return stages[m[1]]
		}
	}
	return namedStage(file)
}

// namedStage reads a name such as "sky.vert" or "sky.ps.hlsl".
func namedStage(file string) asset.ShaderStage {
	endings := strings.Split(strings.ToLower(path.Base(file)), ".")[1:]
	for i := len(endings) - 1; i >= max(len(endings)-2, 0); i-- {
		if stage, ok := stages[endings[i]]; ok {
			return stage
		}
	}
	return asset.NoStage
}
