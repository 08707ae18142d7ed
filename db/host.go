package db

import (
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/jobs"
)

// host is the database as its scene graph sees it. The graph's references are
// counted apart from the program's, so that no stray Release can take one away.
type host struct{ *DB }

func (d host) Resolve(dep asset.Dep) (handle.Handle, error) {
	if !d.lock() {
		return 0, ErrClosed
	}
	defer d.mu.Unlock()
	return handleOf(d.resolve(dep))
}

func (d host) Acquire(h handle.Handle) bool {
	return d.with(h, func(e *entry) { d.acquire(e, jobs.Normal) })
}

func (d host) Release(h handle.Handle) { d.with(h, d.release) }

func (d host) OpenScene(h handle.Handle) (asset.SceneColumns, func(), error) {
	defer d.refit()
	d.mu.Lock()
	defer d.mu.Unlock()
	e := d.entry(h)
	d.acquire(e, jobs.Normal)
	d.loadNow(e)
	if e.state() != Ready || e.wanted != e.current {
		err := e.err
		d.release(e)
		return asset.SceneColumns{}, nil, err
	}
	blobs := slices.Clone(e.blobs)
	for _, b := range blobs {
		b.users, b.opens = b.users+1, b.opens+1
	}
	done := func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, b := range blobs {
			b.opens--
		}
		d.releaseBlobs(blobs)
		d.release(e)
	}
	return Get(d.DB, asset.SceneType, h).Columns(e.parts, e.current.depList()), done, nil
}
