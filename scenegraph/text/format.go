package text

import (
	"fmt"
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

// KeepComments returns a written text with the comments of the one that it replaces.
func KeepComments(text, previous []byte) ([]byte, error) {
	text, err := sexpr.KeepComments(text, previous, style)
	if err != nil {
		return nil, fmt.Errorf("keeping comments: %w", err)
	}
	return text, nil
}

// Patch is [sexpr.Patch] for a file and two texts from [Write] or [WriteScene].
func Patch(name string, data, before, after []byte) ([]byte, error) {
	return sexpr.Patch(name, data, before, after, synonyms)
}

var synonyms = map[string]string{
	"euler": "rotation", "instance": "prefab",
	"mesh": "asset", "light": "asset", "camera": "asset", "collider": "asset", "audio": "asset", "video": "asset", "script": "asset",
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
