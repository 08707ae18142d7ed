package db

import (
	"container/list"
	"context"
	"fmt"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/jobs"
)

// A Request follows some assets, and all that they depend on, until each is ready
// or has failed. It holds a reference to them until it is released or cancelled.
// Requests for the same asset share one load. All its methods but Wait are safe at
// any time.
type Request struct {
	db      *DB
	handles []handle.Handle
	fence   jobs.Fence

	// Guarded by the database's lock:
	roots       []*entry // nil once released
	waiting     int
	watched     []*entry      // those whose waiters it has joined
	listed      *list.Element // among those that are waiting; nil once all have arrived
	done        bool
	err         error
	final       Progress // as of its release
	callbacks   []func(error)
	stopWatcher func() bool
	wake        func() // if not nil, ends a Wait
}

// Progress is how much of a request has arrived. Bytes are as stored.
type Progress struct {
	Assets, TotalAssets int
	Bytes, TotalBytes   int64
}

// Load finds an asset, waits until it and all that it depends on are ready, and
// returns it with a reference to Release. On failure the error is a *ChainError, or
// the context's, and there is no reference. Only the owner may call it.
func (d *DB) Load(ctx context.Context, name string) (handle.Handle, error) {
	r, err := d.Request(ctx, jobs.High, name)
	if err != nil {
		return 0, err
	}
	defer r.Release()
	if err := r.Wait(ctx); err != nil {
		return 0, err
	}
	d.Acquire(r.Handle())
	return r.Handle(), nil
}

// Request starts loading the named assets, and does not wait. If the context ends
// before they have arrived, the request is cancelled and released. The error is that
// of Find. Request is safe at any time.
func (d *DB) Request(ctx context.Context, p jobs.Priority, assets ...string) (*Request, error) {
	if !d.lock() {
		return nil, ErrClosed
	}
	defer d.mu.Unlock()
	roots := make([]*entry, len(assets))
	for i, name := range assets {
		var err error
		if roots[i], err = d.find(name); err != nil {
			return nil, err
		}
	}
	return d.request(ctx, p, roots)
}

// RequestFolder is Request for every asset in a folder and those below it. The
// folder "" has them all. Releasing the request once it is done leaves them cached.
// RequestFolder is safe at any time.
func (d *DB) RequestFolder(ctx context.Context, p jobs.Priority, folder string) (*Request, error) {
	if !d.lock() {
		return nil, ErrClosed
	}
	defer d.mu.Unlock()
	var roots []*entry
	for _, info := range d.list(folder, "") {
		e, err := d.resolve(asset.Dep{ID: info.ID, Name: info.Name})
		if err != nil {
			return nil, err
		}
		roots = append(roots, e)
	}
	if roots == nil && folder != "" {
		return nil, fmt.Errorf("the folder %s: %w", names.Printable(folder), ErrNotFound)
	}
	return d.request(ctx, p, roots)
}

func (d *DB) request(ctx context.Context, p jobs.Priority, roots []*entry) (*Request, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r := &Request{db: d, roots: roots, handles: make([]handle.Handle, len(roots))}
	for i, e := range roots {
		r.handles[i] = e.handle
		e.requested++
		d.acquire(e, p)
	}
	r.fence.Add(1)
	r.listed = d.requests.PushBack(r)
	r.stopWatcher = context.AfterFunc(ctx, func() { r.cancel(context.Cause(ctx), false) })
	r.watch()
	return r, nil
}

// Release gives back the request's references, which cancels whatever nothing
// else needs. Calling it again does nothing.
func (r *Request) Release() { r.cancel(context.Canceled, true) }

// Handle returns the first asset that was asked for, or zero if there was none.
func (r *Request) Handle() handle.Handle {
	if len(r.handles) == 0 {
		return 0
	}
	return r.handles[0]
}

// Handles returns all the assets that were asked for. Do not change the slice.
func (r *Request) Handles() []handle.Handle { return r.handles }

// Fence returns the fence that is signalled, with the request's error, once every
// load has finished. That takes no Update; but it is the next Update, or Wait, that
// makes the assets Ready.
func (r *Request) Fence() *jobs.Fence {
	r.db.exemptFenced(r)
	return &r.fence
}

// Done reports whether every asset is Ready or Failed, or the request was cancelled.
func (r *Request) Done() bool {
	r.db.mu.Lock()
	defer r.db.mu.Unlock()
	return r.done
}

// Err returns, once every load has finished, a *ChainError for each that failed,
// joined; or the cause of the request's cancellation.
func (r *Request) Err() error {
	r.db.mu.Lock()
	defer r.db.mu.Unlock()
	return r.err
}

// OnDone has callback run inside the first Update at which the request is done,
// with its error.
func (r *Request) OnDone(callback func(error)) {
	d := r.db
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.callbacks = append(r.callbacks, callback); r.listed == nil {
		d.arrived = append(d.arrived, r)
		d.chores.Store(true)
	}
}

// Raise lifts the priority of all that the request has yet to read.
func (r *Request) Raise(p jobs.Priority) {
	if r.db.lock() {
		defer r.db.mu.Unlock()
		r.raise(p)
	}
}

func (r *Request) raise(p jobs.Priority) {
	for _, e := range r.roots {
		r.db.raise(e, p)
	}
}

// Progress returns how much has arrived or failed. Over the budget, the rest may wait for an Update.
func (r *Request) Progress() Progress {
	r.db.mu.Lock()
	defer r.db.mu.Unlock()
	if r.roots == nil || r.db.closed {
		return r.final
	}
	return r.progress()
}

func (r *Request) progress() (p Progress) {
	r.walk(func(e *entry, _ []*entry) {
		bytes := e.downloadBytes()
		p.TotalAssets, p.TotalBytes = p.TotalAssets+1, p.TotalBytes+bytes
		if !e.pending() {
			p.Assets, p.Bytes = p.Assets+1, p.Bytes+bytes
		}
	})
	return p
}

// Wait blocks until every load has finished, makes the assets Ready or Failed, and
// returns Err. Meanwhile the caller's thread helps to decode. If the context ends
// first it returns that error, and the request goes on. Only the owner may call it.
func (r *Request) Wait(ctx context.Context) error {
	d := r.db
	if !d.lock() {
		return ErrClosed
	}
	defer d.refit()
	defer d.mu.Unlock()
	if r.rewatch(); r.listed != nil {
		r.block(ctx)
	}
	if d.closed {
		return ErrClosed
	}
	if r.listed != nil {
		return context.Cause(ctx)
	}
	var needed []*entry
	r.walk(func(e *entry, _ []*entry) { needed = append(needed, e) })
	for _, e := range needed {
		d.publish(e)
	}
	r.done = true
	return r.err
}

// block lets go of the lock until the request or the context ends.
func (r *Request) block(ctx context.Context) {
	d := r.db
	var either jobs.Fence
	either.Add(1)
	r.wake, d.awaited = sync.OnceFunc(func() { either.Finish(nil) }), r
	d.exemptAwaited()
	d.wakeReaders() // they may have been waiting for an Update
	defer context.AfterFunc(ctx, r.wake)()
	d.mu.Unlock()
	_ = d.jobs.Wait(&either) // it is given no error
	d.mu.Lock()
	r.wake, d.awaited = nil, nil
}
