package db

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"slices"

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
	over    chan struct{} // closed along with the fence

	// Guarded by the database's lock:
	roots       []*entry // nil once released
	waiting     int
	listed      *list.Element // among those that are waiting; nil once all have arrived
	done        bool
	err         error
	final       Progress // as of its release
	callbacks   []func(error)
	stopWatcher func() bool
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
	return d.request(ctx, p, assets)
}

// RequestFolder is Request for every asset in a folder and those below it. The
// folder "" has them all. Releasing the request once it is done leaves them cached.
func (d *DB) RequestFolder(ctx context.Context, p jobs.Priority, folder string) (*Request, error) {
	if !d.lock() {
		return nil, ErrClosed
	}
	defer d.mu.Unlock()
	var assets []string
	for _, info := range d.list(folder, "") {
		assets = append(assets, info.ID.String())
	}
	if assets == nil && folder != "" {
		return nil, fmt.Errorf("the folder %s: %w", names.Printable(folder), ErrNotFound)
	}
	return d.request(ctx, p, assets)
}

func (d *DB) request(ctx context.Context, p jobs.Priority, assets []string) (*Request, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := &Request{db: d, over: make(chan struct{})}
	for _, name := range assets {
		e, err := d.find(name)
		if err != nil {
			return nil, err
		}
		r.roots, r.handles = append(r.roots, e), append(r.handles, e.handle)
	}
	for _, e := range r.roots {
		d.acquire(e, p)
	}
	r.fence.Add(1)
	r.listed = d.requests.PushBack(r)
	r.stopWatcher = context.AfterFunc(ctx, func() { r.cancel(context.Cause(ctx), false) })
	r.watch()
	return r, nil
}

// walk visits each asset that the request needs once, with the chain that leads to it.
func (r *Request) walk(visit func(e *entry, chain []*entry)) {
	r.db.visit++
	var chain []*entry
	var descend func(entries []*entry)
	descend = func(entries []*entry) {
		for _, e := range entries {
			if e.visited != r.db.visit {
				e.visited, chain = r.db.visit, append(chain, e)
				visit(e, chain)
				descend(e.holding)
				chain = chain[:len(chain)-1]
			}
		}
	}
	descend(r.roots)
}

func (e *entry) pending() bool { return e.load != nil && !e.load.finished }

// watch waits on each load that is under way, or ends the request if there is none.
// It runs again when they have all finished, since an overlay may have added more.
func (r *Request) watch() {
	var failures []error
	published := true
	r.walk(func(e *entry, chain []*entry) {
		err := e.err
		if e.load != nil {
			err, published = e.load.err, false
		}
		if e.pending() {
			e.waiters = append(e.waiters, r)
			r.waiting++
		} else if err != nil {
			for _, step := range slices.Backward(chain) {
				if step != e || !errors.As(err, new(*ChainError)) {
					err = needs(step.Dep, err)
				}
			}
			failures = append(failures, err)
		}
	})
	if r.waiting == 0 {
		r.end(errors.Join(failures...))
		r.done = published
	}
}

// notify tells the requests that wait for an asset that it has arrived, if it has.
func (d *DB) notify(e *entry) {
	if e.pending() {
		return
	}
	waiters := e.waiters
	e.waiters = nil
	for _, r := range waiters {
		if r.waiting--; r.waiting == 0 && r.listed != nil {
			r.watch()
		}
	}
}

// end signals the fence, and leaves the rest to the next Update.
func (r *Request) end(err error) {
	d := r.db
	d.requests.Remove(r.listed)
	r.listed, r.err, r.done = nil, err, true
	r.stopWatcher()
	r.fence.Finish(err)
	close(r.over)
	d.arrived = append(d.arrived, r)
	d.chores.Store(true)
}

// complete marks the request as done, and appends its callbacks to calls.
func (r *Request) complete(calls []func()) []func() {
	for _, callback := range r.callbacks {
		calls = append(calls, func() { callback(r.err) })
	}
	r.done, r.callbacks = true, nil
	return calls
}

// cancel ends and releases a request that is still waiting; if always, it releases any.
func (r *Request) cancel(cause error, always bool) {
	d := r.db
	if !d.lock() {
		return
	}
	defer d.mu.Unlock()
	if r.roots == nil || (r.listed == nil && !always) {
		return
	}
	r.final = r.progress()
	if r.listed != nil {
		r.walk(func(e *entry, _ []*entry) {
			e.waiters = slices.DeleteFunc(e.waiters, func(waiter *Request) bool { return waiter == r })
		})
		r.end(cause)
	}
	roots := r.roots
	r.roots = nil
	for _, e := range roots {
		d.release(e)
	}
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
func (r *Request) Fence() *jobs.Fence { return &r.fence }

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
		for _, e := range r.roots {
			r.db.raise(e, p)
		}
	}
}

// Progress returns how much has arrived or failed.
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
// returns Err. If the context ends first it returns that error, and the request goes
// on. Only the owner may call it.
func (r *Request) Wait(ctx context.Context) error {
	d := r.db
	d.mu.Lock()
	paused := d.paused
	d.mu.Unlock()
	if paused {
		r.Raise(jobs.Critical)
	}
	select {
	case <-r.over:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if !d.lock() {
		return ErrClosed
	}
	defer d.refit()
	defer d.mu.Unlock()
	var needed []*entry
	r.walk(func(e *entry, _ []*entry) { needed = append(needed, e) })
	for _, e := range needed {
		d.publish(e)
	}
	r.done = true
	return r.err
}
