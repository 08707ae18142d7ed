// Package texts changes Quarry's text files as their authors would: all that a change does
// not concern stays as it is, comments, layout and encoding too.
package texts

import (
	"bytes"

	"github.com/quarry/quarry/serialize/sexpr"
)

// PackMagic begins a scene's transform pack.
const PackMagic = "QUARRYTP"

// IsPack reports whether a file starts as a transform pack does.
func IsPack(data []byte) bool { return bytes.HasPrefix(data, []byte(PackMagic)) }

// synonyms gives, for a keyword that an author may choose, the one that is written in its place.
var synonyms = map[string]string{
	"euler": "rotation", "instance": "prefab",
	"mesh": "asset", "light": "asset", "camera": "asset", "collider": "asset", "audio": "asset", "video": "asset", "script": "asset",
}

// Style gives a line to each node and each asset, and keeps what describes one on its line.
func Style(keyword string, depth int) sexpr.Layout {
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
