package capi

// #include "bridge.h"
import "C"

import (
	"sync"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// staleAt is the error of a bulk call, of which item i was stale. It keeps an earlier one.
func staleAt(earlier error, nodes []handle.Handle, i int) error {
	if earlier != nil {
		return earlier
	}
	return failf(C.QUARRY_STALE, "nodes[%d]: %v", i, stale(nodes[i], "a node"))
}

//export quarry_set_locals
func quarry_set_locals(id C.quarry_db, list *C.const_handle, from *C.const_transform, count C.size_t) C.bool {
	return do(id, shared, func(d *database) (err error) {
		nodes, locals := handles(list, count), transforms(from, count)
		for i, h := range nodes {
			if !d.graph.SetLocal(h, locals[i]) {
				err = staleAt(err, nodes, i)
			}
		}
		return err
	})
}

//export quarry_get_locals
func quarry_get_locals(id C.quarry_db, list *C.const_handle, to *C.quarry_transform, count C.size_t) C.bool {
	return do(id, shared, func(d *database) (err error) {
		nodes, locals := handles(list, count), array[simd.Transform]("locals", to, count)
		for i, h := range nodes {
			if locals[i] = d.graph.Local(h); !d.graph.Has(h) {
				err = staleAt(err, nodes, i)
			}
		}
		return err
	})
}

//export quarry_get_worlds
func quarry_get_worlds(id C.quarry_db, list *C.const_handle, to *C.quarry_affine, count C.size_t) C.bool {
	return do(id, shared, func(d *database) (err error) {
		nodes, worlds := handles(list, count), array[simd.Affine]("worlds", to, count)
		for i, h := range nodes {
			if worlds[i] = d.graph.World(h); !d.graph.Has(h) {
				err = staleAt(err, nodes, i)
			}
		}
		return err
	})
}

//export quarry_get_bounds
func quarry_get_bounds(id C.quarry_db, list *C.const_handle, to *C.quarry_box, count C.size_t) C.bool {
	return do(id, shared, func(d *database) (err error) {
		nodes, bounds := handles(list, count), array[simd.Box]("bounds", to, count)
		for i, h := range nodes {
			if bounds[i] = d.graph.Bounds(h); !d.placed(C.quarry_handle(h)) {
				bounds[i], err = simd.Box{}, staleAt(err, nodes, i)
			}
		}
		return err
	})
}

// A binding is what a quarry_binding stands for.
type binding struct {
	mu sync.Mutex
	*scenegraph.Binding
	count C.size_t
}

//export quarry_create_binding
func quarry_create_binding(id C.quarry_db, list *C.const_handle, count C.size_t) C.quarry_binding {
	return call(id, shared, func(d *database) (C.quarry_binding, error) {
		return C.quarry_binding{id: d.bindings.add(&binding{Binding: d.graph.Bind(handles(list, count)), count: count})}, nil
	})
}

//export quarry_set_bound_locals
func quarry_set_bound_locals(id C.quarry_db, bound C.quarry_binding, from *C.const_transform, count C.size_t) C.bool {
	return do(id, shared, func(d *database) error {
		b, err := d.bindings.find(bound.id)
		if err != nil {
			return err
		}
		if count != b.count {
			refuse("%d locals for a binding of %d nodes", count, b.count)
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.Set(transforms(from, count))
		return nil
	})
}

//export quarry_destroy_binding
func quarry_destroy_binding(id C.quarry_db, bound C.quarry_binding) C.bool {
	return do(id, shared, func(d *database) error {
		_, err := d.bindings.take(bound.id)
		return err
	})
}
