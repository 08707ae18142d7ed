package db

import (
	"errors"
	"fmt"
	"sync"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/serialize/pak"
)

// cache is the part of a DB that holds bulk data, and keeps it within the budget.
type cache struct {
	memory  vmem.Arena
	scratch vmem.Arena // for compressed bytes, whose churn would cost memory its huge pages
	blobs   map[blobKey]*blob
	idle    chain[entry] // Ready assets without references, the least recently used first

	unloads []*entry
	collect bool

	litter     litter // let go of since the last Update, so perhaps still borrowed
	sweepable  litter
	sweepWork  sync.Cond
	spareBlobs spares[blob]
}

// A blob is the data of a part. All parts with the same content share one.
type blob struct {
	key   blobKey
	data  []byte
	users int
	opens int // those of the users that are the graph's, which has a scene's nodes open

	// Data that is used in place:
	mount *mount
	part  pak.Part
}

type blobKey struct {
	hash pak.Hash
	size int64
}

func (b *blob) bytes() int64 { return int64(cap(b.data)) }

type litter struct {
	blobs  []*blob
	mounts []*mount
}

func (l *litter) empty() bool { return len(l.blobs) == 0 && len(l.mounts) == 0 }

func (l *litter) clear() {
	clear(l.blobs)
	clear(l.mounts)
	l.blobs, l.mounts = l.blobs[:0], l.mounts[:0]
}

// dataOf lists the blobs' data, in the memory of spare if that has room.
func dataOf(spare [][]byte, blobs []*blob) [][]byte {
	parts := zeros(spare, len(blobs))
	for i, b := range blobs {
		parts[i] = b.data[:len(b.data):len(b.data)]
	}
	return parts
}

// admit counts a new blob as resident, with one user. If it is to be shared and
// its content has arrived meanwhile, admit returns that instead.
func (d *DB) admit(b *blob, share bool) *blob {
	if b.users = 1; b.mount != nil {
		b.mount.users++
	}
	d.metrics.Bytes += b.bytes()
	if twin := d.blobs[b.key]; share && twin != nil {
		d.releaseBlobs([]*blob{b})
		twin.users++
		return twin
	}
	if share {
		d.blobs[b.key] = b
	}
	d.metrics.PeakBytes = max(d.metrics.PeakBytes, d.metrics.Bytes)
	return b
}

func (d *DB) releaseBlobs(blobs []*blob) {
	for _, b := range blobs {
		if b == nil {
			continue
		}
		if b.users--; b.users > 0 {
			continue
		}
		if d.blobs[b.key] == b {
			delete(d.blobs, b.key)
		}
		d.metrics.Bytes -= b.bytes()
		d.litter.blobs = append(d.litter.blobs, b)
		if d.chores.Store(true); b.mount != nil {
			d.leave(b.mount)
		}
	}
}

// unshare keeps new loads from using the mapping of a pak that is being unmounted.
func (d *DB) unshare(m *mount) {
	for key, b := range d.blobs {
		if b.mount == m {
			delete(d.blobs, key)
		}
	}
}

// SetBudget changes the bytes of bulk data above which Update evicts unreferenced
// assets, the least recently used first. It is safe at any time.
func (d *DB) SetBudget(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.metrics.Budget = max(bytes, 0)
	d.chores.Store(true)
}

// Unload has the next Update evict an asset, whatever the budget. It is an error if
// the asset has references. Unload is safe at any time.
func (d *DB) Unload(h handle.Handle) error {
	err := fmt.Errorf("unloading an asset: %w", ErrStale)
	d.with(h, func(e *entry) {
		if err = nil; e.header.Refs > 0 {
			err = needs(e.Dep, errors.New("it is in use, so it cannot be unloaded"))
			return
		}
		d.unloads = append(d.unloads, e)
		d.chores.Store(true)
	})
	return err
}

// Collect has the next Update evict every asset that by then has no references. It is safe at any time.
func (d *DB) Collect() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.collect = true
	d.chores.Store(true)
}

func (d *DB) cacheIfIdle(e *entry) {
	if e.header.Refs == 0 && !e.cached.listed() && e.state() == Ready && !e.runtime() {
		d.idle.push(&e.cached, e)
		if e.wanted != e.current { // its reload failed, and only its users had a claim to the old data
			d.unloads = append(d.unloads, e)
		}
		d.chores.Store(true)
	}
}

func (d *DB) uncache(e *entry) {
	if e.cached.listed() {
		d.idle.remove(&e.cached)
	}
}

// unload lets go of an asset's data. Only the owner may.
func (d *DB) unload(e *entry) {
	d.uncache(e)
	d.releaseBlobs(e.blobs)
	e.blobs, e.parts, e.err, e.dropped = nil, nil, nil, false
	if e.state() == Ready {
		e.wasEvicted = true
		d.emit(AssetEvicted, e)
	}
	d.setState(e, e.absent())
}

// evictAsset is called only within Update, when nothing is borrowed.
func (d *DB) evictAsset(e *entry) {
	d.cancel(e)
	e.spareBlobs, e.spareParts = e.blobs, e.parts
	d.unload(e)
	clear(e.spareBlobs)
	clear(e.spareParts)
	if d.metrics.Evictions++; e.wanted != nil {
		d.adopt(e)
	}
}

// cachedAssets yields the assets that can be evicted, the least recently used first.
// The one that is yielded may be evicted.
func (d *DB) cachedAssets(yield func(*entry) bool) {
	for at := d.idle.first; at != nil; {
		e := at.item
		if at = at.next; !yield(e) {
			return
		}
	}
}

func (d *DB) evict() {
	for _, e := range d.unloads {
		if e.cached.listed() {
			d.evictAsset(e)
		}
	}
	for e := range d.cachedAssets {
		if !d.collect && d.metrics.Bytes <= d.metrics.Budget {
			break
		}
		if d.collect || !e.dropped {
			d.evictAsset(e)
		}
	}
	d.unloads, d.collect = nil, false
}

// sweep is the goroutine that gives memory back to the OS and closes paks, so that
// Update makes no system call.
func (d *DB) sweep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for l := (litter{}); !d.closed; {
		if d.sweepable.empty() {
			d.sweepWork.Wait()
			continue
		}
		l, d.sweepable = d.sweepable, l
		d.mu.Unlock()
		for _, b := range l.blobs {
			if b.mount == nil {
				d.memory.Free(b.data)
			} else if b.data != nil {
				b.mount.mapping.Discard(b.part.Offset, b.part.Stored)
			}
		}
		for _, m := range l.mounts {
			_ = m.close() // nothing was written, and there is nobody to tell
		}
		d.mu.Lock()
		for _, m := range l.mounts {
			delete(d.open, m)
		}
		for _, b := range l.blobs {
			*b = blob{}
			d.spareBlobs.keep(b)
		}
		l.clear()
	}
}

// passLitter hands the sweeper what can no longer be borrowed.
func (d *DB) passLitter() {
	if !d.litter.empty() {
		d.sweepable.blobs = append(d.sweepable.blobs, d.litter.blobs...)
		d.sweepable.mounts = append(d.sweepable.mounts, d.litter.mounts...)
		d.litter.clear()
		d.sweepWork.Signal()
	}
}
