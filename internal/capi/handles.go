package capi

// #include "bridge.h"
import "C"

import (
	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
)

// typeIDs translates C's types, whose numbers are fixed, to Go's, whose numbers are not.
var typeIDs = [...]asset.TypeID{
	C.QUARRY_TYPE_TRANSFORM:        asset.TransformType.ID(),
	C.QUARRY_TYPE_MESH_INSTANCE:    asset.MeshInstanceType.ID(),
	C.QUARRY_TYPE_MESH:             asset.MeshType.ID(),
	C.QUARRY_TYPE_MATERIAL:         asset.MaterialType.ID(),
	C.QUARRY_TYPE_TEXTURE:          asset.TextureType.ID(),
	C.QUARRY_TYPE_CAMERA:           asset.CameraType.ID(),
	C.QUARRY_TYPE_LIGHT:            asset.LightType.ID(),
	C.QUARRY_TYPE_SCENE:            asset.SceneType.ID(),
	C.QUARRY_TYPE_SKIN:             asset.SkinType.ID(),
	C.QUARRY_TYPE_ANIMATION:        asset.AnimationType.ID(),
	C.QUARRY_TYPE_ANIMATION_GRAPH:  asset.AnimationGraphType.ID(),
	C.QUARRY_TYPE_AUDIO:            asset.AudioType.ID(),
	C.QUARRY_TYPE_VIDEO:            asset.VideoType.ID(),
	C.QUARRY_TYPE_SCRIPT:           asset.ScriptType.ID(),
	C.QUARRY_TYPE_SHADER:           asset.ShaderType.ID(),
	C.QUARRY_TYPE_FONT:             asset.FontType.ID(),
	C.QUARRY_TYPE_COLLIDER:         asset.ColliderType.ID(),
	C.QUARRY_TYPE_PHYSICS_MATERIAL: asset.PhysicsMaterialType.ID(),
	C.QUARRY_TYPE_DATA:             asset.DataType.ID(),
	C.QUARRY_TYPE_UNKNOWN:          asset.UnknownType.ID(),
}

// cTypes is the inverse of typeIDs.
var cTypes = func() []C.quarry_type {
	types := make([]C.quarry_type, 1+len(asset.NewRegistry().Types()))
	for t, id := range typeIDs {
		types[id] = C.quarry_type(t)
	}
	return types
}()

func typeID(t C.quarry_type) asset.TypeID {
	if t == 0 || int(t) >= len(typeIDs) {
		refuse("there is no type %d", t)
	}
	return typeIDs[t]
}

func (d *database) typeName(t C.quarry_type) string { return d.Registry().Info(typeID(t)).Name }

// typeOf returns zero for a stale handle.
func (d *database) typeOf(h C.quarry_handle) C.quarry_type {
	return cTypes[d.graph.Type(handle.Handle(h))]
}

// found converts the results of what finds or makes something.
func found(h handle.Handle, err error) (C.quarry_handle, error) { return C.quarry_handle(h), err }

// stale is the error for a handle that is not a live one of what was wanted, such as "a node".
func stale[H ~uint64](h H, wanted string) error {
	return failf(C.QUARRY_STALE, "the handle %#x is stale, or is not %s", uint64(h), wanted)
}

// live returns an error unless h leads to anything.
func (d *database) live(h C.quarry_handle) error {
	if d.typeOf(h) == 0 {
		return stale(h, "of this database")
	}
	return nil
}

// placed reports whether h has a place in the graph.
func (d *database) placed(h C.quarry_handle) bool {
	t := d.typeOf(h)
	return t == C.QUARRY_TYPE_TRANSFORM || t == C.QUARRY_TYPE_MESH_INSTANCE
}

// asset returns h if it is an asset's, and otherwise zero and an error.
func (d *database) asset(h C.quarry_handle) (handle.Handle, error) {
	if d.typeOf(h) == 0 || d.placed(h) {
		return 0, stale(h, "an asset")
	}
	return handle.Handle(h), nil
}

// typed returns h if it is of the given type, and otherwise zero and an error.
func (d *database) typed(h C.quarry_handle, t C.quarry_type) (handle.Handle, error) {
	if d.graph.Type(handle.Handle(h)) != typeID(t) {
		return 0, stale(h, "of the type "+d.typeName(t))
	}
	return handle.Handle(h), nil
}
