package db

import (
	"slices"

	"github.com/quarry/quarry/asset"
)

// Loads read no more than a GPU will take, and not much sooner than there is room for.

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

// congested reports whether loads should wait for an Update to free memory, by evicting or
// by uploading. They never do while the owner may be blocked on a request instead.
func (d *DB) congested() bool {
	const slack = 8 // a full cache is always at its budget, and should not slow loads down
	if d.metrics.Bytes-d.metrics.Budget <= d.metrics.Budget/slack {
		return false
	}
	arrived := len(d.finished) > 0
	evicts, uploads := arrived && d.idle.first != nil, d.gpu != nil && (arrived || d.gpu.uploading)
	return (evicts || uploads) && d.awaited == nil && !slices.ContainsFunc(d.fenced, (*Request).unfinished)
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
