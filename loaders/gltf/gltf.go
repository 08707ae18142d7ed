// Package gltf imports glTF 2.0, as text (.gltf) or binary (.glb).
//
// The main asset is the default scene. Every other scene, and every mesh,
// material, embedded texture, camera, light, skin and animation, is a part.
// docs/formats/gltf.md lists the extensions and what becomes of each feature.
package gltf

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/gltf/internal/jsontree"
)

// Loader reads .gltf and .glb files.
var Loader = &loaders.Loader{
	Name:       "glTF",
	Version:    3,
	Extensions: []string{".gltf", ".glb"},
	Sniff:      sniff,
	Load:       load,
}

// A value is a piece of the document. A complaint about one ends the whole
// import, so the functions that read values return no errors.
type value = jsontree.Value

func load(src *loaders.Source) ([]*asset.Draft, error) {
	text, chunk, err := unpack(src)
	if err != nil {
		return nil, err
	}
	var drafts []*asset.Draft
	err = jsontree.Read(text, src.Limits, func(root value) {
		checkVersion(root)
		drafts = newImporter(src, root, chunk).run()
	})
	var placed *jsontree.Error
	switch {
	case !errors.As(err, &placed):
		return drafts, err
	case !isGLB(src.Data):
		return nil, &loaders.Error{Line: placed.Line, Column: placed.Column, Err: err}
	case placed.Path == "":
		return nil, fmt.Errorf("line %d, column %d of the JSON chunk: %w", placed.Line, placed.Column, err)
	}
	return nil, err
}
