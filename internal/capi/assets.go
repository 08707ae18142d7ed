package capi

// #include "bridge.h"
import "C"

import (
	"context"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
)

//export quarry_get_type
func quarry_get_type(id C.quarry_db, h C.quarry_handle) C.quarry_type {
	return call(id, shared, func(d *database) (C.quarry_type, error) { return d.typeOf(h), d.live(h) })
}

//export quarry_get_name
func quarry_get_name(id C.quarry_db, h C.quarry_handle) *C.const_char {
	return call(id, shared, func(d *database) (*C.const_char, error) {
		name := d.Identify(handle.Handle(h)).Name
		if d.typeOf(h) == C.QUARRY_TYPE_TRANSFORM {
			name = d.graph.Name(handle.Handle(h))
		}
		return d.loans.text(name), d.live(h)
	})
}

//export quarry_find
func quarry_find(id C.quarry_db, name *C.const_char) C.quarry_handle {
	return call(id, anyTime, func(d *database) (C.quarry_handle, error) { return found(d.Find(text("name", name))) })
}

//export quarry_list
func quarry_list(id C.quarry_db, folder *C.const_char, t C.quarry_type) C.quarry_handles {
	return call(id, shared, func(d *database) (C.quarry_handles, error) {
		var typeName string
		if t != 0 && t != C.QUARRY_TYPE_UNKNOWN { // whose assets go by their own types' names
			typeName = d.typeName(t)
		}
		var assets []handle.Handle
		for _, info := range d.List(text("folder", folder), typeName) {
			if h, err := d.FindID(info.ID); err == nil && (t == 0 || d.typeOf(C.quarry_handle(h)) == t) {
				assets = append(assets, h)
			}
		}
		return d.loans.handles(assets), nil
	})
}

//export quarry_load
func quarry_load(id C.quarry_db, name *C.const_char) C.quarry_handle {
	return call(id, exclusive, func(d *database) (C.quarry_handle, error) {
		return found(d.Load(context.Background(), text("name", name)))
	})
}

//export quarry_acquire
func quarry_acquire(id C.quarry_db, h C.quarry_handle) C.bool {
	return do(id, anyTime, func(d *database) error {
		if !d.Acquire(handle.Handle(h)) {
			return stale(h, "an asset")
		}
		return nil
	})
}

//export quarry_release
func quarry_release(id C.quarry_db, h C.quarry_handle) C.bool {
	return do(id, anyTime, func(d *database) error {
		if !d.Release(handle.Handle(h)) {
			return stale(h, "an asset that you have a reference to")
		}
		return nil
	})
}

//export quarry_collect
func quarry_collect(id C.quarry_db) C.bool {
	return do(id, anyTime, func(d *database) error {
		d.Collect()
		return nil
	})
}

//export quarry_get_state
func quarry_get_state(id C.quarry_db, h C.quarry_handle) C.quarry_state {
	return call(id, anyTime, func(d *database) (C.quarry_state, error) {
		state := d.State(handle.Handle(h))
		if state == db.NotLoaded {
			if _, ok := d.Info(handle.Handle(h)); !ok {
				return 0, stale(h, "an asset")
			}
		}
		return C.quarry_state(state) + C.QUARRY_STATE_NOT_LOADED, nil // C keeps zero for failure
	})
}

//export quarry_get_info
func quarry_get_info(id C.quarry_db, h C.quarry_handle, info *C.quarry_info) C.bool {
	return do(id, shared, func(d *database) error {
		required("info", info)
		i, ok := d.Info(handle.Handle(h))
		if !ok {
			return stale(h, "an asset")
		}
		result := C.quarry_info{
			pak: d.loans.text(i.Pak), bytes: C.uint64_t(i.Bytes), references: C.uint32_t(i.Refs),
			revision: C.uint32_t(i.Revision), uuid: *as[[16]C.uint8_t](&i.ID),
		}
		if i.Err != nil {
			result.error = d.loans.text(i.Err.Error())
		}
		deliver(info, result)
		return nil
	})
}

//export quarry_get_property
func quarry_get_property(id C.quarry_db, h C.quarry_handle, name *C.const_char, property *C.quarry_property) C.bool {
	return do(id, shared, func(d *database) (err error) {
		required("property", property)
		called, props := text("name", name), d.graph.Props(handle.Handle(h))
		if d.typeOf(h) != C.QUARRY_TYPE_TRANSFORM {
			if props, err = d.Props(handle.Handle(h)); err != nil {
				return err
			}
		}
		var p C.quarry_property
		switch v := props.Get(called).(type) {
		case bool:
			if p.kind = C.QUARRY_PROPERTY_BOOL; v {
				p.integer = 1
			}
		case int64:
			p.kind, p.integer, p.number = C.QUARRY_PROPERTY_INTEGER, C.int64_t(v), C.double(v)
		case float64:
			p.kind, p.number = C.QUARRY_PROPERTY_NUMBER, C.double(v)
		case string:
			p.kind, p.text, p.count = C.QUARRY_PROPERTY_TEXT, d.loans.text(v), C.size_t(len(v))
		case []float64:
			p.kind, p.numbers, p.count = C.QUARRY_PROPERTY_NUMBERS, lend[C.double](&d.loans, v), C.size_t(len(v))
		default:
			return failf(C.QUARRY_NOT_FOUND, "there is no property %q", called)
		}
		deliver(property, p)
		return nil
	})
}
