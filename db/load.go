package db

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/vmem"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/serialize/pak"
)

// A load takes one asset's parts along the path that every type shares: an I/O
// goroutine reads them, a job checks, decompresses and post-processes them, and
// Update publishes them. It never waits for another load.
type load struct {
	entry   *entry
	info    *asset.TypeInfo
	version version // a copy, since the mounts may change under the entry
	parts   []pak.Part
	only    []asset.Part // which those are, if they are being read again for the GPU
	skipped int          // the first parts, which the GPU does not want

	priority  jobs.Priority
	queued    link[load]
	began     time.Time
	cancelled atomic.Bool
	size      int64 // what it counts for while in flight

	blobs     []*blob // for each part; one that is not yet shared is this load's alone
	finished  bool
	over      chan struct{} // if not nil, closed once it has finished
	err       error
	failure   atomic.Pointer[error] // of a block of the part that is being decompressed
	unpacking int                   // that part

	loadMemory
}

// loadMemory is what a load leaves to the next.
type loadMemory struct {
	fresh  []int    // the parts that were not resident
	packed [][]byte // for each part that has to be decompressed, its stored bytes
	data   [][]byte // of all parts, for the type to vet

	job    func(*jobs.Worker, int)
	blocks func(lo, hi int)
}

func (d *DB) newLoad(e *entry, v *version) *load {
	l := d.spareLoads.take()
	if l.job == nil {
		l.job, l.blocks = func(w *jobs.Worker, _ int) { d.finish(l, d.decode(l, w.For)) }, l.decodeBlocks
	}
	l.entry, l.info, l.version, l.began = e, e.info, *v, time.Now()
	return l
}

// recycle ends a load that nothing refers to any more. The GPU keeps its own.
func (d *DB) recycle(l *load) {
	if l.only == nil {
		clear(l.data)
		*l = load{loadMemory: l.loadMemory}
		d.spareLoads.keep(l)
	}
}

var errCancelled = errors.New("the load was cancelled")

// start loads an asset that has references, unless its wanted version is there already.
func (d *DB) start(e *entry) {
	if e.state() != Ready || e.wanted != e.current {
		d.reload(e)
	}
}

func (d *DB) reload(e *entry) {
	ready := e.state() == Ready
	switch {
	case e.header.Refs == 0 || e.load != nil || (ready && e.runtime()):
	case e.wanted == nil:
		d.fail(e, e.broken)
	case e.wanted == e.current && len(e.wanted.shape.PartSizes) == 0 && !ready:
		d.succeed(e)
	default:
		e.load = d.newLoad(e, e.wanted)
		e.load.parts = e.wanted.source.Parts()
		e.load.version.mount.users++
		if d.touch(e); !ready {
			d.setState(e, Loading)
		}
		d.enqueue(e.load, e.priority)
	}
}

// cancel parts an asset from its load, if it has one. A load that is under way
// stops at its next step, and cleans up after itself.
func (d *DB) cancel(e *entry) {
	l := e.load
	if l == nil {
		return
	}
	e.load = nil
	d.stop(l)
	if e.state() == Loading {
		e.err = nil // of the try before this one
		d.setState(e, e.absent())
	}
}

func (d *DB) stop(l *load) {
	l.cancelled.Store(true)
	if l.queued.listed() {
		d.dequeue(l)
		d.leave(l.version.mount)
		d.recycle(l)
	} else if l.finished {
		d.releaseBlobs(l.blobs)
		l.blobs = nil
	}
}

// absent returns the state of an asset that has no data and is not getting any.
func (e *entry) absent() State {
	if e.wasEvicted {
		return Evicted
	}
	return NotLoaded
}

