package capi

// #include "bridge.h"
import "C"

import (
	"maps"
	"sync"
	"sync/atomic"
)

// lastID is shared by all tables, so an id that goes to the wrong one finds nothing.
var lastID atomic.Uint64

func newID() C.uint64_t { return C.uint64_t(lastID.Add(1)) }

// A table holds the objects of one kind that a database has given ids to.
type table[T any] struct {
	kind  string
	mu    sync.Mutex
	items map[C.uint64_t]*T
}

func (t *table[T]) add(item *T) C.uint64_t {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items == nil {
		t.items = map[C.uint64_t]*T{}
	}
	id := newID()
	t.items[id] = item
	return id
}

func (t *table[T]) find(id C.uint64_t) (*T, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.found(id)
}

// take is find for the last time.
func (t *table[T]) take(id C.uint64_t) (*T, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.items, id)
	return t.found(id)
}

func (t *table[T]) found(id C.uint64_t) (*T, error) {
	if item := t.items[id]; item != nil {
		return item, nil
	}
	return nil, failf(C.QUARRY_STALE, "the %s is zero, has ended, or belongs to another database", t.kind)
}

// databases holds those that are open. Every call looks here, so it is read without a lock.
var databases directory

type directory struct {
	mu   sync.Mutex // for changes, each of which replaces the map
	open atomic.Pointer[map[C.uint64_t]*database]
}

func (r *directory) find(id C.uint64_t) *database { return optional(r.open.Load())[id] }

// set adds a database, or for nil removes it.
func (r *directory) set(id C.uint64_t, d *database) {
	r.mu.Lock()
	defer r.mu.Unlock()
	open := map[C.uint64_t]*database{}
	maps.Copy(open, optional(r.open.Load()))
	if open[id] = d; d == nil {
		delete(open, id)
	}
	r.open.Store(&open)
}
