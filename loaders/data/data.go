// Package data loads files that Quarry stores without reading them.
package data

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// Loader keeps a file, byte for byte, as one Data. It goes by extension alone.
// To store other files so, register a copy with their Extensions.
var Loader = &loaders.Loader{
	Name:    "data",
	Version: 1,
	// A ".bin" is left out, since it is the side file of a glTF model.
	Extensions: []string{
		".bytes", ".cfg", ".csv", ".dat", ".ini", ".json", ".json5", ".jsonc", ".jsonl",
		".po", ".srt", ".toml", ".tsv", ".txt", ".vtt", ".xml", ".yaml", ".yml",
	},
	Load: func(src *loaders.Source) ([]*asset.Draft, error) {
		d, data := asset.DataType.New()
		data.Bytes = d.AddPart(src.Data)
		return []*asset.Draft{d.As(src.Dep)}, nil
	},
}
