// Package code loads scripts and shaders, for the engine to run or compile.
// Source text is stored as UTF-8 with LF line ends, however it was saved.
package code

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/charset"
	"github.com/quarry/quarry/loaders"
)

// Loader reads a script as a Script, and GLSL, HLSL, SPIR-V or DirectX bytecode
// as a Shader. A shader depends on the files that it includes.
var Loader = &loaders.Loader{
	Name:    "code",
	Version: 3,
	Extensions: slices.Concat(
		slices.Sorted(maps.Keys(scriptLanguages)), slices.Sorted(maps.Keys(shaderLanguages)), bytecodeExtensions),
	Sniff: func(head []byte) bool {
		if isSPIRV(head) || isDXBC(head) {
			return true
		}
		text, _ := charset.Narrow(head)
		return interpreterLanguage(text) != "" || glslVersion.Match(text)
	},
	Load: load,
}

func extension(file string) string { return strings.ToLower(path.Ext(file)) }

func load(src *loaders.Source) ([]*asset.Draft, error) {
	if isSPIRV(src.Data) || isDXBC(src.Data) || slices.Contains(bytecodeExtensions, extension(src.Name)) {
		return loadBytecode(src)
	}
	text, mended, err := readText(src.Name, src.Data, src.Limits)
	if err != nil {
		return nil, err
	} else if mended {
		src.Warnf("it %s", notUTF8)
	}
	if language := scriptLanguage(src.Name, text); language != "" {
		d, script := asset.ScriptType.New()
		script.Language = asset.AppendText(&d.Tables, language)
		script.Source = d.AddPart(text)
		return []*asset.Draft{d.As(src.Dep)}, nil
	}
	return loadShader(src, text)
}
