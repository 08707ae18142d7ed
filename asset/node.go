package asset

import "github.com/quarry/quarry/handle"

// Transform is the record of a node of the scene graph. Its position, rotation,
// scale and world matrix are in the transform pool's columns, so read and write
// them through the graph, which also owns the rest of this record.
type Transform struct {
	Base
	_ [4]uint32
}

// MeshInstance is the record of one use of a mesh, under one transform. The
// scene graph owns it, and gives out its materials, joints and morph weights.
type MeshInstance struct {
	Base
	Node handle.Handle // the transform that places it
	Mesh handle.Handle // shared, and held for as long as the instance lasts
	Skin handle.Handle // zero if it is rigid
	_    [6]uint32
}
