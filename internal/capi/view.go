package capi

// #include "bridge.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// A view is what a quarry_view stands for. Culling writes worlds straight to C's memory.
type view struct {
	mu      sync.Mutex
	list    scenegraph.DrawList
	picture db.Picture

	culled, seen instances // the homes of the list's and of the picture's
	batches      block[C.quarry_batch]
	draws        block[C.quarry_draw]
}

type instances struct {
	worlds  block[simd.Affine]
	handles block[handle.Handle]
}

func (in *instances) list(batches []C.quarry_batch, worlds *[]simd.Affine, handles *[]handle.Handle) C.quarry_draw_list {
	return C.quarry_draw_list{
		batches: unsafe.SliceData(batches), count: C.size_t(len(batches)), instance_count: C.size_t(len(*worlds)),
		worlds: as[C.quarry_affine](in.worlds.house(worlds)), instances: as[C.quarry_handle](in.handles.house(handles)),
	}
}

func (v *view) free() {
	for _, b := range []interface{ free() }{&v.culled.worlds, &v.culled.handles, &v.seen.worlds, &v.seen.handles, &v.batches, &v.draws} {
		b.free()
	}
}

//export quarry_get_view_projection
func quarry_get_view_projection(id C.quarry_db, node C.quarry_handle, aspect C.float, matrix *C.quarry_mat4) C.bool {
	return do(id, shared, func(d *database) error {
		to := as[simd.Mat4](required("matrix", matrix))
		h, err := d.typed(node, C.QUARRY_TYPE_TRANSFORM)
		if err == nil {
			*to, err = d.graph.ViewProjection(h, float32(aspect))
		}
		return err
	})
}

//export quarry_create_view
func quarry_create_view(id C.quarry_db) C.quarry_view {
	return call(id, shared, func(d *database) (C.quarry_view, error) { return C.quarry_view{id: d.views.add(new(view))}, nil })
}

//export quarry_destroy_view
func quarry_destroy_view(id C.quarry_db, which C.quarry_view) C.bool {
	return do(id, exclusive, func(d *database) error {
		v, err := d.views.take(which.id)
		if err == nil {
			v.free()
		}
		return err
	})
}

func viewpoint(from *C.const_viewpoint) db.Viewpoint {
	v := optional(from)
	unused("from", v.reserved[:])
	return db.Viewpoint{ViewProjection: *as[simd.Mat4](&v.view_projection), Height: int(v.height)}
}

func batch(look scenegraph.Look, first, count int) C.quarry_batch {
	return C.quarry_batch{
		mesh: C.quarry_handle(look.Mesh), material: C.quarry_handle(look.Material), submesh: C.uint32_t(look.Submesh),
		first: C.uint32_t(first), count: C.uint32_t(count), skinned: C.bool(look.Skinned), mirrored: C.bool(look.Mirrored),
	}
}

//export quarry_cull
func quarry_cull(id C.quarry_db, which C.quarry_view, from *C.const_viewpoint, list *C.quarry_draw_list) C.bool {
	return do(id, shared, func(d *database) error {
		required("list", list)
		v, err := d.views.find(which.id)
		if err != nil {
			return err
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		d.graph.Cull(&v.list, viewpoint(from).ViewProjection.Frustum())
		batches := v.batches.room(len(v.list.Batches))
		for i, b := range v.list.Batches {
			batches[i] = batch(b.Look, b.First, b.Count)
		}
		deliver(list, v.culled.list(batches, &v.list.Worlds, &v.list.Instances))
		return nil
	})
}

//export quarry_see
func quarry_see(id C.quarry_db, which C.quarry_view, from *C.const_viewpoint, list *C.quarry_draw_list) C.bool {
	return withDevice(id, exclusive, func(d *database) error {
		required("list", list)
		eye := viewpoint(required("from", from))
		if eye.ViewProjection == (simd.Mat4{}) {
			refuse("from.view_projection is zero")
		}
		v, err := d.views.find(which.id)
		if err != nil {
			return err
		}
		d.graph.Cull(&v.list, eye.ViewProjection.Frustum())
		d.gpu.See(&v.picture, &v.list, eye)
		batches, draws := v.batches.room(len(v.picture.Draws)), v.draws.room(len(v.picture.Draws))
		for i := range v.picture.Draws {
			draw := &v.picture.Draws[i]
			batches[i], draws[i] = batch(draw.Look, draw.First, draw.Count), d.describe(draw)
		}
		if len(draws) > 0 {
			vet(draws[0]) // it stands for all, which are made alike
		}
		result := v.seen.list(batches, &v.picture.Worlds, &v.picture.Instances)
		result.draws = unsafe.SliceData(draws)
		deliver(list, result)
		return nil
	})
}

func (d *database) describe(draw *db.Draw) C.quarry_draw {
	m := &draw.Buffers
	attributes := m.Record.Attributes.In(m.Tables)
	return C.quarry_draw{
		vertices: C.quarry_object(m.Vertices), indices: C.quarry_object(m.Indices), deltas: C.quarry_object(m.Deltas),
		attributes: lend[C.quarry_attribute](&d.loans, attributes), attribute_count: C.uint32_t(len(attributes)),
		stride: C.uint32_t(m.Record.Stride), vertex_count: C.uint32_t(m.Record.Levels.In(m.Tables)[m.Level].VertexCount),
		first_index: C.uint32_t(draw.Indices.First), index_count: C.uint32_t(draw.Indices.Count), index_size: C.uint32_t(draw.IndexSize),
		topology: C.quarry_topology(draw.Topology), level: C.uint32_t(m.Level), showing: C.quarry_showing(draw.Showing),
		morph_count: C.uint32_t(m.Record.Morphs.Count), morph_width: C.uint32_t(m.Record.MorphWidth),
	}
}
