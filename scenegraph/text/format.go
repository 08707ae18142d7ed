package text

import (
	"path"
	"strings"

	"github.com/quarry/quarry/serialize/sexpr"
)

// Format returns a file in canonical form, keeping every comment and every form
// that its author chose. It checks only the syntax, and needs no other file. The
// name's extension tells a .profile or a .meta from the rest. The error is a *sexpr.Error.
func Format(name string, data []byte) ([]byte, error) {
	if extension := strings.ToLower(path.Ext(name)); extension == ".profile" || extension == ".meta" {
		return sexpr.Format(name, data, nil)
	}
	return sexpr.Format(name, data, style)
}

// style gives a line to each node and each asset, and keeps what describes one on its line.
func style(keyword string, depth int) sexpr.Layout {
	switch keyword {
	case "props", "parameters", "key", "checksum":
		return sexpr.Verbatim
	case "transform", "prefab", "at", "mesh", "meshes", "material", "light", "camera", "collider",
		"audio", "video", "script", "asset", "vertex", "triangle":
		return sexpr.OwnLine
	}
	if depth <= 1 {
		return sexpr.OwnLine
	}
	return sexpr.Inline
}

// Locate returns the place in a file of the first string that is literal, or else
// the same asset name, and zeros if there is none. It lets later stages place an
// error such as a missing part, or an (at) whose target is gone.
func Locate(data []byte, literal string) (line, column int) { return sexpr.Locate(data, literal) }
