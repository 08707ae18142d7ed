package db

import (
	"errors"
	"slices"
)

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
	r.watched = nil
	r.walk(func(e *entry, chain []*entry) {
		err := e.err
		if e.load != nil {
			err, published = e.load.err, false
		}
		if e.pending() {
			e.waiters, r.watched = append(e.waiters, r), append(r.watched, e)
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
		if r.waiting--; r.waiting == 0 {
			r.watch()
		}
	}
}

func (r *Request) unwatch() {
	for _, e := range r.watched {
		e.waiters = slices.DeleteFunc(e.waiters, func(waiter *Request) bool { return waiter == r })
	}
	r.watched, r.waiting = nil, 0
}

// rewatch stops a request from waiting for what, since a reload, it no longer needs.
func (r *Request) rewatch() {
	if r.listed != nil {
		r.unwatch()
		r.watch()
	}
}

// deferRequests keeps every request from ending, while the assets are only partly
// up to date, until resume is called.
func (d *DB) deferRequests() (resume func()) {
	var deferred []*Request
	for at := d.requests.Front(); at != nil; at = at.Next() {
		r := at.Value.(*Request)
		r.unwatch()
		deferred = append(deferred, r)
	}
	return func() {
		for _, r := range deferred {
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
	if r.wake != nil {
		r.wake()
	}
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
		r.unwatch()
		r.end(cause)
	}
	roots := r.roots
	r.roots = nil
	for _, e := range roots {
		e.requested--
		d.release(e)
	}
}
