package db

import (
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/jobs"
)

const (
	previewAfter = 2        // Updates for which a texture has been Loading
	previewBytes = 32 << 10 // the most that its coarse mips take
	largePixels  = 256      // on screen, from which an asset goes before the others that are seen
)

// watch has every Update look after r, until it has nothing left to wait for.
func (g *GPU) watch(r *resident) {
	if !r.busy {
		r.busy, g.busy = true, append(g.busy, r)
	}
}

// prepare readies a resident for the queue's Update.
func (g *GPU) prepare(r *resident) {
	if l := r.reread; l != nil && l.finished {
		g.deliver(r, l)
	}
	if r.upload != nil {
		r.upload.SetPriority(g.priority(r))
	}
}

// priority ranks an upload by its load priority, and then: what frees memory or replaces
// a placeholder in view, what is large on screen, what is seen at all, and the rest.
func (g *GPU) priority(r *resident) int {
	if !r.active {
		return math.MinInt
	}
	finest, usable := r.upload.Nearest(0)
	rank := 0
	switch pixels := r.visibility(g.frame); {
	case usable && finest < r.content.Level, !usable && pixels >= 1:
		rank = 3
	case pixels >= largePixels:
		rank = 2
	case pixels >= 1:
		rank = 1
	}
	return 4*int(r.entry.priority) + rank
}

// followUploads acts on what the queue's Update has done.
func (g *GPU) followUploads() {
	for _, u := range g.queue.Changed() {
		if e := g.db.entry(u.Asset); e != nil && e.resident != nil {
			g.watch(e.resident)
		}
	}
	g.uploading = false
	g.busy = slices.DeleteFunc(g.busy, func(r *resident) bool {
		e := r.entry
		r.busy = e.resident == r && (e.touched || g.follow(r) || e.load != nil)
		g.uploading = g.uploading || g.err == nil && r.upload != nil && r.upload.State() == gpu.Uploading
		return !r.busy
	})
	for _, b := range g.unpinned {
		if g.lent[b]--; g.lent[b] <= 0 {
			delete(g.lent, b)
		}
	}
	g.db.releaseBlobs(g.unpinned)
	g.unpinned = slices.Delete(g.unpinned, 0, len(g.unpinned))
}

// follow takes a resident's next step, and reports whether it has more to wait for.
func (g *GPU) follow(r *resident) bool {
	e := r.entry
	if r.upload == nil {
		loading := e.state() == Loading
		if r.waited++; loading && r.waited == previewAfter {
			g.beginPreview(r)
		}
		return loading
	}
	switch state := r.upload.State(); {
	case state == gpu.Uploading || r.reread != nil:
		return true
	case state == gpu.Failed:
		g.fail(r, r.upload.Err())
	case state == gpu.NeedsData && r.err == nil:
		g.feed(r)
		return r.active || r.upload.State() == gpu.Uploading
	case state == gpu.Whole && (!e.keepParts || !e.dropped): // or else the error may be the CPU copy's
		r.err = nil
	}
	if r.preview == 0 {
		g.balance(r)
	}
	return r.preview != 0 || r.reread != nil
}

// beginPreview has the coarse mips of a large texture read ahead of its load, which is slow.
func (g *GPU) beginPreview(r *resident) {
	e := r.entry
	if e.info.ID != asset.TextureType.ID() || e.priority == jobs.Critical {
		return
	}
	sizes, tail := e.current.shape.PartSizes, int64(0)
	first := len(sizes)
	for ; first > 0 && tail+sizes[first-1] <= previewBytes; first-- {
		tail += sizes[first-1]
	}
	if first < 2+g.db.unwantedMips(e) || first == len(sizes) {
		return
	}
	if g.admit(r); r.upload != nil {
		r.preview = first
	}
}

// feed gets an upload the data that it lacks.
func (g *GPU) feed(r *resident) {
	switch e := r.entry; {
	case e.blobs != nil:
		g.supply(r, e.blobs)
	case !r.content.active(): // the device was lost, and nothing needs the asset
		g.db.unloads = append(g.db.unloads, e)
		g.db.chores.Store(true)
	case r.active && !slices.ContainsFunc(r.content.users, func(user *resident) bool { return user.reread != nil }):
		g.reread(r, slices.Compact(slices.Sorted(r.upload.Missing())))
	}
}

// balance drops the CPU copy of an asset that is whole on the GPU, or brings back one that is to be kept.
func (g *GPU) balance(r *resident) {
	switch e := r.entry; {
	case r.mount == nil:
	case !e.keepParts && !e.dropped && r.upload.State() == gpu.Whole:
		g.db.releaseBlobs(e.blobs)
		e.blobs, e.parts, e.dropped = nil, nil, true
	case e.keepParts && e.dropped && r.err == nil:
		all := make([]asset.Part, len(r.source.Parts()))
		for i := range all {
			all[i] = asset.Part(i + 1)
		}
		g.reread(r, all)
	}
}

// supply lends the queue some of an asset's data, by part. The rest is nil.
func (g *GPU) supply(r *resident, blobs []*blob) {
	blobs = slices.Clone(blobs)
	parts := make([][]byte, len(blobs))
	for i, b := range blobs {
		if b != nil {
			b.users++
			g.lent[b]++
			parts[i] = b.data
		}
	}
	r.upload.Supply(parts, func() { g.unpinned = append(g.unpinned, blobs...) })
}

// locate says where r is to be read again from. A pak that has been closed is nowhere.
func (g *GPU) locate(r *resident, v *version) {
	if r.reread != nil {
		g.db.stop(r.reread)
	}
	old := r.mount
	if r.mount, r.source, r.reread = nil, v.source, nil; v.mount != nil && v.mount.users > 0 {
		r.mount = v.mount
		r.mount.users++
	}
	if old != nil {
		g.db.leave(old)
	}
}

// reread starts reading some of an asset's parts, in order, beside any load that it has.
func (g *GPU) reread(r *resident, parts []asset.Part) {
	e, stored := r.entry, r.source.Parts()
	l := g.db.newLoad(e, r.version)
	l.only = parts
	l.version.mount, l.version.source = r.mount, r.source
	for _, p := range parts {
		if int(p) > len(stored) {
			g.fail(r, about(r.source, fmt.Errorf("its layout needs part %d, and it has %d", p, len(stored))))
			return
		}
		l.parts = append(l.parts, stored[p-1])
	}
	if len(parts) == 0 {
		return
	}
	priority := e.priority
	if r.preview != 0 {
		priority = max(priority, min(priority+1, jobs.High))
	}
	r.reread = l
	r.mount.users++
	g.db.enqueue(l, priority)
}

// deliver hands over what reread has brought in.
func (g *GPU) deliver(r *resident, l *load) {
	if r.reread = nil; l.err != nil {
		if r.preview == 0 { // or else its load will meet the fault too, and report it
			g.fail(r, l.err)
		}
		r.err = l.err
		return
	}
	blobs := make([]*blob, len(r.source.Parts()))
	for i, p := range l.only {
		blobs[p-1] = l.blobs[i]
	}
	g.supply(r, blobs)
	if e := r.entry; e.keepParts && e.dropped && len(l.only) == len(blobs) {
		e.blobs, e.parts, e.dropped = blobs, dataOf(nil, blobs), false
		return
	}
	g.db.releaseBlobs(blobs)
}
