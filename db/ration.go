package db

import (
	"slices"

	"github.com/quarry/quarry/asset"
)

// With a GPU, loads read no more than it will take, and not much sooner than it can.

// unwantedMips returns how many of an asset's first parts the texture quality leaves out.
// A texture that was asked for by name or handle is read whole, since the caller may want its pixels.
func (d *DB) unwantedMips(e *entry) int {
	if d.gpu == nil || e.info.ID != asset.TextureType.ID() || d.gpu.options.Describers[e.info.Name] == nil ||
		e.keepParts || e.held+e.requested > 0 || e.wanted == nil {
		return 0
	}
	return max(min(d.profile.Quality.SkippedMips(), len(e.wanted.shape.PartSizes)-1), 0)
}

// takeOver gives the upload of an asset the blobs of a load that skipped some parts.
// The asset is then as one whose CPU copy has been dropped.
func (g *GPU) takeOver(e *entry, skipped int) {
	e.blobs, e.parts, e.dropped = append(make([]*blob, skipped), e.blobs...), nil, true
	g.sync(e)
	g.db.releaseBlobs(e.blobs)
	e.blobs, e.renewed = nil, false
	if r := e.resident; r == nil { // it has been released meanwhile
		g.db.unload(e)
	} else if r.upload == nil {
		g.db.unload(e)
		g.db.fail(e, r.err)
	}
}

// congested reports whether loads should wait for uploads to free memory. They never
// do while the owner may be blocked on a request, since only its Update uploads.
func (d *DB) congested() bool {
	const slack = 8 // a full cache is always at its budget, and should not slow loads down
	return d.gpu != nil && (d.gpu.uploading || len(d.finished) > 0) && d.metrics.Bytes-d.metrics.Budget > d.metrics.Budget/slack &&
		d.awaited == nil && !slices.ContainsFunc(d.fenced, (*Request).unfinished)
}

// exemptFenced notes that the owner may block on a request's fence.
func (d *DB) exemptFenced(r *Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.unfinished() {
		d.fenced = append(slices.DeleteFunc(d.fenced, func(other *Request) bool { return other == r || !other.unfinished() }), r)
		d.wakeReaders()
	}
}

func (r *Request) unfinished() bool { return r.listed != nil }
