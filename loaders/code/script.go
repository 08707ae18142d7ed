package code

import (
	"cmp"
	"regexp"
)

var scriptLanguages = map[string]string{
	".lua": "lua", ".luau": "luau", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".ts": "typescript",
	".py": "python", ".wren": "wren", ".nut": "squirrel", ".as": "angelscript", ".gd": "gdscript", ".cs": "csharp",
	".rb": "ruby", ".rhai": "rhai", ".tengo": "tengo", ".star": "starlark",
}

var (
	interpreter  = regexp.MustCompile(`^#![^\n]*[/ ](luajit|luau|lua|python|node|wren|ruby)[\d.]*\s`)
	interpreters = map[string]string{"luajit": "lua", "node": "javascript"} // where the language has another name
)

// interpreterLanguage returns the language that a first line such as "#!/usr/bin/env lua" names, or "".
func interpreterLanguage(text []byte) string {
	if m := interpreter.FindSubmatch(text); m != nil {
		return cmp.Or(interpreters[string(m[1])], string(m[1]))
	}
	return ""
}

// scriptLanguage returns "" if the file is a shader. A script's extension
// outranks its interpreter, since one interpreter may run several languages.
func scriptLanguage(file string, text []byte) string {
	if glslVersion.Match(text) {
		return ""
	}
	return cmp.Or(scriptLanguages[extension(file)], interpreterLanguage(text))
}
