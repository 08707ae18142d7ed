package capi

// #include "bridge.h"
import "C"

import (
	"iter"
	"slices"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

//export quarry_get_root
func quarry_get_root(id C.quarry_db) C.quarry_handle {
	return call(id, shared, func(d *database) (C.quarry_handle, error) { return found(d.graph.Root(), nil) })
}

//export quarry_spawn
func quarry_spawn(id C.quarry_db, parent C.quarry_handle, scene *C.const_char) C.quarry_handle {
	return call(id, exclusive, func(d *database) (C.quarry_handle, error) {
		return found(d.SpawnUnder(handle.Handle(parent), text("scene", scene)))
	})
}

//export quarry_create_node
func quarry_create_node(id C.quarry_db, parent C.quarry_handle, name *C.const_char, local *C.const_transform) C.quarry_handle {
	return call(id, exclusive, func(d *database) (C.quarry_handle, error) {
		at := simd.Identity()
		if local != nil {
			at = *as[simd.Transform](local)
		}
		return found(d.graph.Create(handle.Handle(parent), optionalText(name), at))
	})
}

//export quarry_destroy_node
func quarry_destroy_node(id C.quarry_db, node C.quarry_handle) C.bool {
	return do(id, exclusive, func(d *database) error { return d.graph.Destroy(handle.Handle(node)) })
}

//export quarry_reparent
func quarry_reparent(id C.quarry_db, node, parent C.quarry_handle, keepWorld C.bool) C.bool {
	return do(id, exclusive, func(d *database) error {
		return d.graph.Reparent(handle.Handle(node), handle.Handle(parent), scenegraph.Keep(keepWorld))
	})
}

//export quarry_set_name
func quarry_set_name(id C.quarry_db, node C.quarry_handle, name *C.const_char) C.bool {
	return do(id, exclusive, func(d *database) error { return d.graph.SetName(handle.Handle(node), text("name", name)) })
}

//export quarry_set_hidden
func quarry_set_hidden(id C.quarry_db, node C.quarry_handle, hidden C.bool) C.bool {
	return do(id, exclusive, func(d *database) error { return d.graph.SetHidden(handle.Handle(node), bool(hidden)) })
}

//export quarry_attach
func quarry_attach(id C.quarry_db, node, h C.quarry_handle) C.quarry_handle {
	return call(id, exclusive, func(d *database) (C.quarry_handle, error) {
		return found(d.graph.Attach(handle.Handle(node), handle.Handle(h)))
	})
}

//export quarry_detach
func quarry_detach(id C.quarry_db, node, child C.quarry_handle) C.bool {
	return do(id, exclusive, func(d *database) error { return d.graph.Detach(handle.Handle(node), handle.Handle(child)) })
}

//export quarry_set_material
func quarry_set_material(id C.quarry_db, instance C.quarry_handle, slot *C.const_char, material C.quarry_handle) C.bool {
	return do(id, exclusive, func(d *database) error {
		if _, err := d.typed(material, C.QUARRY_TYPE_MATERIAL); material != 0 && err != nil {
			return err
		}
		return d.graph.SetMaterial(handle.Handle(instance), optionalText(slot), handle.Handle(material))
	})
}

//export quarry_get_parent
func quarry_get_parent(id C.quarry_db, h C.quarry_handle) C.quarry_handle {
	return call(id, shared, func(d *database) (C.quarry_handle, error) {
		if !d.placed(h) {
			return 0, stale(h, "a node or a mesh instance")
		}
		return found(d.graph.Parent(handle.Handle(h)), nil)
	})
}

//export quarry_find_node
func quarry_find_node(id C.quarry_db, top C.quarry_handle, nameOrPath *C.const_char) C.quarry_handle {
	return call(id, shared, func(d *database) (C.quarry_handle, error) {
		return found(d.graph.Find(handle.Handle(top), text("name_or_path", nameOrPath)))
	})
}

// listing is call for a function that returns handles.
func listing(id C.quarry_db, list func(*database) (iter.Seq[handle.Handle], error)) C.quarry_handles {
	return call(id, shared, func(d *database) (C.quarry_handles, error) {
		all, err := list(d)
		return d.loans.handles(slices.Collect(all)), err
	})
}

//export quarry_get_children
func quarry_get_children(id C.quarry_db, h C.quarry_handle) C.quarry_handles {
	return listing(id, func(d *database) (iter.Seq[handle.Handle], error) {
		return d.graph.Children(handle.Handle(h)), d.live(h)
	})
}

//export quarry_get_subtree
func quarry_get_subtree(id C.quarry_db, top C.quarry_handle) C.quarry_handles {
	return listing(id, func(d *database) (iter.Seq[handle.Handle], error) {
		node, err := d.typed(top, C.QUARRY_TYPE_TRANSFORM)
		return d.graph.Walk(node), err
	})
}

//export quarry_get_tagged
func quarry_get_tagged(id C.quarry_db, tag *C.const_char) C.quarry_handles {
	return listing(id, func(d *database) (iter.Seq[handle.Handle], error) { return d.graph.Tagged(text("tag", tag)), nil })
}

//export quarry_get_moved
func quarry_get_moved(id C.quarry_db) C.quarry_handles {
	return listing(id, func(d *database) (iter.Seq[handle.Handle], error) { return d.graph.Moved(), nil })
}

//export quarry_get_uses
func quarry_get_uses(id C.quarry_db, t C.quarry_type) C.quarry_uses {
	return call(id, shared, func(d *database) (C.quarry_uses, error) {
		var uses []C.quarry_use
		for node, child := range d.graph.All(typeID(t)) {
			uses = append(uses, C.quarry_use{node: C.quarry_handle(node), child: C.quarry_handle(child)})
		}
		return C.quarry_uses{items: lend[C.quarry_use](&d.loans, uses), count: C.size_t(len(uses))}, nil
	})
}
