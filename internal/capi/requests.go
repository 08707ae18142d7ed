package capi

// #include "bridge.h"
import "C"

import (
	"context"

	"github.com/quarry/quarry/jobs"
)

//export quarry_begin_request
func quarry_begin_request(id C.quarry_db, list *C.const_string, count C.size_t, priority C.quarry_priority) C.quarry_request {
	return call(id, anyTime, func(d *database) (C.quarry_request, error) {
		var assets []string
		for _, name := range array[*C.const_char]("names", list, count) {
			assets = append(assets, text("a name", name))
		}
		priority = min(max(priority, C.QUARRY_PRIORITY_LOW), C.QUARRY_PRIORITY_CRITICAL)
		r, err := d.Request(context.Background(), jobs.Priority(priority), assets...)
		if err != nil {
			return C.quarry_request{}, err
		}
		return C.quarry_request{id: d.requests.add(r)}, nil
	})
}

//export quarry_get_progress
func quarry_get_progress(id C.quarry_db, request C.quarry_request, progress *C.quarry_progress) C.bool {
	return do(id, anyTime, func(d *database) error {
		required("progress", progress)
		r, err := d.requests.find(request.id)
		if err != nil {
			return err
		}
		done := r.Done() // first, so that the counts are never behind it
		p := r.Progress()
		*progress = C.quarry_progress{
			assets: C.uint64_t(p.Assets), total_assets: C.uint64_t(p.TotalAssets),
			bytes: C.uint64_t(p.Bytes), total_bytes: C.uint64_t(p.TotalBytes),
			done: C.bool(done), failed: C.bool(done && r.Err() != nil),
		}
		return nil
	})
}

//export quarry_wait
func quarry_wait(id C.quarry_db, request C.quarry_request) C.bool {
	return do(id, exclusive, func(d *database) error {
		r, err := d.requests.find(request.id)
		if err != nil {
			return err
		}
		return r.Wait(context.Background())
	})
}

//export quarry_end_request
func quarry_end_request(id C.quarry_db, request C.quarry_request) C.bool {
	return do(id, anyTime, func(d *database) error {
		r, err := d.requests.take(request.id)
		if err == nil {
			r.Release()
		}
		return err
	})
}
