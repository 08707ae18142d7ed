// Package scenetext loads Quarry's own text files: scenes, prefabs, materials,
// animation graphs, colliders and physics materials.
package scenetext

import (
	"errors"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/sexpr"
)

// Loader reads a file with [text.Read]. Its errors have a line and a column.
var Loader = &loaders.Loader{
	Name:       "text",
	Version:    1,
	Extensions: []string{".scene", ".prefab", ".material", ".animgraph", ".collider", ".physmat"},
	Load:       load,
}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	drafts, err := text.Read(src.Dep, src.Data, src, src.Limits)
	if placed, ok := errors.AsType[*sexpr.Error](err); ok {
		return nil, &loaders.Error{File: src.Name, Line: placed.Line, Column: placed.Column, Err: placed.Err}
	}
	return drafts, err
}
