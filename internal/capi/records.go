package capi

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

//export quarry_get_record
func quarry_get_record(id C.quarry_db, h C.quarry_handle, t C.quarry_type) C.const_pointer {
	return call(id, shared, func(d *database) (C.const_pointer, error) {
		a, err := d.typed(h, t)
		record := d.Record(a)
		switch t {
		case C.QUARRY_TYPE_TRANSFORM, C.QUARRY_TYPE_SCENE, C.QUARRY_TYPE_SKIN, C.QUARRY_TYPE_ANIMATION_GRAPH, C.QUARRY_TYPE_UNKNOWN:
			refuse("quarry.h has no record for the type %s", d.typeName(t))
		case C.QUARRY_TYPE_MESH_INSTANCE:
			if err == nil { // an edit frees its slot at once, and not in the next update
				return C.const_pointer(d.loans.lend(raw.String(record[:C.sizeof_quarry_mesh_instance]))), nil
			}
		}
		return C.const_pointer(unsafe.SliceData(record)), err
	})
}

//export quarry_get_tables
func quarry_get_tables(id C.quarry_db, h C.quarry_handle) C.quarry_bytes {
	return call(id, shared, func(d *database) (C.quarry_bytes, error) {
		a, err := d.asset(h)
		tables := d.Tables(a) // these are in the pak's index, on Go's heap
		return C.quarry_bytes{data: d.loans.lend(raw.String(tables)), size: C.size_t(len(tables))}, err
	})
}

//export quarry_get_part
func quarry_get_part(id C.quarry_db, h C.quarry_handle, part C.quarry_part) C.quarry_bytes {
	return call(id, shared, func(d *database) (result C.quarry_bytes, err error) {
		a, err := d.asset(h)
		if err != nil {
			return result, err
		}
		parts := d.Parts(a)
		if part == 0 || int(part) > len(parts) {
			return result, d.whyNoPart(a, part)
		}
		if data := parts[part-1]; len(data) > 0 {
			return C.quarry_bytes{data: unsafe.Pointer(&data[0]), size: C.size_t(len(data))}, nil
		}
		return C.quarry_bytes{data: d.loans.lend("")}, nil
	})
}

func (d *database) whyNoPart(h handle.Handle, part C.quarry_part) error {
	switch info, _ := d.Info(h); {
	case info.State != db.Ready:
		return failf(C.QUARRY_NOT_READY, "%v is %v", d.Identify(h), info.State)
	case info.CPUBytes < info.Bytes:
		return failf(C.QUARRY_NOT_READY, "%v is on the device alone: see quarry_keep_parts", d.Identify(h))
	}
	return failf(C.QUARRY_BAD_ARGUMENT, "%v has no part %d", d.Identify(h), part)
}

//export quarry_get_dependency
func quarry_get_dependency(id C.quarry_db, h C.quarry_handle, ref C.quarry_ref) C.quarry_handle {
	return call(id, shared, func(d *database) (C.quarry_handle, error) {
		a, err := d.asset(h)
		return found(d.Dep(a, asset.Ref(ref)), err)
	})
}

//export quarry_create_from_text
func quarry_create_from_text(id C.quarry_db, name, source *C.const_char) C.quarry_handle {
	return call(id, exclusive, func(d *database) (C.quarry_handle, error) {
		return found(d.ReadText(text("name", name), []byte(text("text", source)), nil))
	})
}

//export quarry_create_mesh
func quarry_create_mesh(id C.quarry_db, name *C.const_char, geometry *C.const_geometry) C.quarry_handle {
	return call(id, exclusive, func(d *database) (C.quarry_handle, error) {
		g := required("geometry", geometry)
		unused("geometry", g.reserved[:])
		vertices := C.size_t(g.vertex_count)
		level := asset.Geometry{Indices: [][]uint32{array[uint32]("geometry.indices", g.indices, C.size_t(g.index_count))}}
		add := func(semantic asset.Semantic, width int, values []float32) {
			level.Streams = append(level.Streams, asset.Stream{Semantic: semantic, Width: width, Values: values})
		}
		add(asset.Position, 3, floats(array[simd.Vec3]("geometry.positions", g.positions, vertices)))
		if g.normals != nil {
			add(asset.Normal, 3, floats(array[simd.Vec3]("geometry.normals", g.normals, vertices)))
		}
		if g.uvs != nil {
			add(asset.UV, 2, floats(array[[2]float32]("geometry.uvs", g.uvs, vertices)))
		}
		material, err := d.typed(g.material, C.QUARRY_TYPE_MATERIAL)
		if err != nil && g.material != 0 {
			return 0, err
		}
		mesh := asset.MeshData{Submeshes: []asset.SubmeshData{{Material: d.Identify(material)}}, Levels: []asset.Geometry{level}}
		draft, err := mesh.Draft()
		if err != nil {
			return 0, err
		}
		draft.Name = optionalText(name)
		return found(d.Create(draft))
	})
}

func floats[T any](vectors []T) []float32 { return raw.Slice[float32](raw.Bytes(vectors)) }
