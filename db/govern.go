package db

import (
	"cmp"
	"time"

	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/internal/governor"
	"github.com/quarry/quarry/profile"
)

// replanEvery is the frames between looks at whether lowered detail is where it is least seen.
const replanEvery = 16

// SetProfile applies a device's budgets from the next Update on. Where CPUMemory, ReadRate
// or Workers is zero, the database's Options apply. The other budgets need a [GPU], and
// for them zero is no limit. Only the owner may call it.
func (d *DB) SetProfile(b profile.Budget) {
	b.GPUMemory, b.Triangles, b.FrameTime = max(b.GPUMemory, 0), max(b.Triangles, 0), max(b.FrameTime, 0)
	if !d.lock() {
		return
	}
	old := d.profile
	d.profile = b // loads read it under the lock
	d.mu.Unlock()
	d.SetBudget(cmp.Or(int64(b.CPUMemory), d.options.Budget, DefaultBudget))
	d.SetReadRate(cmp.Or(b.ReadRate, d.options.ReadRate))
	d.jobs.SetStreamers(cmp.Or(b.Workers, d.options.Jobs.Streamers))
	g := d.gpu
	if g == nil || b == old {
		return
	}
	if g.replan = true; governor.Raised(int64(old.GPUMemory), int64(b.GPUMemory)) || old.Quality != b.Quality {
		for _, c := range g.contents {
			c.Settled = false
		}
	}
	if governor.Raised(old.Triangles, b.Triangles) {
		g.triangles.Reset()
	}
	if old.FrameTime != b.FrameTime {
		g.pace = governor.Pace{}
	}
}

// setFirstProfile applies the default budgets, but for what the Options have chosen.
func (d *DB) setFirstProfile() {
	if b := profile.Default(); b != (profile.Budget{}) {
		if d.options.Budget != 0 {
			b.CPUMemory = 0
		}
		d.SetProfile(b)
	}
}

// Profile returns what SetProfile was last given, and before that [profile.Default].
func (d *DB) Profile() profile.Budget { return d.profile }

// Filtering returns how the profile's texture quality asks samplers to be set.
func (g *GPU) Filtering() profile.Filtering { return g.db.profile.Quality.Filtering() }

// ReportFrame tells the governor how long a frame's work took, without any wait for the
// display. While frames keep missing the profile's frame time, meshes lose detail.
func (g *GPU) ReportFrame(took time.Duration) { g.pace.Observe(took, g.db.profile.FrameTime) }

// GPUStats are a GPU's counts, as of the last Update.
type GPUStats struct {
	gpu.Stats // of the device

	WantedBytes     int64 // what the assets that have references would take with nothing lowered
	Lowered         int   // how many are coarser than that to save memory, counting shared data once
	Triangles       int64 // that See has given since the last Update
	WantedTriangles int64 // what it would have given before that Update, with nothing lowered

	// A pressure is a demand over its budget, or 0 without a budget. Above 1 detail is being
	// lowered, and an engine may want to cut back on shaders or physics. Pressure is the highest.
	Pressure                                        float64
	MemoryPressure, TrianglePressure, FramePressure float64
}

// Stats returns a copy of the current counts.
func (g *GPU) Stats() GPUStats {
	s := GPUStats{
		Stats: g.queue.Stats(), WantedBytes: g.memory.Wanted, Lowered: g.memory.Lowered,
		Triangles: g.drawn, WantedTriangles: g.triangles.Wanted, FramePressure: g.pace.Load,
	}
	if budget := g.db.profile.GPUMemory; budget != 0 {
		s.MemoryPressure = float64(s.WantedBytes) / float64(budget)
	}
	if budget := g.db.profile.Triangles; budget != 0 {
		s.TrianglePressure = float64(s.WantedTriangles) / float64(budget)
	}
	s.Pressure = max(s.MemoryPressure, s.TrianglePressure, s.FramePressure)
	return s
}

// govern brings the levels of detail in line with the budgets, and reports what that has changed.
func (g *GPU) govern() {
	memory, triangles := int64(g.db.profile.GPUMemory), g.db.profile.Triangles
	if g.sighted {
		g.triangles.Settle(triangles, g.pace.Share())
	}
	if g.replan || g.memory.Lowered > 0 && g.frame%replanEvery == 0 {
		g.plan(memory)
	}
	if memory != 0 {
		g.evictCached(memory - g.memory.Planned)
	} else {
		g.evictCached(g.db.metrics.Budget) // as much as would be cached without a GPU
	}
	g.sighted, g.drawn, g.replan = false, 0, false // eviction changes no level, so it needs no new plan

	lowered := g.memory.Lowered > 0 || g.triangles.Rung > 0
	over := memory != 0 && g.memory.Planned > memory || triangles != 0 && g.triangles.Planned > triangles
	switch {
	case lowered && !g.lowered:
		g.emit(DetailLowered, 0)
	case !lowered && g.lowered:
		g.emit(DetailRestored, 0)
	}
	if over && !g.over {
		g.emit(OverGPUBudget, 0)
	}
	g.lowered, g.over = lowered, over
}

// plan shares GPU memory out among the contents that have references.
func (g *GPU) plan(budget int64) {
	if g.items, g.cached = g.items[:0], 0; g.residents > 0 {
		g.items = append(g.items, &g.standInBytes)
	}
	for _, c := range g.contents {
		if !c.active() {
			g.cached += c.Bytes[c.Level]
			continue
		}
		if c.Visibility = 0; c.texture {
			c.Finest = min(g.db.profile.Quality.SkippedMips(), len(c.Bytes)-1)
		}
		for _, r := range c.users {
			c.Visibility = max(c.Visibility, r.visibility(g.frame))
		}
		g.items = append(g.items, &c.Item)
	}
	g.memory.Plan(g.items, budget)
	clear(g.items)
	for _, c := range g.contents {
		for _, r := range c.users {
			if levels := (gpu.Range{First: max(c.Level, r.preview)}); levels != r.upload.Range() {
				r.upload.SetRange(levels)
				r.err = nil
				g.watch(r)
			}
		}
	}
}

// evictCached evicts unreferenced GPU copies, the least recently used first, until the rest fit in room.
func (g *GPU) evictCached(room int64) {
	for e := range g.db.cachedAssets {
		if g.cached <= max(room, 0) {
			return
		}
		if e.resident == nil || e.resident.content.active() {
			continue
		}
		if c := e.resident.content; len(c.users) == 1 {
			g.cached -= c.Bytes[c.Level]
		}
		g.db.evictAsset(e)
		g.syncTouched()
	}
}

// visibility returns an asset's size on screen in pixels, which fades once it is out of view.
func (r *resident) visibility(frame uint64) float32 {
	const fading = 30 // frames
	age := 1 + float32(frame-r.seen)/fading
	return r.pixels / (age * age * age)
}

// sight notes the size on screen of an asset, which may be nil.
func (g *GPU) sight(e *entry, pixels float32) {
	if e != nil && e.resident != nil {
		r := e.resident
		r.pixels, r.seen = max(r.visibility(g.frame), pixels), g.frame
	}
}
