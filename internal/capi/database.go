package capi

// #include "bridge.h"
import "C"

import (
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/internal/version"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/scenegraph"
)

// A database is what a quarry_db stands for.
type database struct {
	*db.DB
	graph *scenegraph.Graph

	turns  sync.RWMutex // whoever holds it exclusively is the DB's owner
	closed atomic.Bool
	broken atomic.Pointer[failure]

	loans    loans
	requests table[db.Request]
	bindings table[binding]
	views    table[view]

	gpu    *db.GPU // nil without a device
	device *device
	upload gpu.Budget
}

// maxWorkers is far beyond any machine, and refuses a number that was negative.
const maxWorkers = 4096

//export quarry_api_version
func quarry_api_version() C.uint32_t { return C.QUARRY_API_VERSION }

var versionText = sync.OnceValue(func() *C.char {
	room := C.libquarry_version[0 : len(C.libquarry_version)-1] // and then a NUL
	copy(raw.Bytes(room), version.String())
	return &room[0]
})

//export quarry_version
func quarry_version() *C.const_char { return versionText() }

//export quarry_open
func quarry_open(options *C.const_options) (id C.quarry_db) {
	defer catch(new(atomic.Pointer[failure]))
	if inCallback() {
		fail(errInCallback)
		return id
	}
	o := optional(options)
	if unused("options", o.reserved[:]); o.workers > maxWorkers {
		refuse("options.workers cannot be %d", o.workers)
	}
	opened, err := db.Open(db.Options{NoMap: bool(o.no_mapping), Jobs: jobs.Options{Workers: int(o.workers), NoPin: bool(o.no_pinning)}})
	if err != nil {
		fail(err)
		return id
	}
	d := &database{DB: opened, graph: opened.Scene(), loans: loans{copies: map[string]*loan{}}}
	d.requests.kind, d.bindings.kind, d.views.kind = "request", "binding", "view"
	id.id = newID()
	databases.set(id.id, d)
	return id
}

//export quarry_close
func quarry_close(id C.quarry_db) C.bool {
	return do(id, closing, func(d *database) error {
		d.closed.Store(true)
		databases.set(id.id, nil)
		err := d.Close()
		for _, v := range d.views.items {
			v.free()
		}
		d.device.free()
		d.loans.free()
		return err
	})
}

//export quarry_update
func quarry_update(id C.quarry_db, seconds C.float) C.bool {
	return do(id, exclusive, func(d *database) error {
		duration("seconds", seconds)
		d.Animator().Advance(float32(seconds))
		d.Update()
		d.loans.recall()
		return nil
	})
}

//export quarry_get_events
func quarry_get_events(id C.quarry_db) C.quarry_events {
	return call(id, shared, func(d *database) (C.quarry_events, error) {
		events := make([]C.quarry_event, len(d.Events()))
		for i, e := range d.Events() {
			events[i] = C.quarry_event{asset: C.quarry_handle(e.Asset), kind: C.quarry_event_kind(e.Kind)}
		}
		return C.quarry_events{items: lend[C.quarry_event](&d.loans, events), count: C.size_t(len(events))}, nil
	})
}

var qualities = [...]profile.Quality{
	C.QUARRY_QUALITY_HIGH: profile.HighQuality, C.QUARRY_QUALITY_MEDIUM: profile.MediumQuality, C.QUARRY_QUALITY_LOW: profile.LowQuality,
}

//export quarry_set_budget
func quarry_set_budget(id C.quarry_db, budget *C.const_budget) C.bool {
	return do(id, exclusive, func(d *database) error {
		b := optional(budget)
		if unused("budget", b.reserved[:]); b.textures > C.QUARRY_QUALITY_LOW {
			refuse("budget.textures cannot be %d", b.textures)
		}
		upload := gpu.Budget{Bytes: amount(b.upload_bytes), Time: duration("budget.upload_seconds", b.upload_seconds)}
		d.SetProfile(profile.Budget{
			CPUMemory: profile.Bytes(amount(b.cpu_memory)), GPUMemory: profile.Bytes(amount(b.gpu_memory)),
			Triangles: amount(b.triangles), ReadRate: amount(b.read_rate),
			FrameTime: duration("budget.frame_seconds", b.frame_seconds), Quality: qualities[b.textures],
		})
		if d.upload = upload; d.gpu != nil {
			d.gpu.SetUploadBudget(upload)
		}
		return nil
	})
}

//export quarry_get_stats
func quarry_get_stats(id C.quarry_db, stats *C.quarry_stats) C.bool {
	return do(id, exclusive, func(d *database) error {
		m := d.Metrics()
		*required("stats", stats) = C.quarry_stats{
			nodes: C.uint64_t(d.graph.Len()), pending_loads: C.uint64_t(m.Queued + m.InFlight),
			cpu_bytes: C.uint64_t(m.Bytes), peak_cpu_bytes: C.uint64_t(m.PeakBytes),
			bytes_read: C.uint64_t(m.BytesRead), evictions: C.uint64_t(m.Evictions),
		}
		if d.gpu != nil {
			g := d.gpu.Stats()
			stats.gpu_bytes, stats.triangles = C.uint64_t(g.Bytes), C.uint64_t(g.Triangles)
			stats.pressure, stats.uploaded = C.float(g.Pressure), C.bool(d.gpu.Settled())
		}
		return nil
	})
}