// begin takes a load from the queue, and gives it the parts that are resident already.
func (d *DB) begin(l *load) {
	if d.dequeue(l); l.only == nil {
		l.skipped = d.unwantedMips(l.entry)
		l.parts = l.parts[l.skipped:]
	}
	l.blobs, l.packed, l.fresh = zeros(l.entry.spareBlobs, len(l.parts)), zeros(l.packed, len(l.parts)), l.fresh[:0]
	l.entry.spareBlobs = nil
	for i, p := range l.parts {
		if b := d.blobs[blobKey{p.Hash, p.Size}]; b != nil {
			l.blobs[i] = b
			b.users++
		} else {
			l.blobs[i], l.fresh = d.spareBlobs.take(), append(l.fresh, i)
			l.blobs[i].key = blobKey{p.Hash, p.Size}
			l.size += p.Size
		}
	}
	d.inFlight++
	d.bytesInFlight += l.size
}

// read brings a load's parts into memory, and is the only step that waits on a disk.
func (d *DB) read(l *load, lane string) (err error) {
	defer d.trace(lane, "read", l)()
	defer recoverAs(&err)
	m := l.version.mount
	for _, i := range l.fresh {
		p, b := l.parts[i], l.blobs[i]
		stored, arena := &b.data, &d.memory
		if p.Codec != pak.Raw {
			stored, arena = &l.packed[i], &d.scratch
		} else if m.inPlace(p) {
			b.mount, b.part = m, p
		}
		if m.maps(p) {
			if err = d.throttle(l, p.Stored); err == nil {
				*stored, err = m.mapping.Use(p.Offset, p.Stored)
			}
		} else if *stored, err = arena.Dirty(int(p.Stored)); err == nil {
			err = d.readStored(*stored, l, p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readStored reads a part's stored bytes, in pieces if the rate is capped.
func (d *DB) readStored(dst []byte, l *load, p pak.Part) (err error) {
	for rest := dst; len(rest) > 0 && err == nil; {
		piece := rest[:d.pieceSize(len(rest))]
		if err = d.throttle(l, int64(len(piece))); err == nil {
			err = l.version.mount.reader.Read(piece, p)
		}
		rest, p.Offset = rest[len(piece):], p.Offset+int64(len(piece))
	}
	return err
}

// A forLoop is the parallel-for of a scheduler or of a worker.
type forLoop func(n, grain int, body func(lo, hi int)) error

// decode checks and decompresses the parts that read brought in, and then lets the type vet them.
func (d *DB) decode(l *load, parallel forLoop) (err error) {
	defer recoverAs(&err)
	return vmem.Guard(func() error {
		for _, i := range l.fresh {
			if l.cancelled.Load() {
				return errCancelled
			}
			if err := d.decodePart(l, i, parallel); err != nil {
				return err
			}
		}
		if l.info.Name != l.version.typeName || l.only != nil || l.skipped > 0 {
			return nil
		}
		defer d.trace("post-process", "post-process", l)()
		l.data = dataOf(l.data, l.blobs)
		return l.info.CheckData(l.version.record, l.version.shape, l.data)
	})
}

func (d *DB) decodePart(l *load, i int, parallel forLoop) (err error) {
	p, b, packed := l.parts[i], l.blobs[i], l.packed[i]
	if p.Codec == pak.Raw {
		defer d.trace("check", "check", l)()
		return p.Check(b.data)
	}
	defer d.trace("decompress", "decompress", l)()
	if b.data, err = d.memory.Dirty(int(p.Size)); err != nil {
		return err
	}
	l.unpacking = i
	const grain = 8 // 2 MiB: to share less costs more than it saves
	err = parallel(p.Blocks(), grain, l.blocks)
	// The checksum comes last, when the bytes are in the cache.
	if err := p.Check(packed); err != nil {
		return err
	}
	if cause := l.failure.Load(); cause != nil {
		return *cause
	}
	return err
}

func (l *load) decodeBlocks(lo, hi int) {
	p, b, packed := l.parts[l.unpacking], l.blobs[l.unpacking], l.packed[l.unpacking]
	// A guard covers only its own goroutine.
	if err := vmem.Guard(func() error { return p.DecodeBlocks(b.data, packed, lo, hi) }); err != nil {
		l.failure.Store(new(err))
	}
}

// recoverAs turns a panic in a user's reader or check into the failure of one load.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}

// dropPacked gives back the memory of a load's compressed bytes.
func (d *DB) dropPacked(l *load) {
	m := l.version.mount
	for i, packed := range l.packed {
		if !m.maps(l.parts[i]) {
			d.scratch.Free(packed)
		} else if packed != nil {
			m.mapping.Discard(l.parts[i].Offset, l.parts[i].Stored)
		}
	}
}

// finish ends a load's time in flight, and leaves its result for the owner to publish.
func (d *DB) finish(l *load, err error) {
	d.dropPacked(l)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, i := range l.fresh {
		l.blobs[i] = d.admit(l.blobs[i], err == nil)
		if err == nil {
			d.metrics.BytesRead += l.parts[i].Stored
		}
	}
	d.leave(l.version.mount)
	d.inFlight--
	d.bytesInFlight -= l.size
	d.wakeReaders()
	clear(l.packed)
	l.finished, l.err = true, about(l.version.source, err)
	if l.over != nil {
		close(l.over)
	}
	if err != nil || l.cancelled.Load() {
		d.releaseBlobs(l.blobs)
		l.blobs = nil
	}
	if l.cancelled.Load() {
		d.recycle(l)
	} else if l.only == nil {
		d.finished = append(d.finished, l)
		d.chores.Store(true)
		d.metrics.noteLoad(time.Since(l.began))
		d.notify(l.entry)
	}
}

// publish shows readers the result of an asset's load, if that has finished. Only the owner may.
func (d *DB) publish(e *entry) {
	l := e.load
	if l == nil || !l.finished {
		return
	}
	if e.load, e.err = nil, nil; l.err != nil {
		d.fail(e, l.err)
	} else {
		d.releaseBlobs(e.blobs)
		e.blobs, e.parts, e.spareParts, e.dropped = l.blobs, dataOf(e.spareParts, l.blobs), nil, false
		if e.wanted == e.current && e.state() == Ready {
			e.header.Revision++
		}
		d.adopt(e)
		if d.succeed(e); l.skipped > 0 {
			d.gpu.takeOver(e, l.skipped)
		}
	}
	d.cacheIfIdle(e)
}

func (d *DB) publishAll() {
	for _, l := range d.finished {
		d.publish(l.entry)
		d.recycle(l)
	}
	d.finished = slices.Delete(d.finished, 0, len(d.finished))
	d.wakeReaders()
}

func (d *DB) succeed(e *entry) {
	d.renew(e)
	if e.err = nil; e.state() == Ready {
		d.emit(AssetReloaded, e)
		return
	}
	d.setState(e, Ready)
	d.emit(AssetLoaded, e)
}

// fail leaves an asset that is Ready as it is, but for the error.
func (d *DB) fail(e *entry, err error) {
	if e.err = err; e.state() != Ready {
		d.setState(e, Failed)
	}
	d.outdated = d.outdated || e.wanted != e.current
	d.emit(AssetFailed, e)
}

// trace begins a span of the trace, if there is one, and returns the function that ends it.
func (d *DB) trace(lane, stage string, l *load) func() {
	trace := d.options.Jobs.Trace
	if trace == nil {
		return func() {}
	}
	start := time.Now()
	return func() { trace.Span(lane, stage, l.version.source.Dep().Name, start, time.Now()) }
}

// loadNow sees one asset's load through, without its dependencies. If the load has
// not begun, the caller does the work, which saves waking two other threads. It lets
// go of the lock meanwhile.
func (d *DB) loadNow(e *entry) {
	switch l := e.load; {
	case l == nil || l.finished:
	case l.queued.listed():
		d.begin(l)
		d.mu.Unlock()
		err := d.read(l, "frame")
		if err == nil {
			err = d.decode(l, d.jobs.For)
		}
		d.finish(l, err)
		d.mu.Lock()
	default:
		over := make(chan struct{})
		l.over = over
		d.mu.Unlock()
		<-over
		d.mu.Lock()
	}
	d.publish(e)
}
